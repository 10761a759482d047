include "std.pat"

def average : BinaryOp<[{ a + (b - a >> 1 & ones(a) >> 1) }]> { let isCommutable = true; }
