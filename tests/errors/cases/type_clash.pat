include "std.pat"

def mixed : Combine<(add i8:$x, i16:$y), (add $y, $x)>;
