// Integers that are too wide for a register, as two halves.

#ifndef PATSEL_LOWERINGS_SPLIT
#define PATSEL_LOWERINGS_SPLIT

include "lowering.pat"

class LowerSplit<dag from, dag to> : Lower<from, to> {
  let Types = [i64, i128];
}

defvar SplitA = (halves $a0, $a1);
defvar SplitB = (halves $b0, $b1);
def half_width : Fn<(ops $x), [{ width(x) / 2 }]>;
def half_sign_fill : OutPatFrag<(ops $x), (ashr $x, [{ half_width(result) - 1 }])>;

foreach op = [and, or, xor] in def : LowerSplit<(op SplitA, SplitB), (pair (op $a0, $b0), (op $a1, $b1))>;
def : LowerSplit<(select $c, SplitA, SplitB), (pair (select $c, $a0, $b0), (select $c, $a1, $b1))>;

def : LowerSplit<(add SplitA, SplitB), (pair (add:$low $a0, $b0), (add (add $a1, $b1), (zext (icmp ult, $low, $a0))))>;
def : LowerSplit<(sub SplitA, SplitB), (pair (sub $a0, $b0), (sub (sub $a1, $b1), (zext (icmp ult, $a0, $b0))))>;
def : LowerSplit<(mul SplitA, SplitB), (pair (mul $a0, $b0), (add (mulhu $a0, $b0), (add (mul $a0, $b1), (mul $a1, $b0))))>;

// Narrower casts first go to the half type.
foreach Half = [i32, i64] in {
  def : Lower<(zext Half:$a), (pair $a, 0)>;
  def : Lower<(sext Half:$a), (pair $a, (half_sign_fill $a))>;
  def : Lower<(Half (trunc $a)), (low_half $a)>;
}

// Compares. The low halves decide only if the high ones are equal.
foreach p = [eq, ne] in def : LowerSplit<(icmp p, SplitA, SplitB), (icmp p, (or (xor $a0, $b0), (xor $a1, $b1)), 0)>;
foreach p = [ult, slt] in
def : LowerSplit<(icmp p, SplitA, SplitB), (select (icmp eq, $a1, $b1), (icmp ult, $a0, $b0), (icmp p, $a1, $b1))>;
def : LowerSplit<(icmp slt, SplitA, 0), (icmp slt, $a1, 0)>;
def : LowerSplit<(icmp sgt, SplitA, -1), (icmp sgt, $a1, -1)>;

// Shifts by a constant.
let When = [{ n < half_width(n) }] in {
  def : LowerSplit<(shl SplitA, imm:$n), (pair (shl $a0, [{ n }]), (fshl $a1, $a0, [{ n }]))>;
  foreach op = [lshr, ashr] in def : LowerSplit<(op SplitA, imm:$n), (pair (fshr $a1, $a0, [{ n }]), (op $a1, [{ n }]))>;
}
let When = [{ n >= half_width(n) }] in {
  def : LowerSplit<(shl SplitA, imm:$n), (pair 0, (shl $a0, [{ n - half_width(n) }]))>;
  def : LowerSplit<(lshr SplitA, imm:$n), (pair (lshr $a1, [{ n - half_width(n) }]), 0)>;
  def : LowerSplit<(ashr SplitA, imm:$n), (pair (ashr $a1, [{ n - half_width(n) }]), (half_sign_fill $a1))>;
}

// Shifts by a variable: one bit of the amount says whether a whole half moves across.
defvar SplitAmount = (halves $n, $unused);
defvar MovesAcross = (icmp ne, (and $n, [{ half_width(result) }]), 0);
defvar WithinHalf = (and $n, [{ half_width(result) - 1 }]);
def : LowerSplit<(shl SplitA, SplitAmount),
                 (pair (select MovesAcross, 0, (shl:$moved $a0, WithinHalf)),
                       (select MovesAcross, $moved, (fshl $a1, $a0, $n)))>;
class LowerSplitRightShift<Op op, dag fill> : LowerSplit<
    (op SplitA, SplitAmount),
    (pair (select MovesAcross, (op:$moved $a1, WithinHalf), (fshr $a1, $a0, $n)), (select MovesAcross, fill, $moved))>;
def : LowerSplitRightShift<lshr, (value 0)>;
def : LowerSplitRightShift<ashr, (half_sign_fill $a1)>;

// Counts and reversals.
def : LowerSplit<(ctpop SplitA), (pair (add (ctpop $a0), (ctpop $a1)), 0)>;
class LowerSplitCount<Op op, dag first, dag second> : LowerSplit<
    (op SplitA), (pair (select (icmp eq, first, 0), (add (op second), [{ half_width(result) }]), (op first)), 0)>;
def : LowerSplitCount<ctlz, (value $a1), (value $a0)>;
def : LowerSplitCount<cttz, (value $a0), (value $a1)>;
foreach op = [bswap, bitreverse] in def : LowerSplit<(op SplitA), (pair (op $a1), (op $a0))>;

#endif
