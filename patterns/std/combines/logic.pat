// And, or and exclusive or.

#ifndef PATSEL_COMBINES_LOGIC
#define PATSEL_COMBINES_LOGIC

include "bits.pat"
include "combines/arithmetic.pat"

multiclass DualLogic<Op Logic, Op Dual, int absorber> {
  def _absorbs : Combine<(Logic (Dual $x, $y), $x), (value $x)>;
  def _repeats : Combine<(Logic (Logic $x, $y):$both, $x), (value $both)>;
  def _with_own_not : Combine<(Logic $x, (not $x)), (value absorber)>;
  def _of_nots : Combine<(Logic (one_use (not $x)), (one_use (not $y))), (not (Dual $x, $y))>;
  def _factors : Combine<(Logic (one_use (Dual $x, $y)), (one_use (Dual $x, $z))), (Dual $x, (Logic $y, $z))>;
}

let Group = "logic" in {

let Types = BoolAndInts in {
  defm and : DualLogic<and, or, 0>;
  defm or : DualLogic<or, and, -1>;

  foreach Logic = [and, or, xor] in {
    def gather_#Logic : Combine<(Logic (Logic $x, imm:$a), imm:$b), (Logic $x, (Logic $a, $b))>;
  }
  def xor_cancels : Combine<(xor (xor $x, $y), $y), (value $x)>;
  def xor_of_xors : Combine<(xor (xor $x, $y), (xor $x, $z)), (xor $y, $z)>;
}

def xor_factors : Combine<(xor (one_use (and $x, $y)), (one_use (and $x, $z))), (and $x, (xor $y, $z))>;
let When = [{ is_variable(x) }] in
def and_of_own_xor : Combine<(and (one_use (xor $x, $y)), $x), (and $x, (not $y))>;
def or_of_own_xor : Combine<(or (xor $x, $y), $x), (or $x, $y)>;
def xor_of_own_mask : Combine<(xor (and $x, imm:$c), $x), (and $x, [{ !c }])>;
def sub_of_own_mask : Combine<(sub $x, (and $x, imm:$c)), (and $x, [{ !c }])>;
def xor_of_and_and_or : Combine<(xor (and $x, $y), (or $x, $y)), (xor $x, $y)>;
def sum_of_and_and_or : Combine<(add (and $x, $y), (or $x, $y)), (add $x, $y)>;
def gather_xor_of_or : Combine<(xor (or $x, imm:$c), imm:$c), (and $x, [{ !c }])>;

// An operand that changes no bit.
let When = [{ known_max(x) & !known_ones(y) == 0 }] in {
  def and_that_clears_nothing : Combine<(and $x, $y), (value $x)>;
  def or_that_sets_nothing : Combine<(or $x, $y), (value $y)>;
}

}

#endif
