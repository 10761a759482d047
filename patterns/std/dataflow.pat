// Combines that are more than one tree: with two results, or through a phi.

#ifndef PATSEL_DATAFLOW
#define PATSEL_DATAFLOW

include "std.pat"

// A word that a Combine writes like an operation, though no IR has it. The engine knows what it means.
class Construct<dag signature, code placeholder> : Op<signature, placeholder> {
  let propagatesPoison = false;
}

// The root of each side of a Combine. It matches two operations that share an operand, one of which always runs
// before the other, and replaces each by its counterpart. The rule must be right whichever runs first.
def both : Construct<(isVoid AnyType:$a, OtherType:$b), [{ () }]> { let isLaneWise = false; }

// `a` or `b`, by the edge on which control entered a block. All phis of a rule are in that one block.
def phi : Construct<(AnyType AnyType:$a, AnyType:$b), [{ a }]>;

#endif
