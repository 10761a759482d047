// x86-64, from its first level to x86-64-v3, in AT&T syntax.

include "target.pat"
include "addressing.pat"
include "encoding.pat"
include "faults.pat"
include "shuffles.pat"
include "subregisters.pat"
include "ties.pat"
include "lowerings.pat"
include "lowerings/half.pat"
include "lowerings/intrinsics.pat"
include "lowerings/rounding.pat"
include "lowerings/resolver.pat"

def X86 : Target<"x86", i64>;

include "subtargets.pat"
include "operands.pat"
include "flags.pat"
include "moves.pat"
include "addresses.pat"
include "arithmetic.pat"
include "multiply.pat"
include "shifts.pat"
include "bits.pat"
include "xmm.pat"
include "float.pat"
include "x87.pat"
include "conditions.pat"
include "control.pat"
include "atomic.pat"
include "intrinsics.pat"
include "linkage.pat"
include "stack.pat"
include "vectors.pat"
include "assembly.pat"

def : Supports<IntegerOps, [i1, i8, i16, i32, i64, i128]>;
def : Supports<FloatOps, [f32, f64, f128, i1, i8, i16, i32, i64, i128]>;
def : Supports<ControlOps, [i1]>;
def : Supports<(ops imm, freeze), [i1, i8, i16, i32, i64]>;
def : Supports<(ops load, store, select), [i8, i16, i32, i64, f32, f64, f128]>;
