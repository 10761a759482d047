// Addresses that come from the global offset table, and the variables of threads.

// No meaning can say where a table's entry is. So the two instructions that read one are said to give the two parts
// of what it holds, which obliges a rule to use both.
multiclass ThroughTable<Op op, string high, string low, string high_fixup, string low_fixup> {
  def ADRP#NAME : Inst<(outs GPR64:$rd), (ins symbol:$s), "adrp $rd, :" # high # ":$s", [{ page_of(s) }],
                       "1 s[13:12] 10000 s[32:14] rd @" # high_fixup> {
    let isAlias = true;
  }
  def LDR#NAME : Inst<(outs GPR64:$rt), (ins GPR64sp:$rn, symbol:$s), "ldr $rt, [$rn, :" # low # ":$s]", [{ rn + wrap(s, 12) }],
                      "1111100101 s[14:3] rn rt @" # low_fixup> {
    let isAlias = true;
    let Cost = 2;
  }
  def : Pat<(op symbol:$s), (!cast<Instruction>("LDR" # NAME) (!cast<Instruction>("ADRP" # NAME) $s), $s)>;
}
defm got : ThroughTable<got_entry, "got", "got_lo12", "R_ADR_GOT_PAGE", "R_LD64_GOT_LO12_NC">;
defm gottprel : ThroughTable<tls_got_offset, "gottprel", "gottprel_lo12", "R_TLSIE_ADR_GOTTPREL_PAGE21",
                             "R_TLSIE_LD64_GOTTPREL_LO12_NC">;

// The linker refuses an offset of more than 32 bits. It also chooses between `movz` and `movn`, so that bit is left clear.
let isAlias = true in {
  def MOVZtprel : Inst<(outs GPR64:$rd), (ins symbol:$s), "movz $rd, #:tprel_g1:$s", [{ s >> 16 << 16 }],
                       [{ 100100101 01 s[15:0] rd @R_TLSLE_MOVW_TPREL_G1 }]>;
  let Constraints = "$rd = $rest" in
  def MOVKtprel : Inst<(outs GPR64:$rd), (ins GPR64:$rest, symbol:$s), "movk $rd, #:tprel_g0_nc:$s",
                       [{ rest >> 16 << 16 | wrap(s, 16) }], [{ 111100101 00 s[15:0] rd @R_TLSLE_MOVW_TPREL_G0_NC }]>;
}
def : Pat<(tls_offset symbol:$s), (MOVKtprel (MOVZtprel $s), $s)>;

// One instruction to the engine, since the linker may rewrite all four. The function that a descriptor names keeps
// all registers but these.
let Size = 16, Cost = 8, Defs = [X1, X30], Clobbers = [NZCV], isAlias = true in
def CallDescriptor : Inst<(outs FixedRegister<GPR64, X0>:$offset), (ins symbol:$s),
    "adrp x0, :tlsdesc:$s\n\tldr x1, [x0, :tlsdesc_lo12:$s]\n\tadd x0, x0, :tlsdesc_lo12:$s\n\t.tlsdesccall $s\n\tblr x1", [{ s }], [{
  1 s[13:12] 10000 s[32:14] 00000 @R_TLSDESC_ADR_PAGE21, 1111100101 s[14:3] 00000 00001 @R_TLSDESC_LD64_LO12,
  1001000100 s[11:0] 00000 00000 @R_TLSDESC_ADD_LO12, 0xd63f0020 @R_TLSDESC_CALL
}]>;
def : Pat<(tls_descriptor_offset symbol:$s), (CallDescriptor $s)>;

def ReadThreadPointer : Inst<(outs GPR64:$rd), (ins), "mrs $rd, tpidr_el0", [{ 0 }], [{ 0xd53bd0 010 rd }]>;
def : Pat<(thread_pointer), (ReadThreadPointer)>;

// A return address without its signature. The meaning is for addresses of 48 bits; the system decides how many there are.
// `xpaclri` is written as the hint that it is, which older processors pass over.
let isLaneWise = false in def strip_signature : Op<(i64 i64:$a), [{ wrap(a, 48) }]>;
let isAlias = true in
def XPACLRI : Inst<(outs FixedRegister<GPR64, X30>:$rd), (ins FixedRegister<GPR64, X30>:$rn), "hint #7", [{ wrap(rn, 48) }],
                   [{ 0xd50320ff }]>;
def : Pat<(strip_signature $a), (XPACLRI $a)>;
