include "std.pat"

def power_of_two : ImmLeaf<[{ is_power_of_two(imm) }]>;
def : Combine<(mul $x, power_of_two:$c), (shl $x, [{ log2(c) }])>;
