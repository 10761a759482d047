// Addresses that come from the global offset table, and the variables of threads.

let DataSize = 4 in
class LiteralWord<int elf, string referent, string origin> : Fixup<elf, referent, origin, [{ signed(value, 32) }]>;
def R_ARM_GOT_PREL : LiteralWord<96, "got", "place">;
def R_ARM_TLS_GD32 : LiteralWord<104, "tls", "place">;
def R_ARM_TLS_IE32 : LiteralWord<107, "tls", "place">;
def R_ARM_TLS_LE32 : LiteralWord<108, "tls", "absolute">;

// The linker fills in a word, which lies in the code and is jumped over. `finish` uses it, at label 0, from where the
// program counter reads as the word's address.
multiclass FromLinker<Op op, string word, string finish, code start, code literal> {
  let Cost = 4, isAlias = true in
  def "" : Instruction<(outs GPR:$rd), (ins symbol:$s),
                       "ldr $rd, 1f\n0:" # finish # "\n\tb 2f\n1:\n\t.long " # word # "\n2:", [{ s }]>,
      Encoded<[{ start, 0xea000000, literal }]>;
  def : Pat<(op symbol:$s), (!cast<Instruction>(NAME) $s)>;
}
defvar LoadsEntry = [{ 0xe59f rd 0x004, 0xe79f rd 0x00 rd }];
defm LoadGOT : FromLinker<got_entry, "$s(GOT_PREL)-((0b+8)-1b)", "\tldr $rd, [pc, $rd]",
                          LoadsEntry, [{ s[31:0] @R_ARM_GOT_PREL }]>;
defm LoadTLSGOT : FromLinker<tls_got_offset, "$s(GOTTPOFF)-((0b+8)-1b)", "\tldr $rd, [pc, $rd]",
                             LoadsEntry, [{ s[31:0] @R_ARM_TLS_IE32 }]>;
defm LoadTLSIndex : FromLinker<tls_index, "$s(TLSGD)-((0b+8)-1b)", "\tadd $rd, pc, $rd",
                               [{ 0xe59f rd 0x004, 0xe08f rd 0x00 rd }], [{ s[31:0] @R_ARM_TLS_GD32 }]>;
defm LoadTLSOffset : FromLinker<tls_offset, "$s(TPOFF)", "", [{ 0xe59f rd 0x000 }], [{ s[31:0] @R_ARM_TLS_LE32 }]>;

// Not every system keeps the thread pointer in this register.
let Predicates = [ReadsThreadRegister] in
def ReadThreadPointer : Instruction<(outs GPR:$rd), (ins), "mrc p15, #0, $rd, c13, c0, #3", [{ 0 }]>,
    Encoded<[{ 0xee1d rd 0xf70 }]>;
def : Pat<(thread_pointer), (ReadThreadPointer)>;
def ReadTP : LibcallFor<thread_pointer, "__aeabi_read_tp", (i32)>;
def : Lower<(thread_pointer), (ReadTP)>;
