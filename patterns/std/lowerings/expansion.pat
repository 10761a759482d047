// What the files of lowerings share.

#ifndef PATSEL_LOWERINGS_EXPANSION
#define PATSEL_LOWERINGS_EXPANSION

include "lowering.pat"

// A lowering for the integer types from i8 up. An i1 is promoted first.
class LowerInteger<dag from, dag to> : Lower<from, to> {
  let Types = [i8, i16, i32, i64, i128];
}

// All ones if the operand is negative, else zero.
def sign_fill : OutPatFrag<(ops $x), (ashr $x, [{ width(result) - 1 }])>;

// Right sides that work at any width, so that odd widths can use them too.
class Recipe<dag from, dag to> {
  dag From = from;
  dag To = to;
}

defvar SameWidthRecipes = [
  Recipe<(abs $a), (sub (xor $a, (sign_fill $a)), (sign_fill $a))>,

  Recipe<(uadd_overflow $a, $b), (icmp ult, (add $a, $b), $a)>,
  Recipe<(usub_overflow $a, $b), (icmp ult, $a, $b)>,
  // Adding a negative number, or taking away a positive one, should make it smaller.
  Recipe<(sadd_overflow $a, $b), (xor (icmp slt, (add $a, $b), $a), (icmp slt, $b, 0))>,
  Recipe<(ssub_overflow $a, $b), (xor (icmp slt, (sub $a, $b), $a), (icmp sgt, $b, 0))>,

  // A shift overflows if shifting back does not undo it.
  Recipe<(ushl_sat $a, $n), (select (icmp eq, (lshr (shl $a, $n), $n), $a), (shl $a, $n), -1)>,
  Recipe<(sshl_sat $a, $n),
         (select (icmp eq, (ashr (shl $a, $n), $n), $a), (shl $a, $n), (xor (sign_fill $a), [{ ones(a) >> 1 }]))>,
];

#endif
