// AArch64: Armv8-A with its floats and Advanced SIMD, and the atomics of Armv8.1.

include "target.pat"
include "encoding.pat"
include "fusions.pat"
include "shuffles.pat"
include "subregisters.pat"
include "lowerings.pat"
include "lowerings/descriptors.pat"
include "lowerings/half.pat"
include "lowerings/intrinsics.pat"
include "lowerings/rounding.pat"

include "subtargets.pat"
include "operands.pat"
include "fixups.pat"
include "arithmetic.pat"
include "fields.pat"
include "constants.pat"
include "multiply.pat"
include "memory.pat"
include "float.pat"
include "flags.pat"
include "conditions.pat"
include "control.pat"
include "fused.pat"
include "atomic.pat"
include "linkage.pat"
include "stack.pat"
include "neon/arithmetic.pat"
include "neon/lanes.pat"
include "neon/masks.pat"
include "neon/shuffles.pat"
include "assembly.pat"

def AArch64 : Target<"aarch64", i64>;
def : InstructionWords<[32]>;

def : Supports<IntegerOps, [i1, i8, i16, i32, i64, i128]>;
def : Supports<FloatOps, [f32, f64, f128, i1, i8, i16, i32, i64, i128]>;
def : Supports<ControlOps, [i1]>;
def : Supports<(ops imm, freeze), [i1, i8, i16, i32, i64]>;
def : Supports<(ops load, store), [i8, i16, i32, i64, f16, f32, f64, f128]>;

def : Supports<(ops load, store, add, sub, and, or, xor, shl, lshr, ashr, fshl, fshr, smin, smax, umin, umax, abs,
                    uadd_sat, sadd_sat, usub_sat, ssub_sat, ushl_sat, sshl_sat, ctpop, bswap, bitreverse),
               [v16i8, v8i16, v4i32, v2i64]>;
def : Supports<(ops mul, mulhu, mulhs, ctlz, cttz), [v16i8, v8i16, v4i32]>;
def : Supports<(ops load, store, fadd, fsub, fmul, fdiv, fma, sqrt, fneg, fabs, copysign), [v4f32, v2f64]>;
