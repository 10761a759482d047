include "dataflow.pat"
include "lowering.pat"

def remainder_from_quotient : Combine<
    (both (udiv $a, $b), (urem $a, $b)),
    (both (udiv $a, $b):$quotient, (sub $a, (mul $quotient, $b)))>;

def add_to_constants : Combine<(add (one_use (phi imm:$a, imm:$b)), imm:$c), (phi [{ a + c }], [{ b + c }])>;
def add_of_phis : Combine<(add (phi imm:$a, $x), (phi imm:$b, 0)), (phi [{ a + b }], $x)>;
def sink_xor : Combine<(phi (one_use (xor $x, $a)), (one_use (xor $x, $b))), (xor $x, (phi $a, $b))>;

def upper_half : Combine<(i16 (trunc (one_use (lshr (one_use (i32 (load i64:$p))), 16)))), (i16 (load (add $p, 2)))>;
