include "machine.pat"

def : Copy<GPR, GPR, (ADDI $source, 0)>;
def increment : Pat<(add i32:$a, 1), (ADDI $a, 2)>;
