// Choices between two values.

#ifndef PATSEL_COMBINES_SELECTS
#define PATSEL_COMBINES_SELECTS

include "bits.pat"
include "combines/compares.pat"

let Group = "selects" in {

let Types = [i1, i8, i16, i32, i64, f32, f64] in {
  def select_on_true : Combine<(select -1, $x, $y), (value $x)>;
  def select_on_false : Combine<(select 0, $x, $y), (value $y)>;
  def select_of_same : Combine<(select $c, $x, $x), (value $x)>;
  def select_on_not : Combine<(select (not $c), $x, $y), (select $c, $y, $x)>;
  def select_again_if_true : Combine<(select $c, (select $c, $x, $y), $z), (select $c, $x, $z)>;
  def select_again_if_false : Combine<(select $c, $x, (select $c, $y, $z)), (select $c, $x, $z)>;
}

def select_of_equals : Combine<(select (icmp eq, $x, $y), $x, $y), (value $y)>;
def select_of_unequals : Combine<(select (icmp ne, $x, $y), $x, $y), (value $x)>;

// A choice of constants that is the condition itself.
def select_of_bools : Combine<(select $c, (i1 -1), 0), (value $c)>;
def select_of_opposite_bools : Combine<(select $c, (i1 0), -1), (not $c)>;
def select_of_one : Combine<(select $c, 1, 0), (zext $c)>;
def select_of_ones : Combine<(select $c, -1, 0), (sext $c)>;
def select_of_one_if_false : Combine<(select (one_use (icmp cond:$p, $x, $y)), 0, 1),
    (zext (icmp [{ cond_inverse(p) }], $x, $y))>;
def select_of_ones_if_false : Combine<(select (one_use (icmp cond:$p, $x, $y)), 0, -1),
    (sext (icmp [{ cond_inverse(p) }], $x, $y))>;

// An operation on a choice of constants is a choice of its results.
defvar ChoiceOfConstants = (one_use (select $c, imm:$a, imm:$b));
foreach Any = [add, mul, and, or, xor, shl, lshr, ashr, udiv, urem] in
def Any#_of_choice : Combine<(Any ChoiceOfConstants, imm:$k), (select $c, (Any $a, $k), (Any $b, $k))>;
def sub_of_choice : Combine<(sub imm:$k, ChoiceOfConstants), (select $c, (sub $k, $a), (sub $k, $b))>;
def compare_of_choice : Combine<(icmp cond:$p, (select $c, imm:$a, imm:$b), imm:$k),
    (select $c, (icmp $p, $a, $k), (icmp $p, $b, $k))>;
foreach Cast = [zext, sext, trunc] in
def Cast#_of_choice : Combine<(Cast ChoiceOfConstants), (select $c, (Cast $a), (Cast $b))>;

// So is an operation on two choices by one condition, if that folds an arm.
foreach Any = [add, and, or, xor] in
def Any#_of_choices : Combine<(Any ChoiceOfConstants, (one_use (select $c, imm:$x, imm:$y))),
    (select $c, (Any $a, $x), (Any $b, $y))>;

}

#endif
