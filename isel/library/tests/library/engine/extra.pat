include "std.pat"

def shift_from_add : Combine<(add $x, $x), (shl $x, 1)>;
