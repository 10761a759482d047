include "std.pat"

def shift_zero : Combine<(lshrr $x, 0), (value $x)>;
