// A target for a compiler that has its own IR, register allocator and output.

#ifndef PATSEL_SELECTOR
#define PATSEL_SELECTOR

include "target.pat"

// A file has this in place of a Target. The macro then makes an enum of its instructions, and nothing for the
// bundled back end. A Target beside an IR record of ir.pat is taken as one too.
class Selector<string name, TypeSpec pointer> : Target<name, pointer>;

#endif
