// Every shared lowering. A target includes this, and writes rules only for what its instructions do.

#ifndef PATSEL_LOWERINGS
#define PATSEL_LOWERINGS

include "lowerings/inline.pat"
include "lowerings/library.pat"
include "lowerings/system.pat"

#endif
