// Instructions that ask something of their place in the code.

#ifndef PATSEL_PLACEMENT
#define PATSEL_PLACEMENT

include "encoding.pat"

// For an Instruction, as a second class: it starts at a multiple of `bytes`, after as many `padding` as that takes.
// Its text must tell the assembler so, and its Size counts the padding.
class StartsAligned<int bytes, Instruction padding> {
  int StartAlignment = bytes;
  Instruction Padding = padding;
}

// The address of an entry of a switch's table, where `Tuning::inline_jump_tables` is set. A rule may take it together
// with its `load` and its `br_indirect`.
let isLaneWise = false in
def table_entry : Op<(iPTR iPTR:$table, iPTR:$index), [{ table + index * (width(table) / 8) }]>;

// For a branch, as a second class: its one `symbol` is a switch's table, which is neither printed nor encoded but lies
// right after it. Its meaning reads addresses there. The file has, in `size` bytes each, the unsigned distances from
// the table to the blocks, in units of `scale` bytes. The engine reaches any other block through a jump.
class FollowedByTable<int size, int scale> {
  int EntrySize = size;
  int EntryScale = scale;
}

#endif
