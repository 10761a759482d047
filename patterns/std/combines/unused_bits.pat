// Operations that change only bits which nothing uses.

#ifndef PATSEL_COMBINES_UNUSED_BITS
#define PATSEL_COMBINES_UNUSED_BITS

include "bits.pat"

let Group = "unused_bits" in {

let When = [{ demanded(result) & known_max(x) & !known_ones(y) == 0 }] in {
  def unused_and : Combine<(and $x, $y), (value $x)>;
  def unused_or : Combine<(or $x, $y), (value $y)>;
}
let When = [{ known_zero(y, demanded(result)) }] in
def unused_xor : Combine<(xor $x, $y), (value $x)>;
foreach Sum = [add, sub] in
let When = [{ known_zeros(y) & 1 != 0 && known_zero(y, mask_covering(y, demanded(result))) }] in
def unused_#Sum : Combine<(Sum $x, $y), (value $x)>;

// The same, where the operation has other users that need it.
foreach Change = [or, xor] in
let When = [{ a & b == 0 }] in
def mask_hides_#Change : Combine<(and (Change $x, imm:$a), imm:$b), (and $x, $b)>;
let When = [{ c & ones(result) == ones(result) }] in
def trunc_hides_and : Combine<(trunc (and $x, imm:$c)), (trunc $x)>;
foreach Change = [or, xor, add] in
let When = [{ c & ones(result) == 0 }] in
def trunc_hides_#Change : Combine<(trunc (Change $x, imm:$c)), (trunc $x)>;

// Bits that an extension or a shift brings in.
let When = [{ demanded(result) <= ones(x) }] in
def unused_sign_extension : Combine<(sext $x), (zext $x)>;
let When = [{ demanded(result) <= ones(x) >> n }] in
def unused_sign_copies : Combine<(ashr $x, imm:$n), (lshr $x, $n)>;
foreach Extend = [zext, sext] in
let When = [{ demanded(result) <= ones(cut) }] in {
  def unused_#Extend#_to_same : Combine<(Extend (trunc $x):$cut), (value $x)>;
  def unused_#Extend#_to_narrower : Combine<(Extend (trunc $x):$cut), (trunc $x)>;
}

// Bits that one shift pushes out and another fills in.
foreach Right = [lshr, ashr] in {
  let When = [{ demanded(result) <= ones(x) >> n }] in
  def unused_top_of_#Right : Combine<(Right (shl $x, imm:$n), imm:$n), (value $x)>;
  let When = [{ trailing_zeros(demanded(result)) >= n }] in
  def unused_bottom_of_#Right : Combine<(shl (Right $x, imm:$n), imm:$n), (value $x)>;
}

let When = [{ n < width(x) && trailing_zeros(demanded(result)) >= n }] in
def unused_bottom_of_fshl : Combine<(fshl $x, $y, imm:$n), (shl $x, $n)>;
let When = [{ n > 0 && n < width(x) && demanded(result) >> n == 0 }] in
def unused_top_of_fshl : Combine<(fshl $x, $y, imm:$n), (lshr $y, [{ width(x) - n }])>;

}

#endif
