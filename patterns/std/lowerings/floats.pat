// The float operations that only touch the sign, on the bits.

#ifndef PATSEL_LOWERINGS_FLOATS
#define PATSEL_LOWERINGS_FLOATS

include "lowering.pat"

def without_sign : OutPatFrag<(ops $x), (and (bitcast $x), [{ !sign_mask(result) }])>;

let Types = [f16, f32, f64, f128] in {
  def : Lower<(fneg $a), (bitcast (xor (bitcast $a), [{ sign_mask(a) }]))>;
  def : Lower<(fabs $a), (bitcast (without_sign $a))>;
  def : Lower<(copysign $a, $b), (bitcast (or (without_sign $a), (and (bitcast $b), [{ sign_mask(a) }])))>;
}

#endif
