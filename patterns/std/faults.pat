// For instructions that the processor refuses to run on some inputs.

#ifndef PATSEL_FAULTS
#define PATSEL_FAULTS

include "target.pat"

// For an Instruction: it faults where `test` holds. A rule must show that this happens only where its left side is
// undefined. Such an instruction may be shared or dropped, but is never moved to where it would not have run.
//   def UDIV : Instruction<..., [{ a / b }]>, Faults<[{ b == 0 }]>;
class Faults<code test> {
  code FaultsWhen = test;
}

#endif
