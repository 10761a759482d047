include "flags_machine.pat"

def halfway : Pat<(i32 imm:$n), (ADDI [{ n & !1 }], [{ n & 1 }])>;
