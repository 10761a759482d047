include "flags.pat"

// Subtracting zero sets the carry, and adding it does not.
def above_negation : Pat<(select (icmp ugt, i32:$x, (sub 0, $y)), i32:$a, $b), (MOVHI (CMN $x, $y), $a, $b)>;
