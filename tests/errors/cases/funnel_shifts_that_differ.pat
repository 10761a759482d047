include "std.pat"

def other_amount : Combine<(or (fshl $a, $b, $n), (fshl $c, $d, $m)), (fshl (or $a, $c), (or $b, $d), $n)>;
def other_direction : Combine<(xor (fshl $a, $b, $n), (fshr $c, $d, $n)), (fshl (xor $a, $c), (xor $b, $d), $n)>;
