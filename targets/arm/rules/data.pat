// Data processing: moves, constants, arithmetic, logic and shifts.

def AluMov : Alu<"mov", 0b1101, 0b0010, [{ op2 }], [{}], [{ 00100 rd[2:0] number(imm)[7:0] }]>;
def AluMvn : Alu<"mvn", 0b1111, 0b0011, [{ !op2 }], [{ 0100001111 rm[2:0] rd[2:0] }]>;
class Move<Alu alu, Operand2 second> : Flexible<alu, second, "", (outs GPR:$rd), (ins), [{ value }], false, true, false>;
defvar ShortMove = [{ 01000110 rd[3] rm rd[2:0] }];
// It is no shorter, but it is what LLVM's assembler makes.
defvar HalfwordMove = [{ 11110 number(imm)[11] 100100 number(imm)[15:12] 0 number(imm)[10:8] rd number(imm)[7:0] where imm[15:8] != 0 }];

def MOVr : Instruction<(outs GPRsp:$rd), (ins GPRsp:$rm), "mov $rd, $rm", [{ rm }]>, Encodes<[{ 0xe1a0 rd 0x00 rm }], ShortMove>;
def MOVi : Move<AluMov, ModifiedImmediate> { let Short = HalfwordMove; }
def MVNr : Move<AluMvn, PlainRegister>;
def MVNi : Move<AluMvn, ModifiedImmediate>;
def MVNs : Move<AluMvn, ConstantShift>;

// `movw` and `movt`, of the number that is called `n`.
defvar A32Low = [{ 1110 0011 0000 n[15:12] rd n[11:0] }];
defvar A32High = [{ 1110 0011 0100 n[31:28] rd n[27:16] }];
defvar T32Low = [{ 11110 n[11] 100100 n[15:12] 0 n[10:8] rd n[7:0] }];
defvar T32High = [{ 11110 n[27] 101100 n[31:28] 0 n[26:24] rd n[23:16] }];
let isAlias = true in
def MOVW : Instruction<(outs GPR:$rd), (ins uimm16:$n), "movw $rd, #$n", [{ n }]>, Encodes<A32Low, T32Low>;

// Either half of an address. Each holds the whole addend, which must be small.
class HalfOfAddress<int elf, string origin, int shift> : Fixup<elf, "symbol", origin, [{ value & 0xffff << shift }]> {
  let Addend = [{ if fits_signed(value, 16) { wrap(value, 16) << shift } else { 1 << 32 } }];
}
def R_ARM_MOVW_ABS_NC : HalfOfAddress<43, "absolute", 0>;
def R_ARM_MOVT_ABS : HalfOfAddress<44, "absolute", 16>;
def R_ARM_MOVW_PREL_NC : HalfOfAddress<45, "place", 0>;
def R_ARM_MOVT_PREL : HalfOfAddress<46, "place", 16>;
def R_ARM_THM_MOVW_ABS_NC : HalfOfAddress<47, "absolute", 0>;
def R_ARM_THM_MOVT_ABS : HalfOfAddress<48, "absolute", 16>;
def R_ARM_THM_MOVW_PREL_NC : HalfOfAddress<49, "place", 0>;
def R_ARM_THM_MOVT_PREL : HalfOfAddress<50, "place", 16>;

// `movw` and `movt` are one record, so that the allocator can repeat them in place of a reload.
let Cost = 2, isAlias = true in
def MOVWT : Instruction<(outs GPR:$rd), (ins UImm<32>:$n), "movw $rd, #:lower16:($n)\n\tmovt $rd, #:upper16:($n)", [{ n }]>,
    Encodes<[{ A32Low @R_ARM_MOVW_ABS_NC, A32High @R_ARM_MOVT_ABS }],
            [{ T32Low @R_ARM_THM_MOVW_ABS_NC, T32High @R_ARM_THM_MOVT_ABS }]>;

// The program counter reads as so many bytes `ahead`.
class RelativeAddress<Mode mode, int ahead, code encoding> : Instruction<
    (outs GPR:$rd), (ins symbol:$n),
    "movw $rd, #:lower16:($n-(1f+" # ahead # "))\n\tmovt $rd, #:upper16:($n-(1f+" # ahead # "))\n1:\n\tadd $rd, pc, $rd",
    [{ n }]>, Encoded<[{ encoding where unsigned(n) }]> {
  let Predicates = [mode];
  let Cost = 3;
  let isAlias = true;
}
def ADRWT : RelativeAddress<A32, 8, [{ A32Low @R_ARM_MOVW_PREL_NC - 16, A32High @R_ARM_MOVT_PREL - 12, 0xe08f rd 0x00 rd }]>;
defvar T32AddsPC = [{ 01000100 rd[3] 1111 rd[2:0] }];
def tADRWT : RelativeAddress<T32, 4, [{ T32Low @R_ARM_THM_MOVW_PREL_NC - 12, T32High @R_ARM_THM_MOVT_PREL - 8, T32AddsPC }]>;

def : Copy<GPRsp, GPRsp, (MOVr $source)>;
def : Pat<(freeze GPR:$a), (value $a)>;

let Types = [i1, i8] in def : Pat<(value imm:$c), (MOVi $c)>;
let Types = [i16, i32], AddedComplexity = 1 in def : Pat<(value modified:$c), (MOVi $c)>;
def : Pat<(i16 imm:$c), (MOVW $c)>;
def : Pat<(i32 uimm16:$c), (MOVW $c)>;
def : Pat<(i32 inverted_modified:$c), (MVNi [{ inverse(c) }])>;
def : Pat<(i32 imm:$c), (MOVWT $c)>;
let Predicates = [IsStatic] in def : Pat<(value symbol:$s), (MOVWT $s)>;
let Predicates = [IsPIC] in foreach Address = [ADRWT, tADRWT] in def : Pat<(value symbol:$s), (Address $s)>;

//===----------------------------------------------------------------------===//
// Arithmetic and logic
//===----------------------------------------------------------------------===//

class Additive<string mnemonic, bits<4> a32, bits<4> t32, bit subtracts, code semantics> : Alu<
    mnemonic, a32, t32, semantics, [{ 000110 subtracts rm[2:0] rn[2:0] rd[2:0] }],
    [{ 000111 subtracts number(imm)[2:0] rn[2:0] rd[2:0]; 0011 subtracts rd[2:0] number(imm)[7:0] where rn == rd }]>;
defvar InPlace = [{ 010000 A32Opcode rm[2:0] rd[2:0] where rn == rd }];
defvar InEitherPlace = [{ InPlace; 010000 A32Opcode rn[2:0] rd[2:0] where rm == rd }];

def AluAdd : Additive<"add", 0b0100, 0b1000, false, [{ rn + op2 }]>;
def AluSub : Additive<"sub", 0b0010, 0b1101, true, [{ rn - op2 }]>;
def AluRsb : Alu<"rsb", 0b0011, 0b1110, [{ op2 - rn }], [{}], [{ 0100001001 rn[2:0] rd[2:0] where imm == 0 }]>;
def AluAnd : Alu<"and", 0b0000, 0b0000, [{ rn & op2 }], InEitherPlace>;
def AluOrr : Alu<"orr", 0b1100, 0b0010, [{ rn | op2 }], InEitherPlace>;
def AluEor : Alu<"eor", 0b0001, 0b0100, [{ rn ^ op2 }], InEitherPlace>;
def AluBic : Alu<"bic", 0b1110, 0b0001, [{ rn & !op2 }], InPlace>;
def AluOrn : Alu<"orn", 0b0000, 0b0011, [{ rn | !op2 }]>;

class Operate<Alu alu, Operand2 second, RegisterClass of = GPR>
    : Flexible<alu, second, "", (outs of:$rd), (ins of:$rn), [{ value }], false>;

// The forms of an instruction that shift. `does` is what it does, with the second operand last.
multiclass Shifting<Alu alu, PatFrag does> {
  def rs : Operate<alu, ConstantShift>;
  let Predicates = [A32] in def rsr : Operate<alu, RegisterShift>;

  def : Pat<(does $a, (ShiftedByConstant $x, $how, $n)), (!cast<Instruction>(NAME # "rs") $a, $x, $how, $n)>;
  def : Pat<(does $a, (one_use (ShiftedByRegister $x, $how, $n))), (!cast<Instruction>(NAME # "rsr") $a, $x, $how, $n)>;
}
multiclass Operation<Alu alu, PatFrag does> : Shifting<alu, does> {
  def rr : Operate<alu, PlainRegister>;
  def ri : Operate<alu, ModifiedImmediate>;
}
class Does<dag operation> : PatFrag<(ops $a, $b), operation>;

// These two also reach into the frame, and move the stack pointer.
class WithAddend<Alu alu, bit subtracts> : Operate<alu, ImmediateOf<addend>, GPRsp> {
  code MovesStack = [{ 10110000 subtracts number(imm)[8:2] where rd == SP && rn == SP }];
  let Short = [{ MovesStack }];
  let Long = [{ 11110 number(imm)[11] 10 subtracts 0 subtracts 0 rn 0 number(imm)[10:8] rd number(imm)[7:0] }];
}
defvar ShortSum = [{ 01000100 rd[3] rm rd[2:0] where rn == rd; 01000100 rd[3] rn rd[2:0] where rm == rd }];
def ADDrr : Operate<AluAdd, PlainRegister> { let Short = ShortSum; }
def ADDri : WithAddend<AluAdd, false> {
  let Short = [{ MovesStack; 10101 rd[2:0] number(imm)[9:2] where rn == SP }];
  let BaseOffset = (ops $rn, $imm);
}
def SUBrr : Operate<AluSub, PlainRegister>;
def SUBri : WithAddend<AluSub, true>;

defm ADD : Shifting<AluAdd, Does<(add $a, $b)>>;
defm SUB : Shifting<AluSub, Does<(sub $a, $b)>>;
defm RSB : Operation<AluRsb, Does<(sub $b, $a)>>;
defm AND : Operation<AluAnd, Does<(and $a, $b)>>;
defm ORR : Operation<AluOrr, Does<(or $a, $b)>>;
defm EOR : Operation<AluEor, Does<(xor $a, $b)>>;
defm BIC : Operation<AluBic, Does<(and $a, (not $b))>>;
let Predicates = [T32] in {
  def ORNrr : Operate<AluOrn, PlainRegister>;
  def ORNri : Operate<AluOrn, ModifiedImmediate>;
}

multiclass Plainly<Op op, Instruction with_register, Instruction with_immediate, Immediate range = modified> {
  def : Pat<(op $a, $b), (with_register $a, $b)>;
  def : Pat<(op $a, range:$c), (with_immediate $a, $c)>;
}
defm : Plainly<add, ADDrr, ADDri, addend>;
defm : Plainly<sub, SUBrr, SUBri, addend>;
defm : Plainly<and, ANDrr, ANDri>;
defm : Plainly<or, ORRrr, ORRri>;
defm : Plainly<xor, EORrr, EORri>;

def : Pat<(add $a, negated_addend:$c), (SUBri $a, [{ negative(c) }])>;
def : Pat<(sub modified:$c, $a), (RSBri $a, $c)>;
def : Pat<(and $a, inverted_modified:$c), (BICri $a, [{ inverse(c) }])>;
def : Pat<(and $a, (not $b)), (BICrr $a, $b)>;
def : Pat<(or $a, inverted_modified:$c), (ORNri $a, [{ inverse(c) }])>;
def : Pat<(or $a, (not $b)), (ORNrr $a, $b)>;
def : Pat<(not $a), (MVNr $a)>;
def : Pat<(not (ShiftedByConstant $x, $how, $n)), (MVNs $x, $how, $n)>;
def : Pat<(value frame_slot:$slot), (ADDri $slot, 0)>;

let Predicates = [HasDSP] in {
  def QADD : Binary<"qadd", [{ clamp_signed(signed(rn) + signed(rm), 32) }]>,
      Encodes<[{ 0xe10 rm rd 0x05 rn }], [{ 0xfa8 rm 0xf rd 0x8 rn }]>;
  def QSUB : Binary<"qsub", [{ clamp_signed(signed(rn) - signed(rm), 32) }]>,
      Encodes<[{ 0xe12 rm rd 0x05 rn }], [{ 0xfa8 rm 0xf rd 0xa rn }]>;
}
def : Pat<(sadd_sat i32:$a, $b), (QADD $a, $b)>;
def : Pat<(ssub_sat i32:$a, $b), (QSUB $a, $b)>;

//===----------------------------------------------------------------------===//
// Shifts
//===----------------------------------------------------------------------===//

class ShiftByConstant<bit sets_flags, dag outputs, code semantics>
    : Instruction<outputs, ConstantShift.Operands, "${how}" # !if(sets_flags, "s", "") # " $rd, $rm, #$n", semantics>,
      DataProcessing<AluMov, ConstantShift, sets_flags, true, false> {
  code value = ConstantShift.Value;
}
class ShiftByRegister<bit sets_flags, dag outputs, code semantics>
    : Instruction<outputs, RegisterShift.Operands, "${how}" # !if(sets_flags, "s", "") # " $rd, $rm, $rs", semantics>,
      DataProcessing<AluMov, RegisterShift, sets_flags, true, false> {
  code value = RegisterShift.Value;
  let Long = [{ 11111010 0 how sets_flags rm 1111 rd 0000 rs }];
}
def SHIFTi : ShiftByConstant<false, (outs GPR:$rd), [{ value }]>;
def SHIFTr : ShiftByRegister<false, (outs GPR:$rd), [{ value }]>;

def : Pat<(ShiftedByConstant $x, $how, $n), (SHIFTi $x, $how, $n)>;
def : Pat<(ShiftedByRegister $x, $how, $n), (SHIFTr $x, $how, $n)>;
def : Pat<(fshr i32:$a, $a, $n), (SHIFTr $a, ROR, $n)>;
def : Pat<(fshl i32:$a, $a, $n), (SHIFTr $a, ROR, (RSBri $n, 0))>;

// Nothing from above a narrow value reaches it in a left shift, and only a byte of the amount is read.
foreach Narrow = [i8, i16] in {
  def : Pat<(shl Narrow:$a, $n), (SHIFTr $a, LSL, $n)>;
  def : Pat<(shl Narrow:$a, distance:$n), (SHIFTi $a, LSL, $n)>;
  def : Pat<(Narrow (trunc (i32 (shl (extended Narrow:$a), $n)))), (SHIFTr $a, LSL, $n)>;
}
let Types = [i8, i16] in {
  def : Pat<(shl i32:$a, (zext $n)), (SHIFTr $a, LSL, $n)>;
  def : Pat<(lshr i32:$a, (zext $n)), (SHIFTr $a, LSR, $n)>;
}
