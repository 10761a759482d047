include "std.pat"

def to_shift : Combine<(mul $x, imm:$c), (shl $x, [{ log2(c) }])> { let When = [{ is_power_of_two(c) }]; }
def to_sum : Combine<(shl $x, 1), (add $x, $x)>;
def to_product : Combine<(add $x, $x), (mul $x, 2)>;
