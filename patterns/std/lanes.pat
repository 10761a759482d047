// For operations of your own that rearrange the lanes of vectors.

#ifndef PATSEL_LANES
#define PATSEL_LANES

include "std.pat"

// For an Op that is not lane-wise: it only copies bits of these operands, so poison goes where those bits go.
// Any other operand, such as an index, poisons the whole result. Each rule that uses the Op checks this claim.
//   def reverse : Op<(AnyType AnyType:$v), [{ ... }]>, MovesLanes<(ops $v)>;
class MovesLanes<dag operands> {
  dag Moved = operands;
  bit isLaneWise = false;
}

#endif
