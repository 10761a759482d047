// For the macro's options: one rule is here, and one in a folder that only `include =` finds.

include "std.pat"
include "doubling.pat"

def cancel : Combine<(xor (xor $x, $y), $y), (value $x)>;
