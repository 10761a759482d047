// Bytes and half words on their way to a whole register. An extension that reaches a load costs nothing.

#ifndef PATSEL_COMBINES_NARROW
#define PATSEL_COMBINES_NARROW

include "bits.pat"

let Group = "machine" in {

let When = [{ width(x) < 32 && n < width(x) }] in {
  def extend_before_ashr : Combine<(sext (one_use (ashr $x, imm:$n))), (ashr (sext $x), [{ n }])>;
  def extend_before_lshr : Combine<(zext (one_use (lshr $x, imm:$n))), (lshr (zext $x), [{ n }])>;
}
let When = [{ width(x) < 32 }] in
def extend_before_abs : Combine<(zext (one_use (abs $x))), (abs (sext $x))>;
def extend_before_add : Combine<(zext (one_use (i16 (add (zext i8:$x), (zext i8:$y))))), (add (zext $x), (zext $y))>;

// A mask of whether the sign is clear needs no compare. Vectors keep theirs, which gives the mask in one step.
defvar clear_sign = (sext (one_use (icmp sgt, $x, -1)));
let When = [{ lanes(x) == 1 }] in {
  def spread_clear_sign : Combine<clear_sign, (xor (ashr $x, [{ width(x) - 1 }]), -1)>;
  def spread_clear_sign_narrower : Combine<clear_sign, (trunc (xor (ashr $x, [{ width(x) - 1 }]), -1))>;
}
let When = [{ lanes(x) == 1 && width(result) == 32 }] in
def spread_clear_sign_wider : Combine<clear_sign, (xor (ashr (sext $x), [{ width(x) - 1 }]), -1)>;

// What a narrow division by a constant leaves.
let When = [{ a + b < width(x) && b < width(result) && known_max(x) >> a <= ones(result) }] in
def gather_lshr_over_trunc : Combine<(lshr (one_use (trunc (one_use (lshr $x, imm:$a)))), imm:$b),
    (trunc (lshr $x, [{ a + b }]))>;

}

#endif
