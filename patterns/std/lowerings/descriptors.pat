// Descriptors of thread-local variables. The back end looks for this by name, and prefers it to `tls_index`.

#ifndef PATSEL_LOWERINGS_DESCRIPTORS
#define PATSEL_LOWERINGS_DESCRIPTORS

include "lowerings/system.pat"

// The offset from the thread pointer of a variable in any library.
let isLaneWise = false in def tls_descriptor_offset : LinkerOp;

#endif
