// Integers of odd widths, such as i24. Each lives in the next wider ordinary type, as a `trunc` of it.

#ifndef PATSEL_LOWERINGS_WIDEN
#define PATSEL_LOWERINGS_WIDEN

include "lowerings/promotions.pat"

foreach recipe = !listconcat(Promotions, SameWidthRecipes) in def : Widen<recipe.From, recipe.To>;

// These two end every chain of the others.
def : Widen<(zext (trunc:$a $wide)), (and $wide, [{ ones(a) }])>;
def : Widen<(sext (trunc:$a $wide)), (ashr (shl $wide, AddedBits), AddedBits)>;

defvar FunnelCount = (urem $n, [{ width(a) }]);
defvar FunnelRest = (sub [{ width(a) - 1 }], FunnelCount);
def : Widen<(fshl $a, $b, $n), (or (shl $a, FunnelCount), (lshr (lshr $b, 1), FunnelRest))>;
def : Widen<(fshr $a, $b, $n), (or (shl (shl $a, 1), FunnelRest), (lshr $b, FunnelCount))>;

foreach Ty = [i8, i32] in {
  def : Widen<(Ty (ucmp $a, $b)), (ucmp (zext $a), (zext $b))>;
  def : Widen<(Ty (scmp $a, $b)), (scmp (sext $a), (sext $b))>;
}

// The recipes have the conversions to and from f32 and f64.
foreach Float = [f16, f128] in {
  def : Widen<(Float (sitofp $a)), (sitofp (sext $a))>;
  def : Widen<(Float (uitofp $a)), (uitofp (zext $a))>;
  foreach op = [fptosi, fptoui] in def : Widen<(op Float:$a), (trunc (op $a))>;
}

#endif
