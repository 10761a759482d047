// Rewrites of the final code, for instructions that can be chosen only once registers and distances are known.

#ifndef PATSEL_PEEPHOLES
#define PATSEL_PEEPHOLES

include "encoding.pat"

// `to` is one instruction that does the work of `from`, which is one or two. Every operand is a name. It is taken only
// where the registers and numbers fit it, a block is ahead and within its reach, and nothing reads any other flags
// that the two sides leave different.
//
//   def : Peephole<(ADD $a, $b), (ADDS $a, $b)>;                      where that is shorter
//   def : Peephole<(TEST (ADD $a, $b)), (ADDS $a, $b)>;               it gives the sum too
//   def : Peephole<(BZ (TEST $a), $target), (CBZ $a, $target)>;
class Peephole<dag from, dag to> {
  dag From = from;
  dag To = to;
  list<Predicate> Predicates = [];
}

#endif
