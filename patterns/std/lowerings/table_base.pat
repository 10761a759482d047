// For a linker that counts the entries of the global offset table from the table's start, not from the code.

#ifndef PATSEL_LOWERINGS_TABLE_BASE
#define PATSEL_LOWERINGS_TABLE_BASE

include "lowerings/system.pat"

// The back end looks for these by name where it finds no rule for the operation without `_in_table`. It gives them the
// symbol `_GLOBAL_OFFSET_TABLE_` as `table`.
let isLaneWise = false in {
  class LinkerTableOp : Op<(iPTR iPTR:$s, iPTR:$table), [{ s }]>;
  def got_entry_in_table : LinkerTableOp;
  def tls_got_offset_in_table : LinkerTableOp;
  def tls_index_in_table : LinkerTableOp;
}

#endif
