include "machine.pat"

let Predicates = [HasMull] in
def MUL : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), "mul $d, $a, $b", [{ a * b }]>;
