// AMD's R600 family, in its Evergreen generation: kernels on integers, without branches.

include "wave.pat"
include "subregisters.pat"
include "lowerings/inline.pat"

include "operands.pat"
include "alu.pat"
include "division.pat"
include "vectors.pat"
include "memory.pat"

def R600 : Target<"r600", i32> { let InstructionFields = ["Unit"]; }
def : Processor<"redwood", []>;

// The engine wants a jump. With no branches there is one way through, and the pass that forms clauses follows it.
def JUMP : Instruction<(outs), (ins block:$target), "JUMP $target", [{ jump(target) }]>, RunsOn<ControlFlow>;
let isReturn = true in def CF_END : Instruction<(outs), (ins), "CF_END", [{ () }]>, RunsOn<ControlFlow>;
def : Pat<(br $target), (JUMP $target)>;
def : Pat<(ret), (CF_END)>;

def : Supports<IntegerOps, [i1, i8, i16, i32]>;
def : Supports<(ops br, ret), [i1]>;
def : Supports<(ops imm), [i1, i8, i16, i32, v4i8, v2i16, v2i32, v4i32]>;
def : Supports<(ops load), [i8, i16, i32, v4i8, v2i16, v2i32, v4i32]>;
def : Supports<(ops extractelement, insertelement), [i8, i16, i32, v4i8, v2i16, v1i32]>;
