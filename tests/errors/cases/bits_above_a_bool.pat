include "flags_machine.pat"

def choose : Pat<(i32 (select $c, $a, $b)), (SELNZ $c, $a, $b)>;
