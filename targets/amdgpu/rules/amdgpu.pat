// AMD's Graphics Core Next: Sea Islands, Volcanic Islands and GFX9, with waves of 64 lanes.
//
// Most operations have a scalar rule and a vector rule. The vector rule takes any value. The scalar rule needs
// shared registers, so it fires only on uniform ones, whether or not it says so.

include "wave.pat"
include "lowerings/inline.pat"
include "lowerings/rounding.pat"
include "wave_atomics.pat"

include "subtargets.pat"
include "operands.pat"
include "moves.pat"
include "integer.pat"
include "wide.pat"
include "conditions.pat"
include "division.pat"
include "vectors.pat"
include "float.pat"
include "memory.pat"
include "atomic.pat"
include "linkage.pat"
include "control.pat"

def AMDGPU : Target<"amdgpu", i64> { let InstructionFields = ["Memory"]; }

def : Supports<IntegerOps, [i1, i8, i16, i32, i64]>;
def : Supports<(ops fadd, fsub, fmul, fma, fneg, fabs, copysign, minnum, maxnum, fcmp, fptrunc, fpext, fptosi, fptoui, sitofp, uitofp),
               [f32, f64, i1, i8, i16, i32, i64]>;
def : Supports<(ops br, br_if, ret, trap), [i1]>;
def : Supports<(ops symbol), [i64]>;
def : Supports<(ops imm), [i1, i8, i16, i32, i64, f32, f64, v2i16, v2i32, v4i32]>;
def : Supports<(ops load, store, masked_load, masked_store), [i8, i16, i32, i64, f32, f64, v2i16, v2i32, v4i32]>;
