// For an IR of your own: which operations it has, and what they mean where they are not LLVM's.

#ifndef PATSEL_IR
#define PATSEL_IR

include "std.pat"

// The IR has these built-in operations, and those that the file declares. A library rule that needs another is
// left out. One that uses a meaning of the file's own is checked again, and is left out if it is wrong there.
class IR<list<Op> operations> {
  list<Op> Operations = operations;
  list<ValueType> Types = [];  // of its scalars and lanes; if empty, any
  bit hasPoison = true;        // if not, it has no flags either, and each result is a number
  list<string> Without = [];   // library rules and groups to leave out besides
}

// For an Op: it is this IR's `operation`, in every rule, and the IR calls it by that operation's constant.
//   def wrapping_shl : BinaryOp<[{ a << b % width(a) }]>, InPlaceOf<shl>;
class InPlaceOf<Op operation> {
  Op Replaces = operation;
}

// For an Op or an Instruction: where `test` holds it stops the program, and gives, stores and jumps to nothing.
// A rule may neither lose a trap nor add one. Traps are not told apart.
//   def checked_udiv : BinaryOp<[{ a / b }]>, InPlaceOf<udiv>, Traps<[{ b == 0 }]>;
class Traps<code test> {
  code TrapsWhen = test;
}

#endif
