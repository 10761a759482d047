// A machine with what an instruction can touch: overlapping registers, flags, and wide vectors.

include "target.pat"

def HasMul : SubtargetFeature<"mul">;
def : Processor<"toy", []>;
def Toy : Target<"toy", i32>;

def R0 : Register<"r0">;
def R1 : Register<"r1">;
def D0 : Register<"r1:0", [R0, R1]>;
def V0 : Register<"v0">;
let Constant = -1 in def Ones : Register<"ones">;

def Word : RegisterClass<[i32], [R0, R1, Ones]>;
def Byte : RegisterClass<[i8], [R0, R1]>;
let Halves = Word in def Pair : RegisterClass<[i64], [D0]>;
def Vector : RegisterClass<[VectorType<128, i8>], [V0]>;
def Carry : FlagsClass<1>;
def even : UImm<4> { let Valid = [{ imm % 2 == 0 }]; }

def MOVE : Instruction<(outs Word:$d), (ins Word:$s), "", [{ s }]>;
def SET_BYTE : Instruction<(outs Byte:$d), (ins even:$n), "", [{ n }]>;
def DOUBLE : Instruction<(outs Pair:$d), (ins Pair:$s), "", [{ s * 2 }]>;
def ADDS : Instruction<(outs Word:$d, Carry:$c), (ins Word:$a, Word:$b), "", [{ (a + b, a + b >> 32) }]>;
def JUMP_IF_CARRY : Instruction<(outs), (ins Carry:$c, block:$to), "", [{ if c == 1 { jump(to) } }]>;
def LOAD_IF_CARRY : Instruction<(outs Word:$d), (ins Carry:$c, Word:$at), "", [{ if c == 1 { load(at, 32) } else { 7 } }]>;
def LOAD_REVERSED : Instruction<(outs Vector:$d), (ins Word:$at), "", [{ vector(128, 8, |i| lane(load(at, 1024), 8, 127 - i)) }]>;
def STORE_VECTOR : Instruction<(outs), (ins Vector:$v, Word:$at), "", [{ store(at, 1024, v) }]>;
let Predicates = [HasMul] in def MUL : Instruction<(outs Word:$d), (ins Word:$a, Word:$b), "", [{ a * b }]>;
