// For machines that can do the work of two instructions in one.

#ifndef PATSEL_FUSIONS
#define PATSEL_FUSIONS

include "target.pat"

// One instruction in place of two that are near each other in a block, in either order unless both store, and that
// start from the same register. Its outputs are those of `first` and then those of `second`.
//   def : Fuse<(LOAD $p, 0), (ADDI $p, $c), (LOAD_AND_STEP $p, $c)>;
class Fuse<dag first, dag second, dag fused> : MachineRule<(seq first, second), fused>;

#endif
