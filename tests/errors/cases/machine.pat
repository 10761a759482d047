include "target.pat"

def Small : Target<"small", i32>;
def : Processor<"one", []>;
def HasMul : SubtargetFeature<"mul">;
foreach i = 0...1 in def R#i : Register<"r"#i>;
def GPR : RegisterClass<[i32], [R0, R1]>;
def simm8 : SImm<8>;

def ADDI : Instruction<(outs GPR:$d), (ins GPR:$a, simm8:$n), "addi $d, $a, $n", [{ a + signed(n) }]>;
