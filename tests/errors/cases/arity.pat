include "std.pat"

foreach Op = [add, xor] in
def Op#_zero : Combine<(Op $x, 0, 0), (value $x)>;
