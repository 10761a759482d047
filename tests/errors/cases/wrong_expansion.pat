include "flags_machine.pat"

def REPEAT : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ vector(4, 8, |i| a) }]>;
def by_product : Expand<(REPEAT $a), (MUL $a, 0x01010101)>;
