// Funnel shifts, counts and reversals, from shifts and logic.

#ifndef PATSEL_LOWERINGS_BITS
#define PATSEL_LOWERINGS_BITS

include "lowerings/expansion.pat"

// A shift by the whole width is poison, so the other operand is shifted in two steps.
def within_width : OutPatFrag<(ops $n), (and $n, [{ width(result) - 1 }])>;
def : LowerInteger<(fshl $a, $b, $n), (or (shl $a, (within_width $n)), (lshr (lshr $b, 1), (within_width (not $n))))>;
def : LowerInteger<(fshr $a, $b, $n), (or (shl (shl $a, 1), (within_width (not $n))), (lshr $b, (within_width $n)))>;

def : LowerInteger<(fshl $a, $a, $n), (or (shl $a, (within_width $n)), (lshr $a, (within_width (sub 0, $n))))>;
def : LowerInteger<(fshr $a, $a, $n), (or (lshr $a, (within_width $n)), (shl $a, (within_width (sub 0, $n))))>;

let When = [{ n % width(a) != 0 }], AddedComplexity = 1 in {
  def : LowerInteger<(fshl $a, $b, imm:$n), (or (shl $a, [{ n % width(a) }]), (lshr $b, [{ width(a) - n % width(a) }]))>;
  def : LowerInteger<(fshr $a, $b, imm:$n), (or (shl $a, [{ width(a) - n % width(a) }]), (lshr $b, [{ n % width(a) }]))>;
}

def : Lower<(fshl i1:$a, $b, $n), (value $a)>;
def : Lower<(fshr i1:$a, $b, $n), (value $b)>;

// Every other field of `n` bits, from the lowest: 0x55.., 0x33.., 0x0f.. and so on.
def even_fields : OutPatFrag<(ops $x, $n), (and $x, [{ ones(result) / ((1 << n) + 1) }])>;
def odd_fields : OutPatFrag<(ops $x, $n), (even_fields (lshr $x, $n), $n)>;

// Counts in each pair of bits, then each nibble, then each byte.
defvar PairCounts = (sub $a, (odd_fields $a, 1));
defvar NibbleCounts = (add (even_fields PairCounts, 2), (odd_fields PairCounts, 2));
defvar ByteCounts = (even_fields (add NibbleCounts, (lshr NibbleCounts, 4)), 4);
def : Lower<(ctpop i8:$a), ByteCounts>;
let Types = [i16, i32, i64] in
def : Lower<(ctpop $a), (lshr (mul ByteCounts, [{ ones(a) / 255 }]), [{ width(a) - 8 }])>;

// The bits below the lowest set one.
defvar TrailingZeros = (and (not $a), (add $a, -1));
def : LowerInteger<(cttz $a), (ctpop TrailingZeros)>;
def : LowerInteger<(cttz $a), (sub [{ width(a) }], (ctlz TrailingZeros))>;
def : LowerInteger<(cttz $a), (ctlz (bitreverse $a))>;

// Copies the highest set bit into all below it.
foreach Ty = [i8, i16, i32, i64] in {
  defvar steps = !filter(n, [1, 2, 4, 8, 16, 32], !lt(n, Ty.Width));
  def : Lower<(ctlz Ty:$a), (ctpop (not !foldl((value $a), steps, x, n, (or x, (lshr x, n)))))>;
}

def swap_fields : OutPatFrag<(ops $x, $n), (or (shl (even_fields $x, $n), $n), (odd_fields $x, $n))>;
def swap_halves : OutPatFrag<(ops $x), (or (shl $x, [{ width(result) / 2 }]), (lshr $x, [{ width(result) / 2 }]))>;
def : Lower<(bswap i16:$a), (swap_halves $a)>;
def : Lower<(bswap i32:$a), (swap_halves (swap_fields $a, 8))>;
def : Lower<(bswap i64:$a), (swap_halves (swap_fields (swap_fields $a, 8), 16))>;

def : Lower<(bitreverse i8:$a), (swap_fields (swap_fields (swap_halves $a), 2), 1)>;
let Types = [i16, i32, i64] in
def : Lower<(bitreverse $a), (swap_fields (swap_fields (swap_fields (bswap $a), 4), 2), 1)>;

#endif
