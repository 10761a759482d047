// Vectors of up to 128 bits. Longer ones are done half by half.

include "vectors/instructions.pat"
include "vectors/arithmetic.pat"
include "vectors/shifts.pat"
include "vectors/masks.pat"
include "vectors/lanes.pat"
include "vectors/shuffles.pat"
include "vectors/intrinsics.pat"

def : Supports<(ops imm, load, store, add, sub, mul, and, or, xor, shl, lshr, ashr, fshl, fshr, smin, smax, umin, umax, abs,
                    uadd_sat, sadd_sat, usub_sat, ssub_sat, ctlz, cttz, ctpop, bswap, bitreverse, icmp, select, select_whole),
               [v16i8, v8i16, v4i32, v2i64]>;
def : Supports<(ops imm, load, store, fadd, fsub, fmul, fdiv, sqrt, fneg, fabs, copysign, fcmp, select), [v4f32, v2f64]>;
