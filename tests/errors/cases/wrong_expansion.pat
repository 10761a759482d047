include "flags_machine.pat"

def REPEAT : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ vector(4, 8, |i| a) }]>;
def ONES : Instruction<(outs GPR:$d), (ins), "mov $d, #0x01010101", [{ 0x01010101 }]>;
def by_product : Expand<(REPEAT $a), (MUL $a, (ONES))>;
