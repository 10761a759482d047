// Float operations that are built from others.

#ifndef PATSEL_LOWERINGS_FLOATS
#define PATSEL_LOWERINGS_FLOATS

include "lowering.pat"

// Those that do no arithmetic work on the bits.
def without_sign : OutPatFrag<(ops $x), (and (bitcast $x), [{ !sign_mask(result) }])>;

let Types = [f16, f32, f64, f128] in {
  def : Lower<(fneg $a), (bitcast (xor (bitcast $a), [{ sign_mask(a) }]))>;
  def : Lower<(fabs $a), (bitcast (without_sign $a))>;
  def : Lower<(copysign $a, $b), (bitcast (or (without_sign $a), (and (bitcast $b), [{ sign_mask(a) }])))>;
  def : Lower<(select $c, AnyFloat:$a, $b), (bitcast (select $c, (bitcast $a), (bitcast $b)))>;
}

// LLVM's intrinsics of these names, in which a NaN wins. The result is then the quiet NaN that has no payload.
class UnlessNaN<Op op> : FloatBinaryOp<[{
  let nan = if width(a) == 16 { 0x7e << 8 } else if width(a) == 32 { 0x7fc << 20 } else if width(a) == 64 { 0x7ff8 << 48 } else { 0x7fff8 << 108 };
  if float_is_nan(a) || float_is_nan(b) { nan } else { Otherwise }
}]> {
  code Otherwise = op.Semantics;
}
def minimum : UnlessNaN<minnum>;
def maximum : UnlessNaN<maxnum>;
let Types = [f32, f64, f128] in {
  defvar nan = [{ if width(a) == 32 { 0x7fc << 20 } else if width(a) == 64 { 0x7ff8 << 48 } else { 0x7fff8 << 108 } }];
  def : Lower<(minimum $a, $b), (select (fcmp ord, $a, $b), (minnum $a, $b), nan)>;
  def : Lower<(maximum $a, $b), (select (fcmp ord, $a, $b), (maxnum $a, $b), nan)>;
}

#endif
