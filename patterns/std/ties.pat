// For machines whose instructions overwrite one of their inputs.

#ifndef PATSEL_TIES
#define PATSEL_TIES

include "target.pat"

// One other instruction that gives the result of one with a tied input, and ties another input or none. It is taken
// where that saves a copy, and nothing reads the first one's flags.
//   def : Retie<(ADD $a, $b), (ADD $b, $a)>;
class Retie<dag from, dag to> : MachineRule<from, to>;

#endif
