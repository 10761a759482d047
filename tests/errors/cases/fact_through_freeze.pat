include "std.pat"

def low_bit : KnownBits<(freeze (shl i8:$x, 1)), [{ 1 }], [{ 0 }]>;
