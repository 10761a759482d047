include "flags_machine.pat"

def shift_byte : Pat<(i32 (shl $a, (and $n, 15))), (LSL $a, $n)>;
