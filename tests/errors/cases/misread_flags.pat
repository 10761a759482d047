include "flags_machine.pat"

def above_negation : Pat<(icmp ugt, i32:$x, (sub 0, $y)), (SETHI (CMN $x, $y))>;
def negative_sum : Pat<(icmp slt, (add i32:$x, $y), 0), (SETLT (CMN $x, $y))>;
