include "std.pat"

def shift_from_add : Combine<(add $x, $x), (shl $x, 1)>;

// The other file undoes this, which the checks of neither can see.
def sub_from_not : Combine<(not $x), (sub -1, $x)>;
