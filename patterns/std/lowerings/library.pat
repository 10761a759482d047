// Calls to the compiler's run-time library (libgcc or compiler-rt) and to libm: the last resort.
// A target with other names for them adds rules of its own at a lower Cost.

#ifndef PATSEL_LOWERINGS_LIBRARY
#define PATSEL_LOWERINGS_LIBRARY

include "lowering.pat"

// A function that does just what `op` does.
class LibcallFor<Op op, string name, dag signature> : Libcall<name, signature, op.Semantics> {
  let Poison = op.Poison;
  let Undefined = op.Undefined;
}

class LowerCastToCall<Op op, ValueType to, ValueType from, string name>
    : Lower<(to (op from:$a)), (LibcallFor<op, name, (to from:$a)> $a)>;
class LowerToCall<Op op, ValueType ty, string name>
    : Lower<(op ty:$a, $b), (LibcallFor<op, name, (ty ty:$a, ty:$b)> $a, $b)>;

// How the libraries spell a type in a function's name.
class LibraryType<ValueType ty, string mode, string suffix = ""> {
  ValueType Type = ty;
  string Mode = mode;
  string Suffix = suffix;
}
defvar LibraryIntegers = [LibraryType<i32, "si">, LibraryType<i64, "di">, LibraryType<i128, "ti">];
defvar LibraryFloats = [LibraryType<f32, "sf", "f">, LibraryType<f64, "df">, LibraryType<f128, "tf", "l">];

foreach t = LibraryIntegers in {
  def : LowerToCall<udiv, t.Type, "__udiv" # t.Mode # "3">;
  def : LowerToCall<sdiv, t.Type, "__div" # t.Mode # "3">;
  def : LowerToCall<urem, t.Type, "__umod" # t.Mode # "3">;
  def : LowerToCall<srem, t.Type, "__mod" # t.Mode # "3">;
}
def : LowerToCall<mul, i32, "__mulsi3">;
def : LowerToCall<mul, i64, "__muldi3">;

// The library promises only the sign of the result, and the rule uses no more.
class LowerCompareToCall<CondCode wanted, ValueType ty, string name, CondCode against_zero, code semantics> : Lower<
    (fcmp wanted, ty:$a, $b), (icmp against_zero, (Libcall<name, (i32 ty:$a, ty:$b), semantics> $a, $b), 0)>;
defvar ThreeWayCompare = [{
  if float_is_nan(a) || float_is_nan(b) { 1 }
  else { int(float_rank(a) > float_rank(b)) - int(float_rank(a) < float_rank(b)) }
}];

// C does not say which of two zeros is the less, so for equal operands `join` merges their signs.
class ExtremeLibcall<Op op, string name, ValueType ty> : Libcall<name, (ty ty:$a, ty:$b), op.Semantics> {
  let Poison = [{ float_rank(a) == 0 && float_rank(b) == 0 }];
}
class LowerExtremeToCall<Op op, ValueType ty, string name, Op join> : Lower<
    (op ty:$a, $b),
    (select (fcmp oeq, $a, $b), (bitcast (join (bitcast $a), (bitcast $b))), (ExtremeLibcall<op, name, ty> $a, $b))>;

foreach t = LibraryFloats in {
  defvar ty = t.Type;
  def : LowerToCall<fadd, ty, "__add" # t.Mode # "3">;
  def : LowerToCall<fsub, ty, "__sub" # t.Mode # "3">;
  def : LowerToCall<fmul, ty, "__mul" # t.Mode # "3">;
  def : LowerToCall<fdiv, ty, "__div" # t.Mode # "3">;
  def : LowerToCall<frem, ty, "fmod" # t.Suffix>;
  def : LowerExtremeToCall<minnum, ty, "fmin" # t.Suffix, or>;
  def : LowerExtremeToCall<maxnum, ty, "fmax" # t.Suffix, and>;
  def : LowerCastToCall<sqrt, ty, ty, "sqrt" # t.Suffix>;
  def : Lower<(fma ty:$a, $b, $c), (LibcallFor<fma, "fma" # t.Suffix, (ty ty:$a, ty:$b, ty:$c)> $a, $b, $c)>;

  def : LowerCompareToCall<oeq, ty, "__eq" # t.Mode # "2", eq, ThreeWayCompare>;
  def : LowerCompareToCall<olt, ty, "__lt" # t.Mode # "2", slt, ThreeWayCompare>;
  def : LowerCompareToCall<ole, ty, "__le" # t.Mode # "2", sle, ThreeWayCompare>;
  def : LowerCompareToCall<uno, ty, "__unord" # t.Mode # "2", ne, [{ int(float_is_nan(a) || float_is_nan(b)) }]>;

  foreach i = LibraryIntegers in {
    def : LowerCastToCall<fptosi, i.Type, ty, "__fix" # t.Mode # i.Mode>;
    def : LowerCastToCall<fptoui, i.Type, ty, "__fixuns" # t.Mode # i.Mode>;
    def : LowerCastToCall<sitofp, ty, i.Type, "__float" # i.Mode # t.Mode>;
    def : LowerCastToCall<uitofp, ty, i.Type, "__floatun" # i.Mode # t.Mode>;
  }

  foreach narrow = !filter(other, LibraryFloats, !lt(other.Type.Width, ty.Width)) in {
    def : LowerCastToCall<fpext, ty, narrow.Type, "__extend" # narrow.Mode # t.Mode # "2">;
    def : LowerCastToCall<fptrunc, narrow.Type, ty, "__trunc" # t.Mode # narrow.Mode # "2">;
  }
}

#endif
