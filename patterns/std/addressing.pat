// Memory operands of several parts.

#ifndef PATSEL_ADDRESSING
#define PATSEL_ADDRESSING

include "target.pat"

// An operand that stands for `parts`, of which the first is a register as wide as a pointer. An instruction has at
// most one, and its meaning sees only the `address` that they make.
//
// `defaults` has a hard-wired register or a number for each part, or `?` for the first. With all but the first at
// their defaults, the address must be the first. The first of `spellings` that leaves out only defaults is printed,
// and the last names every part. `BaseOffset` says where a stack slot can stand, for all its instructions.
class AddressMode<dag parts, dag defaults, code address, list<string> spellings>
    : Pseudo<!dag(outs, [!getdagarg<RegisterClass>(parts, 0)], ["effective_address"]), parts, address> {
  dag Defaults = defaults;
  list<string> Spellings = spellings;
}

// Finds the parts of an address, as in `(Mode $base, $index, 0)`. These rules are tried on each pointer that a Pat
// puts in the place of that mode. Where none matches, the pointer is the first part.
class AddressPat<dag from, dag to> : MachineRule<from, to>;

// For an Instruction with an AddressMode: it is `original`, with one register in memory. The allocator then uses it in
// place of a reload or a spill next to `original`. Operands are matched by name, and the one that this lacks is in
// the slot: an input, an output, or both if they are tied. It is proved of whole registers.
class MemoryFormOf<Instruction original> {
  Instruction Original = original;
}

#endif
