include "std.pat"

def logical_or : Combine<(select i1:$c, 1, i1:$x), (or $c, $x)>;
