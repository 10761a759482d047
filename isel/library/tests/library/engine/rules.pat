include "std.pat"

def double : UnaryOp<[{ 2 * a }]>;

def double_from_add : Combine<(add $x, $x), (double $x)>;
def cancel : Combine<(sub (one_use (add $x, $y)), $y), (value $x)>;

// It counts through every constant.
def endless : Combine<(xor (xor $x, imm:$a), imm:$b), (xor (xor $x, [{ a + 1 }]), [{ a + 1 ^ a ^ b }])>;

def freeze_the_operand : Combine<(ctpop (freeze (bitreverse $x))), (ctpop (freeze $x))>;
