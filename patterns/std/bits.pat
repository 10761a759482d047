// What each operation does to known bits, sign bits and demanded bits.

#ifndef PATSEL_BITS
#define PATSEL_BITS

include "std.pat"

defvar BoolAndInts = [i1, i8, i16, i32, i64];

//===----------------------------------------------------------------------===//
// Masks and bounds
//===----------------------------------------------------------------------===//

def mask_below : Fn<(ops $count), [{ (1 << count) - 1 }]>;
// The bits of x's type from the top set bit of v down.
def mask_covering : Fn<(ops $x, $v), [{ ones(x) >> leading_zeros(v, width(x)) }]>;

def known_mask : Fn<(ops $x), [{ known_zeros(x) | known_ones(x) }]>;
def known_min : Fn<(ops $x), [{ known_ones(x) }]>;
def known_max : Fn<(ops $x), [{ ones(x) ^ known_zeros(x) }]>;
def known_trailing_zeros : Fn<(ops $x), [{ trailing_zeros(known_max(x), width(x)) }]>;
def known_leading_zeros : Fn<(ops $x), [{ leading_zeros(known_max(x), width(x)) }]>;
def known_not_negative : Fn<(ops $x), [{ known_zeros(x) & sign_mask(x) != 0 }]>;
def known_signed_min : Fn<(ops $x), [{
  max(signed(known_min(x) | known_max(x) & sign_mask(x), width(x)), !(ones(x) >> sign_bits(x)))
}]>;
def known_signed_max : Fn<(ops $x), [{
  min(signed(known_max(x) & (known_min(x) | ones(x) >> 1), width(x)), ones(x) >> sign_bits(x))
}]>;

// The bounds of a shift amount that does not make poison.
def least_shift : Fn<(ops $n), [{ min(known_min(n), width(n) - 1) }]>;
def greatest_shift : Fn<(ops $n), [{ min(known_max(n), width(n) - 1) }]>;

// The upper half of high:low, both of x's type, shifted left by n.
def funnel_bits : Fn<(ops $x, $high, $low, $n), [{
  high << n % width(x) | low >> width(x) - n % width(x)
}]>;

//===----------------------------------------------------------------------===//
// Known bits
//===----------------------------------------------------------------------===//

let Types = BoolAndInts in {
  def known_and : KnownBits<(and $a, $b), [{ known_zeros(a) | known_zeros(b) }], [{ known_ones(a) & known_ones(b) }]>;
  def known_or : KnownBits<(or $a, $b), [{ known_zeros(a) & known_zeros(b) }], [{ known_ones(a) | known_ones(b) }]>;
  def known_xor : KnownBits<(xor $a, $b),
      [{ known_zeros(a) & known_zeros(b) | known_ones(a) & known_ones(b) }],
      [{ known_zeros(a) & known_ones(b) | known_ones(a) & known_zeros(b) }]>;

  def known_trunc : KnownBits<(trunc $a), [{ known_zeros(a) }], [{ known_ones(a) }]>;
  def known_zext : KnownBits<(zext $a), [{ !known_max(a) }], [{ known_ones(a) }]>;
  def known_sext : KnownBits<(sext $a), [{ signed(known_zeros(a)) }], [{ signed(known_ones(a)) }]>;
}

// A bit is known where both operands' are, and the least and the greatest result carry alike into it.
class KnownSum<Op op, code least, code greatest> : KnownBits<(op $a, $b), [{ Agreed & !Least }], [{ Agreed & Least }]> {
  code Least = least;
  code Greatest = greatest;
  code Agreed = [{ known_mask(a) & known_mask(b) & !(Least ^ Greatest) }];
}
def known_add : KnownSum<add, [{ known_min(a) + known_min(b) }], [{ known_max(a) + known_max(b) }]>;
def known_sub : KnownSum<sub, [{ known_min(a) - known_max(b) }], [{ known_max(a) - known_min(b) }]>;

// The result has at least so many zeros at its top and at its bottom.
class KnownEnds<dag from, code leading, code trailing = [{ 0 }]> : KnownBits<from,
    [{ !(ones(result) >> max(Leading, 0)) | mask_below(max(0, min(Trailing, width(result)))) }], [{ 0 }]> {
  code Leading = leading;
  code Trailing = trailing;
}
def known_mul : KnownEnds<(mul $a, $b),
    [{ known_leading_zeros(a) + known_leading_zeros(b) - width(a) }],
    [{ known_trailing_zeros(a) + known_trailing_zeros(b) }]>;
def known_mulhu : KnownEnds<(mulhu $a, $b), [{ known_leading_zeros(a) + known_leading_zeros(b) }]>;
def known_udiv : KnownEnds<(udiv $a, $b), [{ known_leading_zeros(a) + log2(known_min(b) | 1) }]>;
def known_urem : KnownEnds<(urem $a, $b), [{ max(known_leading_zeros(a), known_leading_zeros(b)) }]>;
def known_srem : KnownEnds<(srem $a, $b), [{ known_leading_zeros(a) }]>;
def known_usub_sat : KnownEnds<(usub_sat $a, $b), [{ known_leading_zeros(a) }]>;
def known_abs : KnownEnds<(abs $a), [{ sign_bits(a) - 1 }], [{ known_trailing_zeros(a) }]>;
foreach Count = [ctlz, cttz, ctpop] in
def known_#Count : KnownEnds<(Count $a), [{ leading_zeros(width(a), width(a)) }]>;

def known_shl : KnownEnds<(shl $a, $n),
    [{ known_leading_zeros(a) - greatest_shift(n) }], [{ known_trailing_zeros(a) + least_shift(n) }]>;
def known_lshr : KnownEnds<(lshr $a, $n),
    [{ known_leading_zeros(a) + least_shift(n) }], [{ known_trailing_zeros(a) - greatest_shift(n) }]>;
def known_ashr : KnownEnds<(ashr $a, $n), [{ known_leading_zeros(a) }], [{ known_trailing_zeros(a) - greatest_shift(n) }]>;

// Operations that only move bits.
def known_shl_by_constant : KnownBits<(shl $a, imm:$n),
    [{ !(known_max(a) << shift_amount(n)) }], [{ known_ones(a) << shift_amount(n) }]>;
def known_lshr_by_constant : KnownBits<(lshr $a, imm:$n),
    [{ !(known_max(a) >> shift_amount(n)) }], [{ known_ones(a) >> shift_amount(n) }]>;
def known_ashr_by_constant : KnownBits<(ashr $a, imm:$n),
    [{ signed(known_zeros(a)) >> shift_amount(n) }], [{ signed(known_ones(a)) >> shift_amount(n) }]>;
def known_fshl_by_constant : KnownBits<(fshl $a, $b, imm:$n),
    [{ funnel_bits(a, known_zeros(a), known_zeros(b), n) }], [{ funnel_bits(a, known_ones(a), known_ones(b), n) }]>;
def known_bswap : KnownBits<(bswap $a), [{ swap_bytes(known_zeros(a)) }], [{ swap_bytes(known_ones(a)) }]>;
def known_bitreverse : KnownBits<(bitreverse $a), [{ reverse_bits(known_zeros(a)) }], [{ reverse_bits(known_ones(a)) }]>;

// The result is a or b. It may have more zeros or ones for being the lesser or the greater.
class KnownChoice<dag from, code more_zeros = [{ 0 }], code more_ones = [{ 0 }]> : KnownBits<from,
    [{ known_zeros(a) & known_zeros(b) | MoreZeros }], [{ known_ones(a) & known_ones(b) | MoreOnes }]> {
  code MoreZeros = more_zeros;
  code MoreOnes = more_ones;
}
def known_select : KnownChoice<(select $c, $a, $b)>;
def known_umin : KnownChoice<(umin $a, $b), [{ !mask_covering(a, min(known_max(a), known_max(b))) }]>;
def known_umax : KnownChoice<(umax $a, $b), [{ 0 }], [{ !mask_covering(a, !max(known_min(a), known_min(b))) }]>;
def known_smin : KnownChoice<(smin $a, $b), [{ 0 }], [{ (known_ones(a) | known_ones(b)) & sign_mask(a) }]>;
def known_smax : KnownChoice<(smax $a, $b), [{ (known_zeros(a) | known_zeros(b)) & sign_mask(a) }]>;

//===----------------------------------------------------------------------===//
// Sign bits, beyond those that known bits show
//===----------------------------------------------------------------------===//

let Types = BoolAndInts in
def signs_of_sext : SignBits<(sext $a), [{ sign_bits(a) + width(result) - width(a) }]>;
def signs_of_trunc : SignBits<(trunc $a), [{ max(1, sign_bits(a) + width(result) - width(a)) }]>;
def signs_of_ashr : SignBits<(ashr $a, $n), [{ min(width(a), sign_bits(a) + least_shift(n)) }]>;
def signs_of_shl : SignBits<(shl $a, $n), [{ max(1, sign_bits(a) - greatest_shift(n)) }]>;
def signs_of_select : SignBits<(select $c, $a, $b), [{ min(sign_bits(a), sign_bits(b)) }]>;
foreach Choice = [and, or, xor, smin, smax, umin, umax] in
def signs_of_#Choice : SignBits<(Choice $a, $b), [{ min(sign_bits(a), sign_bits(b)) }]>;
foreach Sum = [add, sub] in
def signs_of_#Sum : SignBits<(Sum $a, $b), [{ max(1, min(sign_bits(a), sign_bits(b)) - 1) }]>;
def signs_of_mul : SignBits<(mul $a, $b), [{ max(1, sign_bits(a) + sign_bits(b) - width(a) - 1) }]>;
def signs_of_sdiv : SignBits<(sdiv $a, $b), [{ max(1, sign_bits(a) - 1) }]>;
def signs_of_srem : SignBits<(srem $a, $b), [{ max(sign_bits(a), sign_bits(b)) }]>;

//===----------------------------------------------------------------------===//
// Demanded bits
//===----------------------------------------------------------------------===//

// Where both operands settle a bit, one of them must go on settling it.
def demands_of_and : DemandedBits<(and $a, $b), (ops
    [{ demanded(result) & !known_zeros(b) }]:$a, [{ demanded(result) & (known_zeros(b) | !known_zeros(a)) }]:$b)>;
def demands_of_or : DemandedBits<(or $a, $b), (ops
    [{ demanded(result) & !known_ones(b) }]:$a, [{ demanded(result) & (known_ones(b) | !known_ones(a)) }]:$b)>;
def demands_of_xor : DemandedBits<(xor $a, $b), (ops [{ demanded(result) }]:$a, [{ demanded(result) }]:$b)>;
def demands_of_select : DemandedBits<(select $c, $a, $b), (ops [{ demanded(result) }]:$a, [{ demanded(result) }]:$b)>;

// Carries only rise.
foreach Sum = [add, sub] in
def demands_of_#Sum : DemandedBits<(Sum $a, $b),
    (ops [{ mask_covering(a, demanded(result)) }]:$a, [{ mask_covering(b, demanded(result)) }]:$b)>;
def demands_of_mul : DemandedBits<(mul $a, $b),
    (ops [{ mask_covering(a, demanded(result)) }]:$a, [{ mask_covering(b, demanded(result)) }]:$b)>;

let Types = BoolAndInts in {
  def demands_of_trunc : DemandedBits<(trunc $a), (ops [{ demanded(result) }]:$a)>;
  def demands_of_zext : DemandedBits<(zext $a), (ops [{ demanded(result) & ones(a) }]:$a)>;
  def demands_of_sext : DemandedBits<(sext $a),
      (ops [{ demanded(result) & ones(a) | if demanded(result) > ones(a) { sign_mask(a) } else { 0 } }]:$a)>;
}

// Whatever the amount, unused high bits pass through a left shift, and unused low bits through a right shift.
def demands_of_shl : DemandedBits<(shl $a, $n), (ops [{ mask_covering(a, demanded(result)) }]:$a)>;
def demands_of_lshr : DemandedBits<(lshr $a, $n), (ops [{ ones(a) & (demanded(result) | -demanded(result)) }]:$a)>;
def demands_of_ashr : DemandedBits<(ashr $a, $n), (ops [{ ones(a) & (demanded(result) | -demanded(result)) }]:$a)>;

def demands_of_shl_by_constant : DemandedBits<(shl $a, imm:$n), (ops [{ demanded(result) >> n }]:$a)>;
def demands_of_lshr_by_constant : DemandedBits<(lshr $a, imm:$n),
    (ops [{ demanded(result) << shift_amount(n) & ones(a) }]:$a)>;
def demands_of_ashr_by_constant : DemandedBits<(ashr $a, imm:$n), (ops [{
  demanded(result) << shift_amount(n) & ones(a) | if demanded(result) > ones(a) >> n { sign_mask(a) } else { 0 }
}]:$a)>;

foreach Funnel = [fshl, fshr] in
def demands_of_#Funnel : DemandedBits<(Funnel $a, $b, $n), (ops [{ width(n) - 1 }]:$n)>;
def demands_of_fshl_by_constant : DemandedBits<(fshl $a, $b, imm:$n), (ops
    [{ demanded(result) >> n % width(a) }]:$a, [{ demanded(result) << width(a) - n % width(a) & ones(b) }]:$b)>;
def demands_of_bswap : DemandedBits<(bswap $a), (ops [{ swap_bytes(demanded(result)) }]:$a)>;
def demands_of_bitreverse : DemandedBits<(bitreverse $a), (ops [{ reverse_bits(demanded(result)) }]:$a)>;

// A test of the sign.
def demands_of_is_negative : DemandedBits<(icmp slt, $a, 0), (ops [{ sign_mask(a) }]:$a)>;
def demands_of_is_not_negative : DemandedBits<(icmp sgt, $a, -1), (ops [{ sign_mask(a) }]:$a)>;

#endif
