include "std.pat"

def add_zero : Combine<(add $x, 0), (value $y)>;
def scale : Combine<(mul $x, imm:$factor), (shl $x, [{ log2(factr) }])>;
