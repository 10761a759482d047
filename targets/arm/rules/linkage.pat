// Addresses that come from the global offset table, and the variables of threads.

// The linker fills in a word, which lies in the code and is jumped over. `finish` uses it, at label 0.
multiclass FromLinker<Op op, string word, string finish> {
  let Size = 16, Cost = 4 in
  def "" : Instruction<(outs GPR:$rd), (ins symbol:$s),
                       "ldr $rd, 1f\n0:" # finish # "\n\tb 2f\n1:\n\t.long " # word # "\n2:", [{ s }]>;
  def : Pat<(op symbol:$s), (!cast<Instruction>(NAME) $s)>;
}
defm LoadGOT : FromLinker<got_entry, "$s(GOT_PREL)-((0b+8)-1b)", "\tldr $rd, [pc, $rd]">;
defm LoadTLSGOT : FromLinker<tls_got_offset, "$s(GOTTPOFF)-((0b+8)-1b)", "\tldr $rd, [pc, $rd]">;
defm LoadTLSIndex : FromLinker<tls_index, "$s(TLSGD)-((0b+8)-1b)", "\tadd $rd, pc, $rd">;
defm LoadTLSOffset : FromLinker<tls_offset, "$s(TPOFF)", "">;

def ReadThreadPointer : Instruction<(outs GPR:$rd), (ins), "mrc p15, #0, $rd, c13, c0, #3", [{ 0 }]>;
def : Pat<(thread_pointer), (ReadThreadPointer)>;
