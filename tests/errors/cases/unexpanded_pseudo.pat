include "flags_machine.pat"

def REPEAT : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ vector(4, 8, |i| a) }]>;
def : Expand<(REPEAT $a), (SPLATB $a)>;
