include "std.pat"

def double : UnaryOp<[{ 2 * a }]>;

def double_from_add : Combine<(add $x, $x), (double $x)>;
def cancel : Combine<(sub (one_use (add $x, $y)), $y), (value $x)>;

def not_from_sub : Combine<(sub -1, $x), (not $x)>;

def freeze_the_operand : Combine<(ctpop (one_use (freeze (bitreverse $x)))), (ctpop (freeze $x))>;

defvar Differences = !foldl((sub $x, $y), !range(19), inner, i, (sub inner, $y));
def many_tests : Combine<(and Differences, 0), (value 0)>;
