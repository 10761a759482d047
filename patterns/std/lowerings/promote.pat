// Narrow operations in a wider type. Which one is the planner's choice.

#ifndef PATSEL_LOWERINGS_PROMOTE
#define PATSEL_LOWERINGS_PROMOTE

include "lowerings/promotions.pat"

let Types = [i1, i8, i16, i32, i64, f32, f64, f128] in {
  foreach recipe = Promotions in def : Lower<recipe.From, recipe.To>;

  def : Lower<(abs $a), (trunc (abs (sext $a)))>;
  let When = [{ width(wide) >= 2 * width(a) }] in {
    def : Lower<(mulhu $a, $b), (trunc (lshr (mul (zext:$wide $a), (zext $b)), [{ width(a) }]))>;
    def : Lower<(mulhs $a, $b), (trunc (lshr (mul (sext:$wide $a), (sext $b)), [{ width(a) }]))>;
  }
}

// A single bit shifts only by zero, and overflows by simple logic.
foreach op = [ushl_sat, sshl_sat] in def : Lower<(op i1:$a, $n), (value $a)>;
foreach op = [uadd_overflow, sadd_overflow] in def : Lower<(op i1:$a, $b), (and $a, $b)>;
foreach op = [usub_overflow, ssub_overflow] in def : Lower<(op i1:$a, $b), (and (not $a), $b)>;

#endif
