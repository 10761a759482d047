// Arithmetic from simpler arithmetic at the same width. Where there are two rules, the cheaper on the target wins.

#ifndef PATSEL_LOWERINGS_ARITHMETIC
#define PATSEL_LOWERINGS_ARITHMETIC

include "lowerings/expansion.pat"

foreach recipe = SameWidthRecipes in def : LowerInteger<recipe.From, recipe.To>;

// One-bit arithmetic is logic.
def : Lower<(add i1:$a, $b), (xor $a, $b)>;
def : Lower<(sub i1:$a, $b), (xor $a, $b)>;
def : Lower<(mul i1:$a, $b), (and $a, $b)>;

def : LowerInteger<(urem $a, $b), (sub $a, (mul (udiv $a, $b), $b))>;
def : LowerInteger<(srem $a, $b), (sub $a, (mul (sdiv $a, $b), $b))>;

def : LowerInteger<(smin $a, $b), (select (icmp sgt, $a, $b), $b, $a)>;
def : LowerInteger<(smax $a, $b), (select (icmp slt, $a, $b), $b, $a)>;
def : LowerInteger<(umin $a, $b), (select (icmp ugt, $a, $b), $b, $a)>;
def : LowerInteger<(umax $a, $b), (select (icmp ult, $a, $b), $b, $a)>;
def : LowerInteger<(abs $a), (smax $a, (sub 0, $a))>;

// Saturation. A signed result that has overflowed has the wrong sign, which tells the bound.
def : LowerInteger<(uadd_sat $a, $b), (add (umin $a, (not $b)), $b)>;
def : LowerInteger<(usub_sat $a, $b), (sub (umax $a, $b), $b)>;
class LowerSignedSaturation<Op saturating, Op wrapping, Op overflows> : LowerInteger<
    (saturating $a, $b),
    (select (overflows $a, $b), (xor (sign_fill (wrapping $a, $b)), [{ sign_mask(a) }]), (wrapping $a, $b))>;
def : LowerSignedSaturation<sadd_sat, add, sadd_overflow>;
def : LowerSignedSaturation<ssub_sat, sub, ssub_overflow>;

// The upper half of a product, by long multiplication of half-width digits.
def low_digit : OutPatFrag<(ops $x), (and $x, [{ ones(result) >> width(result) / 2 }])>;
def high_digit : OutPatFrag<(ops $x), (lshr $x, [{ width(result) / 2 }])>;
def : LowerInteger<
    (mulhu $a, $b),
    (add (add (mul (high_digit $a), (high_digit $b)),
              (high_digit (add (mul (high_digit $a), (low_digit $b)),
                               (high_digit (mul (low_digit $a), (low_digit $b)))):$middle)),
         (high_digit (add (mul (low_digit $a), (high_digit $b)), (low_digit $middle))))>;
// Read as unsigned, a negative factor is too large by 2^width.
def : LowerInteger<(mulhs $a, $b), (sub (sub (mulhu $a, $b), (and (sign_fill $a), $b)), (and (sign_fill $b), $a))>;

def : LowerInteger<(umul_overflow $a, $b), (icmp ne, (mulhu $a, $b), 0)>;
def : LowerInteger<(smul_overflow $a, $b), (icmp ne, (mulhs $a, $b), (ashr (mul $a, $b), [{ width(a) - 1 }]))>;

// Casts go through a width between, or through arithmetic.
let Types = [i1, i8, i16, i32, i64, i128] in {
  foreach Cast = [zext, sext, trunc] in def : Lower<(Cast $a), (Cast (Cast $a))>;
  def : Lower<(sext $a), (ashr (shl (zext $a), [{ width(result) - width(a) }]), [{ width(result) - width(a) }])>;
}
def : LowerInteger<(zext i1:$a), (select $a, 1, 0)>;
def : LowerInteger<(sext i1:$a), (select $a, -1, 0)>;
def : LowerInteger<(i1 (trunc $a)), (icmp ne, (and $a, 1), 0)>;

#endif
