include "machine.pat"

def add_many : Pat<(i32 (add $a, 200)), (ADDI $a, 200)>;
