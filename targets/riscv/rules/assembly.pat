// Instructions that only inline assembly uses. No rule emits them, so they state no meaning, and no outputs.

class Written<string asm, code encoding, dag operands = (ins)> : Instruction<(outs), operands, asm>, Encoded<encoding> {
  let hasSideEffects = true;
  let isAlias = true;
}

def AsmNop : Written<"nop", [{ 0x0001 where HasC; 0x00000013 }]>;
def AsmEcall : Written<"ecall", [{ 0x00000073 }]>;
def AsmWfi : Written<"wfi", [{ 0x10500073 }]>;
def AsmFenceI : Written<"fence.i", [{ 0x0000100f }]>;
def AsmFenceTso : Written<"fence.tso", [{ 0x8330000f }]>;
def AsmAuipc : Written<"auipc $rd, $imm", [{ imm rd AUIPC }], (ins GPR:$rd, uimm20:$imm)>;

def access_set : UImm<4> {
  let Names = ["0", "w", "r", "rw", "o", "ow", "or", "orw", "i", "iw", "ir", "irw", "io", "iow", "ior", "iorw"];
}
def AsmFence : Written<"fence $before, $after", [{ 0000 before after 0x0000f }], (ins access_set:$before, access_set:$after)>;

def csr_operation : UImm<2> {
  let Valid = [{ imm != 0 }];
  let Names = ["", "w", "s", "c"];
}
defvar CsrAccess = (ins csr_operation:$op, GPR:$rd, UImm<12>:$csr);
def AsmCsr : Written<"csrr$op $rd, $csr, $rs1", [{ csr rs1 0 op rd 1110011 }], !con(CsrAccess, (ins GPR:$rs1))>;
def AsmCsrImmediate : Written<"csrr${op}i $rd, $csr, $imm", [{ csr imm 1 op rd 1110011 }], !con(CsrAccess, (ins uimm5:$imm))>;

def memory_order : UImm<2> { let Names = ["", ".rl", ".aq", ".aqrl"]; }
def atomic_size : UImm<1> {
  let Valid = [{ imm == 0 || XLEN == 64 }];
  let Names = ["w", "d"];
}
def atomic_update : UImm<3> { let Names = ["add", "xor", "or", "and", "min", "max", "minu", "maxu"]; }
defvar AtomicAccess = (ins atomic_size:$size, memory_order:$order, GPR:$rd, GPR:$rs1);
class WrittenUpdate<string mnemonic, code funct5, dag more = (ins)>
    : Written<mnemonic # ".$size$order $rd, $rs2, ($rs1)", funct5 # [{ order rs2 rs1 01 size rd AMO }],
              !con(AtomicAccess, (ins GPR:$rs2), more)>;
let Predicates = [HasZalrsc] in {
  def AsmLr : Written<"lr.$size$order $rd, ($rs1)", [{ 00010 order 00000 rs1 01 size rd AMO }], AtomicAccess>;
  def AsmSc : WrittenUpdate<"sc", "00011">;
}
let Predicates = [HasZaamo] in {
  def AsmSwap : WrittenUpdate<"amoswap", "00001">;
  def AsmUpdate : WrittenUpdate<"amo${op}", "op 00", (ins atomic_update:$op)>;
}
