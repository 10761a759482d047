// Extensions and truncations.

#ifndef PATSEL_COMBINES_CASTS
#define PATSEL_COMBINES_CASTS

include "bits.pat"

// Two casts are one or none, as the outer types decide.
multiclass CastPair<dag from, Op Extend, code when = [{ true }]> {
  let When = when in {
    def _to_same : Combine<from, (value $x)>;
    def _to_wider : Combine<from, (Extend $x)>;
    def _to_narrower : Combine<from, (trunc $x)>;
  }
}

let Group = "casts" in {

let Types = BoolAndInts in {
  def trunc_twice : Combine<(trunc (trunc $x)), (trunc $x)>;
  def zext_twice : Combine<(zext (zext $x):$inner), (nneg [{ has_nneg(inner) }], (zext $x))>;
  def sext_twice : Combine<(sext (sext $x)), (sext $x)>;
  def sext_of_zext : Combine<(sext (zext $x):$inner), (nneg [{ has_nneg(inner) }], (zext $x))>;
  def zext_of_sext : Combine<(nneg (zext (sext $x))), (nneg (zext $x))>;

  foreach Extend = [zext, sext] in
  defm trunc_of_#Extend : CastPair<(trunc (Extend $x)), Extend>;
  defm zext_of_lossless_trunc : CastPair<(zext (trunc $x):$cut), zext, [{ has_nuw(cut) || known_max(x) <= ones(cut) }]>;
  defm sext_of_lossless_trunc : CastPair<(sext (trunc $x):$cut), sext,
      [{ has_nsw(cut) || sign_bits(x) > width(x) - width(cut) }]>;

  foreach Extend = [zext, sext] in
  foreach Logic = [and, or, xor] in
  def Logic#_of_like_#Extend : Combine<(Logic (one_use (Extend $x)), (one_use (Extend $y))), (Extend (Logic $x, $y))>;
}

foreach Logic = [and, or, xor] in
def Logic#_of_like_trunc : Combine<(Logic (one_use (trunc $x):$a), (one_use (trunc $y):$b)),
    (nuw [{ has_nuw(a) && has_nuw(b) }], (nsw [{ has_nsw(a) && has_nsw(b) }], (trunc (Logic $x, $y))))>;

// What was widened only to be cut again is done in the narrow type.
foreach Extend = [zext, sext] in {
  foreach Any = [add, sub, mul, and, or, xor] in
  def narrow_#Any#_of_#Extend : Combine<(trunc (one_use (Any (Extend $x), $y))), (Any $x, (trunc $y))>;
  def narrow_subtrahend_of_#Extend : Combine<(trunc (one_use (sub $y, (Extend $x)))), (sub (trunc $y), $x)>;
  let When = [{ n < width(x) }] in
  def narrow_shl_of_#Extend : Combine<(trunc (shl (Extend $x), imm:$n)), (shl $x, [{ n }])>;
}
let When = [{ n < width(x) }] in
def narrow_lshr_of_zext : Combine<(trunc (lshr (zext $x), imm:$n)), (lshr $x, [{ n }])>;
let When = [{ n <= width(n) - width(x) }] in
def narrow_lshr_of_sext : Combine<(trunc (lshr (sext $x), imm:$n)), (ashr $x, [{ min(n, width(x) - 1) }])>;
def narrow_ashr_of_sext : Combine<(trunc (ashr (sext $x), imm:$n)), (ashr $x, [{ min(n, width(x) - 1) }])>;

foreach Divide = [udiv, urem] in
def narrow_#Divide : Combine<(Divide (one_use (zext $x)), (one_use (zext $y))), (zext (Divide $x, $y))>;

def negated_zext_of_bool : Combine<(sub 0, (zext i1:$c)), (sext $c)>;
def negated_sext_of_bool : Combine<(sub 0, (sext i1:$c)), (zext $c)>;

let Types = [i16, i32, i64, i128, f16, f32, f64, f128] in
def bitcast_and_back : Combine<(bitcast (bitcast $x)), (value $x)>;

}

#endif
