include "std.pat"

def cancel : Combine<(sub (add $x, $y), $y), (value $x)>;
