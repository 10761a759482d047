// Sums, products and quotients. Constants gather, and move towards the root.

#ifndef PATSEL_COMBINES_ARITHMETIC
#define PATSEL_COMBINES_ARITHMETIC

include "bits.pat"

// Rules that move a constant past an operand would never end if that were a constant too.
def is_variable : Fn<(ops $x), [{ known_mask(x) != ones(x) }]>;

let Group = "arithmetic" in {

//===--- Sums -------------------------------------------------------------===//

def sub_of_constant : Combine<(sub $x, imm:$c), (nsw [{ has_nsw(result) && c != sign_mask(c) }], (add $x, [{ -c }]))>;
def gather_add : Combine<(add (add $x, imm:$a):$inner, imm:$b),
    (nuw [{ has_nuw(result) && has_nuw(inner) }],
        (nsw [{ has_nsw(result) && has_nsw(inner) && fits_signed(signed(a) + signed(b), width(x)) }],
            (add $x, [{ a + b }])))>;
def gather_add_of_disjoint : Combine<(add (disjoint (or $x, imm:$a)), imm:$b), (add $x, [{ a + b }])>;
def gather_add_of_sub : Combine<(add (sub imm:$a, $x), imm:$b), (sub [{ a + b }], $x)>;
def gather_add_of_not : Combine<(add (not $x), imm:$c), (sub [{ c - 1 }], $x)>;
def gather_sub_of_add : Combine<(sub imm:$a, (add $x, imm:$b)), (sub [{ a - b }], $x)>;
def gather_sub_of_sub : Combine<(sub imm:$a, (sub imm:$b, $x)), (add $x, [{ a - b }])>;
def gather_sub_of_not : Combine<(sub imm:$c, (not $x)), (add $x, [{ c + 1 }])>;
def gather_not_of_add : Combine<(not (one_use (add $x, imm:$c))), (sub [{ !c }], $x)>;
def gather_not_of_sub : Combine<(not (sub imm:$c, $x)), (add $x, [{ !c }])>;

let When = [{ is_variable(y) }] in {
  def raise_add : Combine<(add (one_use (add $x, imm:$c)), $y), (add (add $x, $y), $c)>;
  def raise_minuend : Combine<(sub (one_use (add $x, imm:$c)), $y), (add (sub $x, $y), $c)>;
  def raise_subtrahend : Combine<(sub $y, (one_use (add $x, imm:$c))), (add (sub $y, $x), [{ -c }])>;
}

def add_then_sub : Combine<(sub (add $x, $y), $y), (value $x)>;
def sub_then_add : Combine<(add (sub $x, $y), $y), (value $x)>;
def sub_of_own_sum : Combine<(sub $x, (add $x, $y)), (sub 0, $y)>;
def sub_of_own_difference : Combine<(sub $x, (sub $x, $y)), (value $y)>;
def difference_less_minuend : Combine<(sub (sub $x, $y), $x), (sub 0, $y)>;
def difference_of_sums : Combine<(sub (add $x, $y), (add $x, $z)), (sub $y, $z)>;
def add_of_negation : Combine<(add $x, (sub 0, $y)), (sub $x, $y)>;
def sub_of_negation : Combine<(sub $x, (sub 0, $y)), (add $x, $y)>;
def negated_difference : Combine<(sub 0, (one_use (sub $x, $y))), (sub $y, $x)>;
def sub_from_ones : Combine<(sub -1, $x), (not $x)>;
def add_with_itself : Combine<(add $x, $x), (shl $x, 1)>;

//===--- Products ---------------------------------------------------------===//

def mul_with_ones : Combine<(mul $x, -1), (nsw [{ has_nsw(result) }], (sub 0, $x))>;
let When = [{ is_power_of_two(c) }] in
def mul_with_power_of_two : Combine<(mul $x, imm:$c),
    (nuw [{ has_nuw(result) }], (nsw [{ has_nsw(result) && c != sign_mask(c) }], (shl $x, [{ log2(c) }])))>;
def gather_mul : Combine<(mul (mul $x, imm:$a), imm:$b), (mul $x, [{ a * b }])>;
def gather_mul_of_shl : Combine<(mul (shl $x, imm:$n), imm:$c), (mul $x, [{ c << shift_amount(n) }])>;
def gather_shl_of_mul : Combine<(shl (one_use (mul $x, imm:$c)), imm:$n), (mul $x, [{ c << shift_amount(n) }])>;
def gather_mul_of_negation : Combine<(mul (sub 0, $x), imm:$c), (mul $x, [{ -c }])>;
def gather_negation_of_mul : Combine<(sub 0, (one_use (mul $x, imm:$c))), (mul $x, [{ -c }])>;

foreach Scale = [mul, shl] in
def raise_add_over_#Scale : Combine<(Scale (one_use (add $x, imm:$a)), imm:$b), (add (Scale $x, $b), (Scale $a, $b))>;

def add_to_own_multiple : Combine<(add (one_use (mul $x, imm:$c)), $x), (mul $x, [{ c + 1 }])>;
def sub_from_own_multiple : Combine<(sub (one_use (mul $x, imm:$c)), $x), (mul $x, [{ c - 1 }])>;
def sub_of_own_multiple : Combine<(sub $x, (one_use (mul $x, imm:$c))), (mul $x, [{ 1 - c }])>;

//===--- Quotients --------------------------------------------------------===//

let When = [{ is_power_of_two(c) }] in {
  def udiv_with_power_of_two : Combine<(udiv $x, imm:$c), (exact [{ has_exact(result) }], (lshr $x, [{ log2(c) }]))>;
  def urem_with_power_of_two : Combine<(urem $x, imm:$c), (and $x, [{ c - 1 }])>;
}
let When = [{ is_power_of_two(signed(c)) }] in
def exact_sdiv_with_power_of_two : Combine<(exact (sdiv $x, imm:$c)), (exact (ashr $x, [{ log2(c) }]))>;
def udiv_with_shifted_one : Combine<(udiv $x, (shl 1, $n)), (lshr $x, $n)>;
def urem_with_shifted_one : Combine<(urem $x, (shl 1, $n):$power), (and $x, (add $power, -1))>;
def sdiv_with_ones : Combine<(sdiv $x, -1), (nsw (sub 0, $x))>;
let When = [{ signed(c) < 0 && c != sign_mask(c) }] in
def srem_with_negative : Combine<(srem $x, imm:$c), (srem $x, [{ -c }])>;
let When = [{ a * b <= ones(x) }] in
def gather_udiv : Combine<(udiv (udiv $x, imm:$a), imm:$b), (udiv $x, [{ a * b }])>;

let When = [{ known_max(x) < known_min(y) }] in {
  def udiv_of_lesser : Combine<(udiv $x, $y), (value 0)>;
  def urem_of_lesser : Combine<(urem $x, $y), (value $x)>;
}
let When = [{ max(-known_signed_min(x), known_signed_max(x)) < abs(signed(c)) }] in {
  def sdiv_of_lesser : Combine<(sdiv $x, imm:$c), (value 0)>;
  def srem_of_lesser : Combine<(srem $x, imm:$c), (value $x)>;
}
let When = [{ known_not_negative(x) && known_not_negative(y) }] in {
  def sdiv_without_signs : Combine<(sdiv $x, $y), (exact [{ has_exact(result) }], (udiv $x, $y))>;
  def srem_without_signs : Combine<(srem $x, $y), (urem $x, $y)>;
}

}

#endif
