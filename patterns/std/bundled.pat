// All the rules that the back end compiles once for every target.

include "library.pat"
include "combines/float_arithmetic.pat"
include "combines/narrow.pat"
