include "std.pat"

let AddedComplexity = 10 in def any_mask : Combine<(and (zext $x), imm:$c), (zext (and $x, [{ c }]))>;
def low_bit : Combine<(and (zext $x), 1), (zext (and $x, 1))>;
