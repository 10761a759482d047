include "flags_machine.pat"

def subtract : Pat<(i32 (sub $a, simm8:$n)), (ADDI $a, [{ -signed(n) }])>;
