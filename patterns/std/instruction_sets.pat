// For a target whose modes encode the same instructions differently, as ARM's A32 and T32 do. In a file that includes
// this, each encoding is read once for each mode, and a `Decoded` field may depend on a ModeValue.

#ifndef PATSEL_INSTRUCTION_SETS
#define PATSEL_INSTRUCTION_SETS

include "encoding.pat"

// In place of `Encoded`: an encoding for each mode. That of a mode which lacks the instruction is not read.
class ModeEncoded<list<Mode> modes, list<code> encodings> : Encoded<[{}]> {
  list<Mode> EncodedIn = modes;
  list<code> Encodings = encodings;
}

// For a Mode, as a second class: a word of 32 bits is stored as two of 16, the high one first.
class HighHalfFirst;

// For an Encoded instruction: in `mode` an operand has no bits, since an instruction before this one holds it.
// The target's late pass adds that one, as it adds Thumb's `it` for a condition.
class SetByPrefix<Mode mode, string operand> {
  Mode PrefixedIn = mode;
  string PrefixOperand = operand;
}

#endif
