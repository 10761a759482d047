// The rules that no target changes, which the back end compiles once for all of them.

include "combines.pat"
include "lowerings/widen.pat"
