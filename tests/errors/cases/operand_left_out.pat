include "machine.pat"

def ADD : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), "add $d, $b", [{ a + b }]>;
def : Pat<(add $a, $b), (ADD $a, $b)>;
