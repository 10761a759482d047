// What helps selection, and what clears up after legalisation.

#ifndef PATSEL_COMBINES_MACHINE
#define PATSEL_COMBINES_MACHINE

include "bits.pat"
include "lowering.pat"

let Group = "machine" in {

// Flags that let a target choose the cheaper of two instructions.
let When = [{ !has_nneg(result) && known_not_negative(x) }] in
def infer_nneg : Combine<(zext $x), (nneg (zext $x))>;
let When = [{ !has_disjoint(result) && known_max(x) & c == 0 }] in
def infer_disjoint : Combine<(or $x, imm:$c), (disjoint (or $x, $c))>;

// The offset of an address rises past an extension that cannot wrap, to join the instruction that uses it.
def raise_add_over_sext : Combine<(shl (one_use (sext (one_use (nsw (add $x, imm:$c))))), imm:$n),
    (add (shl (sext $x), $n), [{ signed(c) << shift_amount(n) }])>;

let Types = [i32, i64, i128] in {
  def low_half_of_pair : Combine<(low_half (pair $low, $high)), (value $low)>;
  def high_half_of_pair : Combine<(high_half (pair $low, $high)), (value $high)>;
  def pair_of_own_halves : Combine<(pair (low_half $x), (high_half $x)), (value $x)>;
}

// What was loaded in pieces is stored in pieces.
let When = [{ n >= width(result) }] in def : Combine<(trunc (or $x, (shl $y, imm:$n))), (trunc $x)>;
let When = [{ n >= width(x) && n + width(y) <= width(result) }] in
def : Combine<(lshr (or (zext $x), (shl (zext $y):$high, imm:$n)), imm:$n), (value $high)>;

// Carries and high products of halves that turn out to be small.
foreach Overflow = [uadd_overflow, usub_overflow, sadd_overflow, ssub_overflow] in
def Overflow#_with_zero : Combine<(Overflow $x, 0), (value 0)>;
let When = [{ is_power_of_two(c) && c > 1 }] in
def mulhu_with_power_of_two : Combine<(mulhu $x, imm:$c), (lshr $x, [{ width(x) - log2(c) }])>;

// The sign, spread or alone, needs no compare.
def spread_sign : Combine<(sext (one_use (icmp slt, $x, 0))), (ashr $x, [{ width(x) - 1 }])>;
def lone_sign : Combine<(zext (one_use (icmp slt, $x, 0))), (lshr $x, [{ width(x) - 1 }])>;

// An operand that was promoted twice.
foreach Extend = [zext, sext] in
let When = [{ c <= ones(cut) }] in
def mask_hides_#Extend : Combine<(and (Extend (trunc $x):$cut), imm:$c), (and $x, $c)>;

}

#endif
