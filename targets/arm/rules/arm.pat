// ARM from v7 on, in the A32 and the Thumb-2 instruction sets. One record serves both, with an encoding for each.

include "target.pat"
include "instruction_sets.pat"
include "fusions.pat"
include "peepholes.pat"
include "placement.pat"
include "ties.pat"
include "lowerings.pat"
include "lowerings/half.pat"
include "lowerings/intrinsics.pat"
include "lowerings/indivisible.pat"

include "subtargets.pat"

def ARM : Target<"arm", i32> { let InstructionFields = ["isConditional"]; }

// An instruction of A32 starts with its condition, which is 1110 for "always". So does one of VFP in either set.
def : InstructionWords<[16, 32]>;
class Encodes<code a32, code t32> : ModeEncoded<[A32, T32], [a32, t32]>;

include "operands.pat"
include "formats.pat"
include "data.pat"
include "bits.pat"
include "multiply.pat"
include "memory.pat"
include "float.pat"
include "flags.pat"
include "carries.pat"
include "control.pat"
include "predication.pat"
include "conditions.pat"
include "extremes.pat"
include "fused.pat"
include "late.pat"
include "linkage.pat"
include "atomic.pat"
include "stack.pat"
include "assembly.pat"
include "armv8_1m.pat"

def : Supports<IntegerOps, [i1, i8, i16, i32, i64, i128]>;
def : Supports<FloatOps, [f32, f64, i1, i8, i16, i32, i64]>;
def : Supports<ControlOps, [i1]>;
def : Supports<(ops imm, freeze), [i1, i8, i16, i32]>;
def : Supports<(ops load, store, select), [i8, i16, i32]>;
let Predicates = [UsesVFP] in def : Supports<(ops load, store, select), [f32, f64]>;
