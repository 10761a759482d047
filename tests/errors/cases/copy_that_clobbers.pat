include "machine.pat"

def Status : FlagsClass<4>;
def MOVS : Instruction<(outs GPR:$d), (ins GPR:$a), "movs $d, $a", [{ a }]> { let Clobbers = [Status]; }
def : Copy<GPR, GPR, (MOVS $source)>;
