// ARMv7-A in the A32 instruction set, with VFPv3.

include "target.pat"
include "lowerings.pat"

def HasDivide : SubtargetFeature<"hwdiv-arm">;
def IsPIC : SubtargetFeature<"pic">;
def IsStatic : Predicate<(not IsPIC)>;

// Every processor is taken to have VFPv3, and no more is used.
foreach name = ["vfp3", "vfp3d16", "vfp4", "neon", "hwdiv"] in def : SubtargetFeature<name>;

let Options = [[IsPIC]] in def : Processor<"generic", []>;
foreach name = ["cortex-a5", "cortex-a8", "cortex-a9"] in def : Processor<name, []>;
foreach name = ["cortex-a7", "cortex-a15", "cortex-a17"] in def : Processor<name, [HasDivide]>;

def ARM : Target<"arm", i32>;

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
include "stack.pat"

def : Supports<IntegerOps, [i1, i8, i16, i32, i64, i128]>;
def : Supports<FloatOps, [f32, f64, i1, i8, i16, i32, i64]>;
def : Supports<ControlOps, [i1]>;
def : Supports<(ops imm, freeze), [i1, i8, i16, i32]>;
def : Supports<(ops load, store, select), [i8, i16, i32, f32, f64]>;
