// Instructions that only inline assembly and branch protection use. No rule emits them, so they state no meaning, and no
// outputs.

class Written<string asm, code encoding, dag operands = (ins)> : Instruction<(outs), operands, asm>, Encoded<encoding> {
  let hasSideEffects = true;
}
class WrittenAt<OperandSize s, string mnemonic, string text, dag operands, code encoding>
    : Integer<s, (outs), operands, mnemonic # s.Suffix # text, [{}], "Prefixes, " # encoding> {
  let hasSideEffects = true;
}

let isAlias = true in {
  def AsmLock : Written<"lock", [{ 0xf0 }]>;
  def AsmRep : Written<"rep", [{ 0xf3 }]>;
  def AsmRepne : Written<"repne", [{ 0xf2 }]>;
  def AsmFs : Written<"fs", [{ 0x64 }]>;
  def AsmGs : Written<"gs", [{ 0x65 }]>;
  def AsmNop : Written<"nop", [{ 0x90 }]>;
}
def AsmCpuid : Written<"cpuid", [{ 0x0f, 0xa2 }]>;
def AsmRdtsc : Written<"rdtsc", [{ 0x0f, 0x31 }]>;
def AsmRdtscp : Written<"rdtscp", [{ 0x0f, 0x01, 0xf9 }]>;
def AsmSyscall : Written<"syscall", [{ 0x0f, 0x05 }]>;
def AsmHlt : Written<"hlt", [{ 0xf4 }]>;
def AsmClc : Written<"clc", [{ 0xf8 }]>;
def AsmStc : Written<"stc", [{ 0xf9 }]>;
def AsmCld : Written<"cld", [{ 0xfc }]>;
def AsmStd : Written<"std", [{ 0xfd }]>;
def AsmPushf : Written<"pushfq", [{ 0x9c }]>;
def AsmPopf : Written<"popfq", [{ 0x9d }]>;
def AsmLeave : Written<"leave", [{ 0xc9 }]>;
def AsmCltq : Written<"cltq", [{ 0x48, 0x98 }]>;
def ENDBR64 : Written<"endbr64", [{ 0xf3, 0x0f, 0x1e, 0xfa }]>;

class OnAddress<string mnemonic, code opcode, string digit, dag more = (ins)>
    : Written<mnemonic # " $addr", opcode # ", modrm(" # digit # ", addr) @R_PC32 @R_32S", !con(more, (ins Mem:$addr))>;
foreach i = 0...3 in def AsmPrefetch#i : OnAddress<"prefetch" # ["nta", "t0", "t1", "t2"][i], "rex(0), 0x0f, 0x18", "" # i>;
def AsmClflush : OnAddress<"clflush", "rex(0), 0x0f, 0xae", "7">;
def AsmLdmxcsr : OnAddress<"ldmxcsr", "rex(0), 0x0f, 0xae", "2">;
def AsmStmxcsr : OnAddress<"stmxcsr", "rex(0), 0x0f, 0xae", "3">;
def AsmFldcw : OnAddress<"fldcw", "rex(0), 0xd9", "5">;
def AsmFnstcw : OnAddress<"fnstcw", "rex(0), 0xd9", "7">;
def AsmCmpxchg16 : OnAddress<"cmpxchg16b", "rex(1), 0x0f, 0xc7", "1">;
def AsmSet : OnAddress<"set$cc", "rex(0), 0x0f, 0x9 cc", "0", (ins condition:$cc)>;

// Its last operand is `to`. The other is `$b`, or else `reg` is a digit of its opcode.
class OnOne<OperandSize s, string mnemonic, Source to, code opcode, string digit>
    : WrittenAt<s, mnemonic, " " # to.Text, to.Operand, opcode # ", " # to.ModRM> {
  code reg = digit;
}
class OnTwo<OperandSize s, string mnemonic, Source to, code opcode>
    : WrittenAt<s, mnemonic, " $b, " # to.Text, !con(to.Operand, (ins s.Part:$b)), opcode # ", " # to.ModRM> {
  code reg = "b";
}

foreach s = AllSizes in {
  defvar Register = InRegister<s.Part, "a">;
  defvar Memory = InMemory<s.Bits>;
  def AsmInc#s.Bits#r : OnOne<s, "inc", Register, "1111111 w", "0">;
  def AsmInc#s.Bits#m : OnOne<s, "inc", Memory, "1111111 w", "0">;
  def AsmDec#s.Bits#r : OnOne<s, "dec", Register, "1111111 w", "1">;
  def AsmDec#s.Bits#m : OnOne<s, "dec", Memory, "1111111 w", "1">;
  def AsmXadd#s.Bits : OnTwo<s, "xadd", Memory, "0x0f, 1100000 w">;
  def AsmCmpxchg#s.Bits#mr : OnTwo<s, "cmpxchg", Memory, "0x0f, 1011000 w">;
  def AsmMovs#s.Bits : WrittenAt<s, "movs", "", (ins), "1010010 w">;
  def AsmStos#s.Bits : WrittenAt<s, "stos", "", (ins), "1010101 w">;
}

foreach s = [Byte, Word] in {
  def AsmMov#s.Bits#rr : OnTwo<s, "mov", InRegister<s.Part, "a">, "1000100 w">;
  def AsmMov#s.Bits#rm : WrittenAt<s, "mov", " $addr, $a", (ins s.Part:$a, Mem:$addr), "1000101 w, modrm(a, addr) @R_PC32 @R_32S">;
  def AsmMov#s.Bits#ri : WrittenAt<s, "mov", " $$$imm, $a", (ins s.Part:$a, s.Imm:$imm),
                                   "plus(" # !if(!eq(s, Byte), "0xb0", "0xb8") # ", a), imm">;
}

foreach s = WideSizes in {
  let isAlias = true in
  def AsmXchg#s.Bits : WrittenAt<s, "xchg", " $b, $a", (ins s.Part:$a, s.Part:$b), [{
    plus(0x90, b) where a == RAX && b != RAX; Prefixes, plus(0x90, a) where b == RAX && a != RAX;
  }] # !if(!eq(s, Quad), "0x90 where a == RAX && b == RAX; ", "") # "Prefixes, 0x87, modrm(a, b)">;
  foreach i = 1...3 in {
    defvar mnemonic = ["bt", "bts", "btr", "btc"][i];
    defvar opcode = "0x0f, " # ["0xa3", "0xab", "0xb3", "0xbb"][i];
    def AsmBit#i#_#s.Bits#rr : OnTwo<s, mnemonic, InRegister<s.Part, "a">, opcode>;
    def AsmBit#i#_#s.Bits#mr : OnTwo<s, mnemonic, InMemory<s.Bits>, opcode>;
  }
  def AsmRdrand#s.Bits : OnOne<s, "rdrand", InRegister<s.Part, "a">, "0x0f, 0xc7", "6">;
}
