include "std.pat"
include "shifts.pat"
