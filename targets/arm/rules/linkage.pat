// Addresses that the linker gives in a word: from the global offset table, of local functions, and of threads' variables.

let DataSize = 4 in
class LiteralWord<int elf, string referent, string origin> : Fixup<elf, referent, origin, [{ signed(value, 32) }]>;
def R_ARM_REL32 : LiteralWord<3, "symbol", "place">;
def R_ARM_GOT_PREL : LiteralWord<96, "got", "place">;
def R_ARM_TLS_GD32 : LiteralWord<104, "tls", "place">;
def R_ARM_TLS_IE32 : LiteralWord<107, "tls", "place">;
def R_ARM_TLS_LE32 : LiteralWord<108, "tls", "absolute">;

// The linker fills in a word, which lies in the code and is jumped over. `finish` uses it, at label 0.
class LinkerWord<string start, string finish, string word, code encoding> : Instruction<
    (outs GPR:$rd), (ins symbol:$s), start # " $rd, 1f\n0:" # finish # "\n\tb 2f\n1:\n\t.long " # word # "\n2:", [{ s }]>,
    Encoded<encoding> {
  let Cost = 4;
  let isAlias = true;
}
// What a word holds, where the program counter reads as so many bytes `ahead`.
class LinkerText<string kind, bit is_relative, int ahead> {
  defvar counter = "(0b+" # ahead # ")";
  string Text = !if(!empty(kind), "$s-" # counter, "$s(" # kind # ")" # !if(is_relative, "-(" # counter # "-1b)", ""));
}

multiclass FromLinker<Op op, string kind, Fixup fixup, string a32_finish, code a32, string t32_finish, code t32,
                      int t32_size> {
  defvar is_relative = !eq(fixup.Origin, "place");
  let Predicates = [A32] in
  def "" : LinkerWord<"ldr", a32_finish, LinkerText<kind, is_relative, 8>.Text, [{ a32, 0xea000000, s[31:0] @fixup }]>;
  // A load counts from the last multiple of four.
  let Predicates = [T32], Size = !add(t32_size, 2) in
  def t#NAME : LinkerWord<".p2align 2\n\tldr.w", t32_finish, LinkerText<kind, is_relative, 4>.Text,
                          [{ 0xf8df rd {t32_size - 8}[11:0], t32, s[31:16] }]>,
      StartsAligned<4, NOP>;
  def : Pat<(op symbol:$s), (!cast<Instruction>(NAME) $s)>;
  def : Pat<(op symbol:$s), (!cast<Instruction>("t" # NAME) $s)>;
}
multiclass FromTable<Op op, string kind, Fixup fixup> : FromLinker<
    op, kind, fixup, "\tldr $rd, [pc, $rd]", [{ 0xe59f rd 0x004, 0xe79f rd 0x00 rd }],
    "\tadd $rd, pc\n\tldr.w $rd, [$rd]", [{ T32AddsPC, 0xf8d rd rd 0x000, 0xe001, s[15:0] @fixup + 4 }], 16>;
defm LoadGOT : FromTable<got_entry, "GOT_PREL", R_ARM_GOT_PREL>;
multiclass FromDistance<Op op, string kind, Fixup fixup> : FromLinker<
    op, kind, fixup, "\tadd $rd, pc, $rd", [{ 0xe59f rd 0x004, 0xe08f rd 0x00 rd }],
    "\tadd $rd, pc", [{ T32AddsPC, 0xe001, s[15:0] @fixup }], 12>;
defm LoadTLSGOT : FromTable<tls_got_offset, "GOTTPOFF", R_ARM_TLS_IE32>;
defm LoadTLSIndex : FromDistance<tls_index, "TLSGD", R_ARM_TLS_GD32>;
defm LoadTLSOffset : FromLinker<tls_offset, "TPOFF", R_ARM_TLS_LE32, "", [{ 0xe59f rd 0x000 }],
                                "\tnop", [{ 0xbf00, 0xe001, s[15:0] @R_ARM_TLS_LE32 }], 12>;

// GNU as works out `movw` of the distance to a local function itself, and leaves out Thumb's bit 0. It keeps that in a word.
let isLaneWise = false in def local_function : LinkerOp;
defm LoadFunction : FromDistance<local_function, "", R_ARM_REL32>;

// Not every system keeps the thread pointer in this register.
let Predicates = [ReadsThreadRegister] in
def ReadThreadPointer : Instruction<(outs GPR:$rd), (ins), "mrc p15, #0, $rd, c13, c0, #3", [{ 0 }]>,
    Encoded<[{ 0xee1d rd 0xf70 }]>;
def : Pat<(thread_pointer), (ReadThreadPointer)>;
def ReadTP : LibcallFor<thread_pointer, "__aeabi_read_tp", (i32)>;
def : Lower<(thread_pointer), (ReadTP)>;
