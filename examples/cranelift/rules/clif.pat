// Cranelift's integer operations up to 64 bits, with their meanings there.

include "ir.pat"
include "lowerings/inline.pat"

include "combines/identities.pat"
include "combines/arithmetic.pat"
include "combines/logic.pat"
include "combines/shifts.pat"
include "combines/casts.pat"
include "combines/compares.pat"
include "combines/selects.pat"
include "combines/extremes.pat"
include "combines/unused_bits.pat"

// These mean what they do in LLVM. Cranelift has no i1: one is an i8 that src/view.rs knows to be 0 or 1.
def Clif : IR<[add, sub, mul, mulhu, mulhs, and, or, xor, smin, smax, umin, umax, abs, ctlz, cttz, ctpop, bswap,
               bitreverse, icmp, select, trunc, zext, sext, load, store, br, br_if, ret, trap]> {
  let Types = [i1, i8, i16, i32, i64];
  let hasPoison = false;
}

// Shifts wrap, and divisions trap.
def wrapping_shl : BinaryOp<[{ a << b % width(a) }]>, InPlaceOf<shl>;
def wrapping_lshr : BinaryOp<[{ a >> b % width(a) }]>, InPlaceOf<lshr>;
def wrapping_ashr : BinaryOp<[{ signed(a) >> b % width(a) }]>, InPlaceOf<ashr>;
def checked_udiv : BinaryOp<[{ a / b }]>, InPlaceOf<udiv>, Traps<[{ b == 0 }]>;
def checked_urem : BinaryOp<[{ a % b }]>, InPlaceOf<urem>, Traps<[{ b == 0 }]>;
def checked_sdiv : BinaryOp<[{ signed(a) / signed(b) }]>, InPlaceOf<sdiv>,
                   Traps<[{ b == 0 || a == sign_mask(a) && signed(b) == -1 }]>;
def checked_srem : BinaryOp<[{ signed(a) % signed(b) }]>, InPlaceOf<srem>, Traps<[{ b == 0 }]>;

// The rest are Cranelift's own. Most can be said in the words above, which the library's rules know. The combiner
// does that where it runs, and otherwise the selector.
multiclass Canonical<dag from, dag to> {
  def _early : Combine<from, to>;
  def _late : Lower<from, to>;
}

def bnot : UnaryOp<[{ !a }]>;
def ineg : UnaryOp<[{ -a }]>;
def cls : UnaryOp<[{ leading_zeros(if signed(a) < 0 { !a } else { a }, width(a)) - 1 }]>;
def bitselect : Op<(AnyInt AnyInt:$c, AnyInt:$a, AnyInt:$b), [{ c & a | !c & b }]>;
defm bnot : Canonical<(bnot $a), (not $a)>;
defm ineg : Canonical<(ineg $a), (sub 0, $a)>;
defm cls : Canonical<(cls $a), (add (ctlz (xor $a, (sign_fill $a))), -1)>;
defm bitselect : Canonical<(bitselect $c, $a, $b), (xor (and (xor $a, $b), $c), $b)>;

// The amount of a shift or a rotation may be of any type.
class ShiftOp<code semantics> : Op<(AnyInt AnyInt:$a, OtherInt:$b), semantics>;
def ishl : ShiftOp<wrapping_shl.Semantics>;
def ushr : ShiftOp<wrapping_lshr.Semantics>;
def sshr : ShiftOp<wrapping_ashr.Semantics>;
def rotl : ShiftOp<[{ a << b % width(a) | a >> width(a) - b % width(a) }]>;
def rotr : ShiftOp<[{ a >> b % width(a) | a << width(a) - b % width(a) }]>;
multiclass ResizeAmount<Op mixed, Op shift> {
  defm _widen : Canonical<(mixed $a, $n), (shift $a, (zext $n))>;
  defm _narrow : Canonical<(mixed $a, $n), (shift $a, (trunc $n))>;
}
defm ishl : ResizeAmount<ishl, shl>;
defm ushr : ResizeAmount<ushr, lshr>;
defm sshr : ResizeAmount<sshr, ashr>;

// A compare gives an i8, and a condition is any integer but zero.
def icmp_byte : Op<(i8 cond:$p, AnyInt:$a, AnyInt:$b), icmp.Semantics>;
def select_nonzero : Op<(AnyInt OtherInt:$c, AnyInt:$a, AnyInt:$b), [{ if c != 0 { a } else { b } }]>;
def bmask : Op<(AnyInt OtherInt:$c), [{ -int(c != 0) }]>;
defm icmp_byte : Canonical<(icmp_byte cond:$p, $a, $b), (zext (icmp $p, $a, $b))>;
defm select_nonzero : Canonical<(select_nonzero $c, $a, $b), (select (icmp ne, $c, 0), $a, $b)>;
defm bmask : Canonical<(bmask $c), (sext (icmp ne, $c, 0))>;

let isLaneWise = false in {
  def brif : Op<(isVoid AnyInt:$c, block:$target), [{ if c != 0 { jump(target) } }]>;
  def trapz : Op<(isVoid AnyInt:$c), [{ () }]>, Traps<[{ c == 0 }]>;
  def trapnz : Op<(isVoid AnyInt:$c), [{ () }]>, Traps<[{ c != 0 }]>;
}
def uadd_overflow_trap : BinaryOp<[{ a + b }]>, Traps<[{ a + b > ones(a) }]>;
def : Lower<(brif $c, $to), (br_if (icmp ne, $c, 0), $to)>;
def brif_of_truth : Lower<(brif (zext i1:$c), $to), (br_if $c, $to)>;
def : Lower<(trapz $c), (trapnz (icmp eq, $c, 0))>;
def : Lower<(trapnz $c), (trapnz (icmp ne, $c, 0))>;
def : Lower<(uadd_overflow_trap $a, $b), (seq (trapnz (icmp ult, (add $a, $b), $a)), (add $a, $b))>;

// An access has an offset, and may extend or cut its value. Whether one may fault is in its flags, which the view reads.
let isLaneWise = false in {
  class LoadOp<code semantics> : Op<(AnyInt iPTR:$base, iPTR:$offset), semantics>;
  class StoreOp<code size> : Op<(isVoid AnyInt:$a, iPTR:$base, iPTR:$offset), [{ store(base + offset, Size, a) }]> {
    code Size = size;
  }
}
defvar Sum = (add $base, $offset);
def load_offset : LoadOp<[{ load(base + offset, width(result)) }]>;
def store_offset : StoreOp<[{ width(a) }]>;
defm load_offset : Canonical<(load_offset $base, $offset), (load Sum)>;
def : Lower<(store_offset $a, $base, $offset), (store $a, Sum)>;

foreach Narrow = [i8, i16, i32] in {
  defvar Bits = Narrow.Width;
  def uload#Bits : LoadOp<[{ load(base + offset, Bits) }]> { let Accepts = [{ width(result) > Bits }]; }
  def sload#Bits : LoadOp<[{ signed(load(base + offset, Bits)) }]> { let Accepts = [{ width(result) > Bits }]; }
  def istore#Bits : StoreOp<[{ Bits }]> { let Accepts = [{ width(a) > Bits }]; }
  defm uload#Bits : Canonical<(!cast<Op>("uload"#Bits) $base, $offset), (zext (Narrow (load Sum)))>;
  defm sload#Bits : Canonical<(!cast<Op>("sload"#Bits) $base, $offset), (sext (Narrow (load Sum)))>;
  def : Lower<(!cast<Op>("istore"#Bits) $a, $base, $offset), (store (Narrow (trunc $a)), Sum)>;
}
