// Rounding an f32 or an f64 to a whole number, for a target that has instructions for it.

#ifndef PATSEL_LOWERINGS_ROUNDING
#define PATSEL_LOWERINGS_ROUNDING

include "lowerings/intrinsics.pat"

def quieted : Fn<(ops $x), [{ if float_is_nan(x) { x | quiet_nan_bit(x) } else { x } }]>;
def fraction_bits : Fn<(ops $x), [{ if width(x) == 32 { 23 } else { 52 } }]>;

defvar ToEven = 0;
defvar Upward = 1;
defvar Downward = 2;
defvar TowardZero = 3;
defvar TiesAway = 4;
def rounded : Fn<(ops $x, $way), [{
  let (size, fraction) = (x & !sign_mask(x), fraction_bits(x));
  let bias = infinity_bits(x) >> fraction + 1;
  let is_small = size < bias << fraction;
  let unit = if is_small { bias << fraction } else { 1 << max(0, min(fraction, bias + fraction - (size >> fraction))) };
  let rest = if is_small { size } else { size & unit - 1 };
  let half = if is_small { bias - 1 << fraction } else { unit >> 1 };
  let is_odd = !is_small && size & unit != 0;
  let grows = rest != 0 && (way == ToEven && (rest > half || rest == half && is_odd) || way == TiesAway && rest >= half
                            || way == Upward && signed(x) >= 0 || way == Downward && signed(x) < 0);
  if float_is_nan(x) { quieted(x) } else { x - rest + (if grows { unit } else { 0 }) }
}]>;

// LLVM's intrinsics of these names, which the back end looks for. Like all float operations, they assume that the
// processor rounds to nearest.
class Rounding<int way> : FloatUnaryOp<[{ rounded(a, way) }]>;
def roundeven : Rounding<ToEven>;
def rint : Rounding<ToEven>;
def nearbyint : Rounding<ToEven>;
def ceil : Rounding<Upward>;
def floor : Rounding<Downward>;
def ftrunc : Rounding<TowardZero>;
def round : Rounding<TiesAway>;

#endif
