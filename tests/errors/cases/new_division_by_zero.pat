include "std.pat"

def divide_first : Combine<(udiv $x, (select $c, $a, $b)), (select $c, (udiv $x, $a), (udiv $x, $b))>;
