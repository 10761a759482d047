// Numbers and addresses in registers. Of the rules that take a constant, the cheapest wins.

let isAlias = true in
def LI : Instruction<(outs GPR:$rd), (ins simm12:$imm), "li $rd, $imm", [{ signed(imm) }]>,
         Encoded<[{ imm 00000 000 rd OP_IMM }]>;
def LUI : Instruction<(outs GPR:$rd), (ins uimm20:$imm), "lui $rd, $imm", [{ word(imm << 12) }]>,
          Encoded<[{ imm rd 0110111 @R_RISCV_HI20 }]>;

def simm_xlen : SImm<64> { let Valid = [{ fits_signed(signed(imm), XLEN) }]; }

defvar Upper = (LUI [{ upper20(signed(c)) }]);

def : Pat<(i1 imm:$c), (LI [{ c }])>;
let Types = [XLenVT, i1, i8, i16, i32] in def : Pat<(value 0), (value X0)>;
let Types = [XLenVT, i16, i32] in {
  def : Pat<(value simm12:$c), (LI $c)>;
  def : Pat<(value imm:$c), Upper> { let When = [{ is_word(signed(c)) && lower12(c) == 0 }]; }
}
def : Pat<(i8 imm:$c), (LI $c)>;
let Types = [i16, i32], Predicates = [RV32] in def : Pat<(value imm:$c), (ADDI Upper, [{ lower12(c) }])>;
let Types = [i16, i32] in def : Pat<(value imm:$c), (ADDIW Upper, [{ lower12(c) }])>;
let When = [{ is_word(signed(c)) }] in def : Pat<(i64 imm:$c), (ADDIW Upper, [{ lower12(c) }])>;

// A 64-bit constant is a smaller one shifted, or else is loaded from a section in which the linker merges equal ones.
let When = [{ c != 0 && fits_signed(signed(c) >> trailing_zeros(c), 12) }] in
def : Pat<(i64 imm:$c), (SLLI (LI [{ signed(c) >> trailing_zeros(c) }]), [{ trailing_zeros(c) }])>;
let When = [{ c != 0 && is_power_of_two(c + 1) }] in
def : Pat<(i64 imm:$c), (SRLI (LI -1), [{ leading_zeros(c) }])>;

let Predicates = [RV64], isAlias = true, Cost = 3 in
def LoadLiteral : Instruction<(outs GPR:$rd), (ins simm_xlen:$imm),
    ".pushsection .rodata.cst8,\"aM\",@progbits,8\n\t.p2align 3\n2:\n\t.quad $imm\n\t.popsection\n\tld $rd, 2b", [{ imm }]>,
    Encoded<[{ imm[31:12] rd AUIPC @LiteralHigh, imm[11:0] rd 011 rd LOAD @LiteralLow }]>;
def : Pat<(i64 imm:$c), (LoadLiteral $c)>;

let Predicates = [IsStatic] in def : Pat<(value symbol:$s), (ADDI (LUI (hi20 $s)), (lo12 $s))>;

// An `auipc`, and an addition or a load that supplies the lower part.
class FromPlace<string asm, Fixup high, bit loads> : Instruction<(outs GPR:$rd), (ins symbol:$s), asm, [{ s }]>,
    Encoded<[{ s[31:12] rd AUIPC @high, s[11:0] rd Finish @R_RISCV_PCREL_LO12_I }]> {
  code Finish = !if(loads, [{ {log2(XLEN / 8)}[2:0] rd LOAD }], [{ 000 rd OP_IMM }]);
  let isAlias = true;
}
let Cost = 2 in def LLA : FromPlace<"lla $rd, $s", R_RISCV_PCREL_HI20, false>;
let Predicates = [IsRelative] in def : Pat<(value symbol:$s), (LLA $s)>;

def : Pat<(value frame_slot:$slot), (ADDI $slot, 0)>;
