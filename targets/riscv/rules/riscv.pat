// RISC-V: RV32 and RV64, with the M, A, F, D, C, Zba, Zbb and Zbs extensions.

include "target.pat"
include "encoding.pat"
include "ties.pat"
include "lowerings.pat"
include "lowerings/half.pat"
include "lowerings/intrinsics.pat"

include "subtargets.pat"
include "fixups.pat"
include "operands.pat"
include "base.pat"
include "constants.pat"
include "memory.pat"
include "control.pat"
include "multiply.pat"
include "bitmanip.pat"
include "float.pat"
include "atomic.pat"
include "linkage.pat"
include "stack.pat"
include "compressed.pat"
include "assembly.pat"

def RISCV : Target<"riscv", XLenVT>;
def : InstructionWords<[16, 32]>;

def : Supports<IntegerOps, [i1, i8, i16, i32, i64, i128]>;
def : Supports<FloatOps, [f32, f64, f128, i1, i8, i16, i32, i64, i128]>;
def : Supports<ControlOps, [i1]>;
def : Supports<(ops imm, freeze), [i1, i8, i16, i32, XLenVT]>;
def : Supports<(ops load, store), [i8, i16, i32, XLenVT]>;
