include "flags.pat"

// `lt` speaks of the exact sum, not of the wrapped one.
def negative_sum : Pat<(select (icmp slt, (add i32:$x, $y), 0), i32:$a, $b), (MOVLT (CMN $x, $y), $a, $b)>;
