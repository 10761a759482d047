// ARMv7-A in the A32 instruction set, with VFPv3.

include "target.pat"
include "encoding.pat"
include "lowerings.pat"
include "lowerings/half.pat"
include "lowerings/intrinsics.pat"
include "lowerings/indivisible.pat"

include "subtargets.pat"

def ARM : Target<"arm", i32>;

// An instruction starts with its condition, which is 1110 for "always".
def : InstructionWords<[32]>;

include "operands.pat"
include "data.pat"
include "bits.pat"
include "multiply.pat"
include "memory.pat"
include "float.pat"
include "flags.pat"
include "carries.pat"
include "conditions.pat"
include "control.pat"
include "linkage.pat"
include "atomic.pat"
include "stack.pat"

def : Supports<IntegerOps, [i1, i8, i16, i32, i64, i128]>;
def : Supports<FloatOps, [f32, f64, i1, i8, i16, i32, i64]>;
def : Supports<ControlOps, [i1]>;
def : Supports<(ops imm, freeze), [i1, i8, i16, i32]>;
def : Supports<(ops load, store, select), [i8, i16, i32]>;
let Predicates = [UsesVFP] in def : Supports<(ops load, store, select), [f32, f64]>;
