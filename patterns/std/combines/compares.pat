// Comparisons of integers. In an expression a condition is a set of outcomes, as std.pat explains.

#ifndef PATSEL_COMBINES_COMPARES
#define PATSEL_COMBINES_COMPARES

include "bits.pat"

def cond_inverse : Fn<(ops $p), [{ p ^ 7 }]>;
def cond_is_equality : Fn<(ops $p), [{ p == eq || p == ne }]>;
def cond_is_unsigned : Fn<(ops $p), [{ bit(p, 3) }]>;
def cond_is_signed : Fn<(ops $p), [{ !cond_is_unsigned(p) && !cond_is_equality(p) }]>;
def cond_as_unsigned : Fn<(ops $p), [{ if cond_is_equality(p) { p } else { p & 7 | 8 } }]>;

// The condition that holds for `outcomes`, which are neither all nor none, in the order that p and q share.
def cond_of_outcomes : Fn<(ops $outcomes, $p, $q), [{
  outcomes | if outcomes != 1 && outcomes != 6 && cond_is_unsigned(p | q) { 8 } else { 16 }
}]>;
def conds_share_order : Fn<(ops $p, $q), [{ cond_is_equality(p) || cond_is_equality(q) || p >> 3 == q >> 3 }]>;

def outcomes_of_ranges : Fn<(ops $low_x, $high_x, $low_y, $high_y), [{
  int(low_x <= high_y && low_y <= high_x) | int(high_x > low_y) << 1 | int(low_x < high_y) << 2
}]>;
// The outcomes of comparing x with y that what is known of them leaves open.
def open_outcomes : Fn<(ops $p, $x, $y), [{
  let by_range = if cond_is_unsigned(p) {
    outcomes_of_ranges(known_min(x), known_max(x), known_min(y), known_max(y))
  } else {
    outcomes_of_ranges(known_signed_min(x), known_signed_max(x), known_signed_min(y), known_signed_max(y))
  };
  if known_zeros(x) & known_ones(y) | known_ones(x) & known_zeros(y) != 0 { by_range & 6 } else { by_range }
}]>;

// Two compares of the same operands are one.
multiclass MergeCompares<Op Logic, code outcomes> {
  defvar both = (Logic (icmp cond:$p, $x, $y), (icmp cond:$q, $x, $y));
  let When = [{ conds_share_order(p, q) && outcomes != 0 && outcomes != 7 }] in
  def _merge : Combine<both, (icmp [{ cond_of_outcomes(outcomes, p, q) }], $x, $y)>;
  let When = [{ conds_share_order(p, q) && (outcomes == 0 || outcomes == 7) }] in
  def _decide : Combine<both, (value [{ outcomes & 1 }])>;
}

let Group = "compares" in {

//===--- Compares that are decided ----------------------------------------===//

def compare_with_itself : Combine<(icmp cond:$p, $x, $x), (value [{ p & 1 }])>;
let When = [{ let open = open_outcomes(p, x, y); open & p == 0 || open & p == open }], AddedComplexity = 100 in
def compare_of_known_bits : Combine<(icmp cond:$p, $x, $y), (value [{ int(open_outcomes(p, x, y) & p != 0) }])>;

//===--- One form for each compare with a constant ------------------------===//

def below_one : Combine<(icmp ult, $x, 1), (icmp eq, $x, 0)>;
def above_zero : Combine<(icmp ugt, $x, 0), (icmp ne, $x, 0)>;
let When = [{ c == sign_mask(c) }] in def below_sign : Combine<(icmp ult, $x, imm:$c), (icmp sgt, $x, -1)>;
let When = [{ c == ones(c) >> 1 }] in def above_signed_max : Combine<(icmp ugt, $x, imm:$c), (icmp slt, $x, 0)>;

let When = [{ compare_holds(p, 1, c) && !compare_holds(p, 0, c) && cond_is_equality(p) }] in
def bool_is_true : Combine<(icmp cond:$p, i1:$x, imm:$c), (value $x)>;
let When = [{ compare_holds(p, 0, c) && !compare_holds(p, 1, c) && cond_is_equality(p) }] in
def bool_is_false : Combine<(icmp cond:$p, i1:$x, imm:$c), (not $x)>;

//===--- Operations that a compare sees through ---------------------------===//

let When = [{ cond_is_equality(p) }] in {
  def equality_of_add : Combine<(icmp cond:$p, (one_use (add $x, imm:$a)), imm:$c), (icmp $p, $x, [{ c - a }])>;
  def equality_of_sub : Combine<(icmp cond:$p, (one_use (sub imm:$a, $x)), imm:$c), (icmp $p, $x, [{ a - c }])>;
  def equality_of_xor : Combine<(icmp cond:$p, (one_use (xor $x, imm:$a)), imm:$c), (icmp $p, $x, [{ c ^ a }])>;
  foreach Differ = [sub, xor] in
  def zero_test_of_#Differ : Combine<(icmp cond:$p, (one_use (Differ $x, $y)), 0), (icmp $p, $x, $y)>;
  foreach Change = [add, xor] in
  def equality_with_own_#Change : Combine<(icmp cond:$p, (one_use (Change $x, $y)), $x), (icmp $p, $y, 0)>;
  foreach Keeps = [abs, ctpop, bswap, bitreverse] in
  def zero_test_of_#Keeps : Combine<(icmp cond:$p, (Keeps $x), 0), (icmp $p, $x, 0)>;
}
def compare_of_nots : Combine<(icmp cond:$p, (not $x), (not $y)), (icmp $p, $y, $x)>;

let Types = BoolAndInts in {
  def compare_of_zexts : Combine<(icmp cond:$p, (zext $x), (zext $y)), (icmp [{ cond_as_unsigned(p) }], $x, $y)>;
  def compare_of_sexts : Combine<(icmp cond:$p, (sext $x), (sext $y)), (icmp $p, $x, $y)>;
  let When = [{ c <= ones(x) }] in
  def compare_of_zext : Combine<(icmp cond:$p, (one_use (zext $x)), imm:$c), (icmp [{ cond_as_unsigned(p) }], $x, [{ c }])>;
  let When = [{ fits_signed(signed(c), width(x)) }] in
  def compare_of_sext : Combine<(icmp cond:$p, (one_use (sext $x)), imm:$c), (icmp $p, $x, [{ c }])>;
}

let When = [{ !cond_is_signed(p) && (has_nuw(cut) || known_max(x) <= ones(c)) }] in
def compare_of_unsigned_trunc : Combine<(icmp cond:$p, (one_use (trunc $x):$cut), imm:$c), (icmp $p, $x, [{ c }])>;
let When = [{ has_nsw(cut) || sign_bits(x) > width(x) - width(c) }] in
def compare_of_signed_trunc : Combine<(icmp cond:$p, (one_use (trunc $x):$cut), imm:$c), (icmp $p, $x, [{ signed(c) }])>;

//===--- Logic of compares ------------------------------------------------===//

def not_of_icmp : Combine<(not (one_use (icmp cond:$p, $x, $y))), (icmp [{ cond_inverse(p) }], $x, $y)>;
def not_of_fcmp : Combine<(not (one_use (fcmp cond:$p, $x, $y))), (fcmp [{ p ^ 15 }], $x, $y)>;

defm and_of_compares : MergeCompares<and, [{ p & q & 7 }]>;
defm or_of_compares : MergeCompares<or, [{ (p | q) & 7 }]>;
defm xor_of_compares : MergeCompares<xor, [{ (p ^ q) & 7 }]>;

def both_zero : Combine<(and (one_use (icmp eq, $x, 0)), (one_use (icmp eq, $y, 0))), (icmp eq, (or $x, $y), 0)>;
def either_not_zero : Combine<(or (one_use (icmp ne, $x, 0)), (one_use (icmp ne, $y, 0))), (icmp ne, (or $x, $y), 0)>;

// Two bounds are one, counted from the lower.
let When = [{ low < high }] in
def within_unsigned_bounds : Combine<(and (one_use (icmp ugt, $x, imm:$low)), (one_use (icmp ult, $x, imm:$high))),
    (icmp ult, (add $x, [{ !low }]), [{ high - low - 1 }])>;
let When = [{ signed(low) < signed(high) }] in
def within_signed_bounds : Combine<(and (one_use (icmp sgt, $x, imm:$low)), (one_use (icmp slt, $x, imm:$high))),
    (icmp ult, (add $x, [{ !low }]), [{ high - low - 1 }])>;

}

#endif
