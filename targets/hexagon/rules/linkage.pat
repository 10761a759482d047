// The variables of threads, and position-independent code.

def ReadThreadPointer : Word<IType<[0b1000]>, (ins), "ugp", [{ 0 }]>,
    Encoded<[{ 0110 1010 000 01010 11 0 00000 000 Rd }]>;
def tprel : Relocation<"#$symbol@TPREL", [{ symbol }]>;
let Of = tprel in {
  def R_HEX_TPREL_32_6_X : UpperBits<83, "tls">;
  def R_HEX_TPREL_16_X : LowerBits<84, "tls">;
}
def R_HEX_IE_32_6_X : UpperBits<78, "tls">;
def R_HEX_IE_16_X : LowerBits<79, "tls">;
def LoadThreadOffset : Word<Solo, (ins symbol:$s), "memw(##$s@IE)", [{ s }]>,
    Encoded<[{ 0000 s[31:20] 01 s[19:6] @R_HEX_IE_32_6_X, 0100 1001 100 00000 11 000 s[5:0] Rd @R_HEX_IE_16_X where unsigned(s) }]> {
  let Size = 8;
  let isAlias = true;
}

def : Pat<(thread_pointer), (ReadThreadPointer)>;
def : Pat<(tls_offset symbol:$s), (A2_tfrsi (tprel $s))>;
let Predicates = [IsStatic] in def : Pat<(tls_got_offset symbol:$s), (LoadThreadOffset $s)>;

//===----------------------------------------------------------------------===//
// Position-independent code
//===----------------------------------------------------------------------===//

// The symbol is always extended.
class AskLinker<IType type, dag inputs, string text, code words>
    : Word<type, !con((ins symbol:$s), inputs), text, [{ s }]>, Encoded<words # " where unsigned(s)"> {
  let ExtendedOperand = 1;
  let Size = 8;
  let isAlias = true;
}

// The program counter is the packet's address, and so that of the extender when they are alone.
def R_HEX_B32_PCREL_X : Fixup<16, "symbol", "place", [{ value & 0xffffffc0 }]>;
def R_HEX_6_PCREL_X : Fixup<65, "symbol", "place", [{ value & 63 }]>;
def C4_addipc : AskLinker<IType<[0b1000]>, (ins), "add(pc,##$s@PCREL)", [{
  0000 s[31:20] 01 s[19:6] @R_HEX_B32_PCREL_X, 0110 1010 010 01001 11 0 s[5:0] 00 Rd @R_HEX_6_PCREL_X + 4
}]>;
let Predicates = [IsPIC] in def : Pat<(value symbol:$s), (C4_addipc $s)>;

def R_HEX_GOT_32_6_X : UpperBits<69, "got">;
def R_HEX_GOT_11_X : LowerBits<71, "got">;
def R_HEX_IE_GOT_32_6_X : UpperBits<80, "tls">;
def R_HEX_IE_GOT_11_X : LowerBits<82, "tls">;
def R_HEX_GD_GOT_32_6_X : UpperBits<75, "tls">;
def R_HEX_GD_GOT_16_X : LowerBits<76, "tls">;

// `Rs` holds the address of the global offset table.
multiclass InOffsetTable<Op op, IType type, string text, string kind, string lower, code word> {
  def "" : AskLinker<type, R, text,
                     Extender<"s">.Word # " @R_HEX_" # kind # "_32_6_X, " # word # " @R_HEX_" # kind # "_" # lower # "_X">;
  let Predicates = [IsPIC] in def : Pat<(op symbol:$s, $table), (!cast<Instruction>(NAME) $s, $table)>;
}
defvar LoadsEntry = [{ 1001 0001 100 Rs 11 000 s[5:0] Rd }];
defm LoadGOT : InOffsetTable<got_entry_in_table, LD, "memw($Rs+##$s@GOT)", "GOT", "11", LoadsEntry>;
defm LoadTLSGOT : InOffsetTable<tls_got_offset_in_table, LD, "memw($Rs+##$s@IEGOT)", "IE_GOT", "11", LoadsEntry>;
defm AddTLSIndex : InOffsetTable<tls_index_in_table, ALU32, "add($Rs,##$s@GDGOT)", "GD_GOT", "16",
                                 [{ 1011 0000 000 Rs 11 000 s[5:0] Rd }]>;
