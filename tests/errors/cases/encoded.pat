include "selector.pat"
include "encoding.pat"

def Tiny : Selector<"tiny", i32>;
def : InstructionWords<[16]>;
foreach i = 0...3 in def R#i : Register<"r" # i>, RegisterNumber<i>;
def GPR : RegisterClass<[i32], [R0, R1, R2, R3]>;

class WithNumber<string mnemonic, code semantics, code encoding>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs, UImm<8>:$imm), mnemonic # " $rd, $rs, $imm", semantics>, Encoded<encoding>;
