// More of LLVM's intrinsics, which the back end looks for by name.

#ifndef PATSEL_LOWERINGS_INTRINSICS
#define PATSEL_LOWERINGS_INTRINSICS

include "lowerings/floats.pat"

// A breakpoint, after which the program may go on.
let isLaneWise = false in def debugtrap : Op<(isVoid), [{ () }]>;

def infinity_bits : Fn<(ops $x), [{
  if width(x) == 16 { 0x1f << 10 } else if width(x) == 32 { 0xff << 23 } else if width(x) == 64 { 0x7ff << 52 } else { 0x7fff << 112 }
}]>;
// The top bit of the fraction, which a signalling NaN lacks.
def quiet_nan_bit : Fn<(ops $x), [{ infinity_bits(x) >> 1 & !infinity_bits(x) }]>;

// It works on the bits, since arithmetic that changes no number may be dropped.
def canonicalize : FloatUnaryOp<[{ if float_is_nan(a) { a | quiet_nan_bit(a) } else { a } }]>;
let Types = [f16, f32, f64, f128] in
def : Lower<(canonicalize $a), (bitcast (select (icmp ugt, (and (bitcast:$bits $a), [{ !sign_mask(a) }]), [{ infinity_bits(a) }]),
                                                (or $bits, [{ quiet_nan_bit(a) }]), $bits))>;

#endif
