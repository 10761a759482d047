// The stack of x87's 80-bit floats. The back end looks for these by name, to compile `x86_fp80`.

#ifndef PATSEL_LOWERINGS_EXTENDED
#define PATSEL_LOWERINGS_EXTENDED

include "lowering.pat"

// No meaning can speak of that stack. The back end keeps these in their order, and their rules are `Trusted`.
let isLaneWise = false in {
  def extended_push : Op<(isVoid iPTR:$address), [{ () }]>;
  def extended_pop : Op<(isVoid iPTR:$address), [{ () }]>;

  // Each replaces the two floats on top with its result. Its first operand is the one that was pushed first.
  foreach name = ["fadd", "fsub", "fmul", "fdiv"] in def extended_#name : Op<(isVoid), [{ () }]>;
}

#endif
