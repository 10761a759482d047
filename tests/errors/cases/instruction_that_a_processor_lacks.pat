include "flags_machine.pat"

def : Supports<(ops umin), [i32]>;
def : Pat<(i32 (umin $a, $b)), (MIN $a, $b)>;
