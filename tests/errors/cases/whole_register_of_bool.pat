include "flags.pat"

// Only the lowest bit of an i1 can be trusted.
def select_on_register : Pat<(select $c, i32:$a, $b), (MOVNE (CMP0 $c), $a, $b)>;
