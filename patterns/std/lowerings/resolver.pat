// For a linker that must find a thread-local variable's index and the call of __tls_get_addr side by side.

#ifndef PATSEL_LOWERINGS_RESOLVER
#define PATSEL_LOWERINGS_RESOLVER

include "lowerings/system.pat"

// The function `f`, to be called with the `tls_index` of `s`. The back end looks for this by name, and uses it only as
// the callee of a `call` without arguments, whose rule passes the index.
let isLaneWise = false in def tls_resolver : Op<(iPTR iPTR:$s, iPTR:$f), [{ f }]>;

#endif
