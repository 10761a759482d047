// Shifts of shifts, and of masks.

#ifndef PATSEL_COMBINES_SHIFTS
#define PATSEL_COMBINES_SHIFTS

include "bits.pat"

// Two independent shifts in place of two that wait for each other. If y is a constant, one folds away.
class ShiftOfShiftedLogic<Op Shift, Op Logic> : Combine<
    (Shift (one_use (Logic (one_use (Shift $x, imm:$a)), $y)), imm:$b),
    (Logic (Shift $x, [{ a + b }]), (Shift $y, $b))> {
  let When = [{ a + b < width(x) }];
}

// `first` by a loses no bits, so `second` by b takes back some or all of it.
multiclass ShiftBack<dag first, Op First, Op Second, code loses_nothing> {
  let When = [{ loses_nothing && a == b }] in
  def _fully : Combine<(Second first:$shifted, imm:$b), (value $x)>;
  let When = [{ loses_nothing && a > b }] in
  def _partly : Combine<(Second first:$shifted, imm:$b), (First $x, [{ a - b }])>;
  let When = [{ loses_nothing && a < b }] in
  def _further : Combine<(Second first:$shifted, imm:$b), (Second $x, [{ b - a }])>;
}

let Group = "shifts" in {

foreach Shift = [shl, lshr, ushl_sat] in
let When = [{ a + b < width(x) }] in
def gather_#Shift : Combine<(Shift (Shift $x, imm:$a), imm:$b), (Shift $x, [{ a + b }])>;
def gather_ashr : Combine<(ashr (ashr $x, imm:$a), imm:$b), (ashr $x, [{ min(a + b, width(x) - 1) }])>;

foreach Shift = [shl, lshr, ashr] in
foreach Logic = [and, or, xor] in
def Shift#_of_shifted_#Logic : ShiftOfShiftedLogic<Shift, Logic>;
// Saturation sets every bit, which only `or` preserves; signed saturation suits no logic at all.
def ushl_sat_of_shifted_or : ShiftOfShiftedLogic<ushl_sat, or>;

defm lshr_undoes_shl : ShiftBack<(shl $x, imm:$a), shl, lshr, [{ has_nuw(shifted) || a <= known_leading_zeros(x) }]>;
defm ashr_undoes_shl : ShiftBack<(shl $x, imm:$a), shl, ashr, [{ has_nsw(shifted) || a < sign_bits(x) }]>;
foreach Right = [lshr, ashr] in
defm shl_undoes_#Right : ShiftBack<(Right $x, imm:$a), Right, shl, [{ has_exact(shifted) || a <= known_trailing_zeros(x) }]>;

foreach Shift = [shl, lshr, ashr] in
foreach Logic = [and, or, xor] in
def Logic#_of_like_#Shift : Combine<(Logic (one_use (Shift $x, $n)), (one_use (Shift $y, $n))), (Shift (Logic $x, $y), $n)>;
foreach Sum = [add, sub] in
def Sum#_of_like_shl : Combine<(Sum (one_use (shl $x, $n)), (one_use (shl $y, $n))), (shl (Sum $x, $y), $n)>;

let When = [{ known_not_negative(x) }] in
def ashr_without_sign : Combine<(ashr $x, $n), (exact [{ has_exact(result) }], (lshr $x, $n))>;
let When = [{ sign_bits(x) == width(x) }] in
def ashr_of_signs : Combine<(ashr $x, $n), (value $x)>;
let When = [{ top == width(x) - 1 }] in {
  def sign_of_ashr : Combine<(lshr (ashr $x, $n), imm:$top), (lshr $x, $top)>;
  def negated_sign : Combine<(sub 0, (lshr $x, imm:$top)), (ashr $x, $top)>;
}

let When = [{ n <= known_leading_zeros(x) }] in
def ushl_sat_that_fits : Combine<(ushl_sat $x, imm:$n), (nuw (shl $x, $n))>;
let When = [{ n < sign_bits(x) }] in
def sshl_sat_that_fits : Combine<(sshl_sat $x, imm:$n), (nsw (shl $x, $n))>;

}

#endif
