// The library of combines. Each file is a group of the same name; docs/laws.md says what they agree on.

#ifndef PATSEL_COMBINES
#define PATSEL_COMBINES

// Good wherever they fire.
include "combines/identities.pat"
include "combines/arithmetic.pat"
include "combines/logic.pat"
include "combines/shifts.pat"
include "combines/casts.pat"
include "combines/compares.pat"
include "combines/selects.pat"
include "combines/extremes.pat"
include "combines/permutations.pat"
include "combines/unused_bits.pat"

// Only for IR that stays IR.
include "combines/canonical.pat"

// Only on the way to machine code.
include "combines/reciprocals.pat"
include "combines/machine.pat"

#endif
