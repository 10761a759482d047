// Data processing: moves, constants, arithmetic, logic and shifts.

class Move<Operand2 second, string mnemonic, bits<4> opcode, code semantics>
    : Flexible<second, (outs GPR:$rd), (ins), mnemonic # " $rd", [{ opcode 0 0000 rd }], semantics>;
def MOVr : Move<PlainRegister, "mov", 0b1101, [{ op2 }]>;
def MOVi : Move<ModifiedImmediate, "mov", 0b1101, [{ op2 }]>;
def MVNr : Move<PlainRegister, "mvn", 0b1111, [{ !op2 }]>;
def MVNi : Move<ModifiedImmediate, "mvn", 0b1111, [{ !op2 }]>;
def MOVW : Instruction<(outs GPR:$rd), (ins uimm16:$imm), "movw $rd, #$imm", [{ imm }]>,
    Encoded<[{ 1110 0011 0000 imm[15:12] rd imm[11:0] }]>;

// Either half of an address. Each holds the whole addend, which must be small.
class HalfOfAddress<int elf, string origin, int shift> : Fixup<elf, "symbol", origin, [{ value & 0xffff << shift }]> {
  let Addend = [{ if fits_signed(value, 16) { wrap(value, 16) << shift } else { 1 << 32 } }];
}
def R_ARM_MOVW_ABS_NC : HalfOfAddress<43, "absolute", 0>;
def R_ARM_MOVT_ABS : HalfOfAddress<44, "absolute", 16>;
def R_ARM_MOVW_PREL_NC : HalfOfAddress<45, "place", 0>;
def R_ARM_MOVT_PREL : HalfOfAddress<46, "place", 16>;

// `movw` and `movt` are one record, so that the allocator can repeat them in place of a reload.
let Cost = 2, isAlias = true in
def MOVWT : Instruction<(outs GPR:$rd), (ins UImm<32>:$imm),
                        "movw $rd, #:lower16:($imm)\n\tmovt $rd, #:upper16:($imm)", [{ imm }]>,
    Encoded<[{ 1110 0011 0000 imm[15:12] rd imm[11:0] @R_ARM_MOVW_ABS_NC,
               1110 0011 0100 imm[31:28] rd imm[27:16] @R_ARM_MOVT_ABS }]>;
let Cost = 3, isAlias = true in
def ADRWT : Instruction<(outs GPR:$rd), (ins symbol:$s),
    "movw $rd, #:lower16:($s-(1f+8))\n\tmovt $rd, #:upper16:($s-(1f+8))\n1:\n\tadd $rd, pc, $rd", [{ s }]>,
    Encoded<[{ 1110 0011 0000 s[15:12] rd s[11:0] @R_ARM_MOVW_PREL_NC - 16,
               1110 0011 0100 s[31:28] rd s[27:16] @R_ARM_MOVT_PREL - 12,
               1110 0000 1000 1111 rd 00000000 rd where unsigned(s) }]>;

def : Copy<GPR, GPR, (MOVr $source)>;
def : Pat<(freeze GPR:$a), (value $a)>;

let Types = [i1, i8] in def : Pat<(value imm:$c), (MOVi $c)>;
def : Pat<(i16 imm:$c), (MOVW $c)>;
def : Pat<(i32 modified:$c), (MOVi $c)>;
def : Pat<(i32 uimm16:$c), (MOVW $c)>;
def : Pat<(i32 inverted_modified:$c), (MVNi [{ inverse(c) }])>;
def : Pat<(i32 imm:$c), (MOVWT $c)>;
let Predicates = [IsStatic] in def : Pat<(value symbol:$s), (MOVWT $s)>;
let Predicates = [IsPIC] in def : Pat<(value symbol:$s), (ADRWT $s)>;

//===----------------------------------------------------------------------===//
// Arithmetic and logic
//===----------------------------------------------------------------------===//

class Operate<Operand2 second, string mnemonic, bits<4> opcode, code semantics>
    : Flexible<second, (outs GPR:$rd), (ins GPR:$rn), mnemonic # " $rd, $rn", [{ opcode 0 rn rd }], semantics>;

// The four forms of an instruction. `does` is what it does, with the second operand last.
multiclass Operation<string mnemonic, bits<4> opcode, code semantics, PatFrag does> {
  def rr : Operate<PlainRegister, mnemonic, opcode, semantics>;
  def ri : Operate<ModifiedImmediate, mnemonic, opcode, semantics> {
    let BaseOffset = !if(!eq(mnemonic, "add"), (ops $rn, $imm), ?);
  }
  def rs : Operate<ConstantShift, mnemonic, opcode, semantics>;
  def rsr : Operate<RegisterShift, mnemonic, opcode, semantics>;

  def : Pat<(does $a, (ShiftedByConstant $x, $how, $n)), (!cast<Instruction>(NAME # "rs") $a, $x, $how, $n)>;
  def : Pat<(does $a, (one_use (ShiftedByRegister $x, $how, $n))), (!cast<Instruction>(NAME # "rsr") $a, $x, $how, $n)>;
}
class Does<dag operation> : PatFrag<(ops $a, $b), operation>;

defm ADD : Operation<"add", 0b0100, [{ rn + op2 }], Does<(add $a, $b)>>;
defm SUB : Operation<"sub", 0b0010, [{ rn - op2 }], Does<(sub $a, $b)>>;
defm RSB : Operation<"rsb", 0b0011, [{ op2 - rn }], Does<(sub $b, $a)>>;
defm AND : Operation<"and", 0b0000, [{ rn & op2 }], Does<(and $a, $b)>>;
defm ORR : Operation<"orr", 0b1100, [{ rn | op2 }], Does<(or $a, $b)>>;
defm EOR : Operation<"eor", 0b0001, [{ rn ^ op2 }], Does<(xor $a, $b)>>;
defm BIC : Operation<"bic", 0b1110, [{ rn & !op2 }], Does<(and $a, (not $b))>>;

multiclass Plainly<Op op, Instruction with_register, Instruction with_immediate> {
  def : Pat<(op $a, $b), (with_register $a, $b)>;
  def : Pat<(op $a, modified:$c), (with_immediate $a, $c)>;
}
defm : Plainly<add, ADDrr, ADDri>;
defm : Plainly<sub, SUBrr, SUBri>;
defm : Plainly<and, ANDrr, ANDri>;
defm : Plainly<or, ORRrr, ORRri>;
defm : Plainly<xor, EORrr, EORri>;

def : Pat<(add $a, negated_modified:$c), (SUBri $a, [{ negative(c) }])>;
def : Pat<(sub modified:$c, $a), (RSBri $a, $c)>;
def : Pat<(and $a, inverted_modified:$c), (BICri $a, [{ inverse(c) }])>;
def : Pat<(and $a, (not $b)), (BICrr $a, $b)>;
def : Pat<(not $a), (MVNr $a)>;
def : Pat<(value frame_slot:$slot), (ADDri $slot, 0)>;

def QADD : Binary<"qadd", [{ clamp_signed(signed(rn) + signed(rm), 32) }]>,
    Encoded<[{ 1110 0001 0000 rm rd 0000 0101 rn }]>;
def QSUB : Binary<"qsub", [{ clamp_signed(signed(rn) - signed(rm), 32) }]>,
    Encoded<[{ 1110 0001 0010 rm rd 0000 0101 rn }]>;
def : Pat<(sadd_sat i32:$a, $b), (QADD $a, $b)>;
def : Pat<(ssub_sat i32:$a, $b), (QSUB $a, $b)>;

//===----------------------------------------------------------------------===//
// Shifts
//===----------------------------------------------------------------------===//

def SHIFTi : Instruction<(outs GPR:$rd), ConstantShift.Operands, "$how $rd, $rm, #$n", ConstantShift.Value>,
    DataProcessing<ConstantShift, [{ 1101 0 0000 rd }]>;
def SHIFTr : Instruction<(outs GPR:$rd), RegisterShift.Operands, "$how $rd, $rm, $rs", RegisterShift.Value>,
    DataProcessing<RegisterShift, [{ 1101 0 0000 rd }]>;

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
