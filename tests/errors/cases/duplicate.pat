include "std.pat"

def identity : Combine<(add $x, 0), (value $x)>;
def identity : Combine<(mul $x, 1), (value $x)>;
