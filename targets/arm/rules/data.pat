// Data processing: moves, constants, arithmetic, logic and shifts.

class Move<Operand2 second, string mnemonic, code semantics>
    : Flexible<second, (outs GPR:$rd), (ins), mnemonic # " $rd", semantics>;
def MOVr : Move<PlainRegister, "mov", [{ op2 }]>;
def MOVi : Move<ModifiedImmediate, "mov", [{ op2 }]>;
def MVNr : Move<PlainRegister, "mvn", [{ !op2 }]>;
def MVNi : Move<ModifiedImmediate, "mvn", [{ !op2 }]>;
def MOVW : Instruction<(outs GPR:$rd), (ins uimm16:$imm), "movw $rd, #$imm", [{ imm }]>;

// `movw` and `movt` are one record, so that the allocator can repeat them in place of a reload.
let Size = 8, Cost = 2 in
def MOVWT : Instruction<(outs GPR:$rd), (ins UImm<32>:$imm),
                        "movw $rd, #:lower16:($imm)\n\tmovt $rd, #:upper16:($imm)", [{ imm }]>;
let Size = 12, Cost = 3 in
def ADRWT : Instruction<(outs GPR:$rd), (ins symbol:$s),
    "movw $rd, #:lower16:($s-(1f+8))\n\tmovt $rd, #:upper16:($s-(1f+8))\n1:\n\tadd $rd, pc, $rd", [{ s }]>;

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

class Operate<Operand2 second, string mnemonic, code semantics>
    : Flexible<second, (outs GPR:$rd), (ins GPR:$rn), mnemonic # " $rd, $rn", semantics>;

// The four forms of an instruction. `does` is what it does, with the second operand last.
multiclass Operation<string mnemonic, code semantics, PatFrag does> {
  def rr : Operate<PlainRegister, mnemonic, semantics>;
  def ri : Operate<ModifiedImmediate, mnemonic, semantics> {
    let BaseOffset = !if(!eq(mnemonic, "add"), (ops $rn, $imm), ?);
  }
  def rs : Operate<ConstantShift, mnemonic, semantics>;
  def rsr : Operate<RegisterShift, mnemonic, semantics>;

  def : Pat<(does $a, (ShiftedByConstant $x, $how, $n)), (!cast<Instruction>(NAME # "rs") $a, $x, $how, $n)>;
  def : Pat<(does $a, (one_use (ShiftedByRegister $x, $how, $n))), (!cast<Instruction>(NAME # "rsr") $a, $x, $how, $n)>;
}
class Does<dag operation> : PatFrag<(ops $a, $b), operation>;

defm ADD : Operation<"add", [{ rn + op2 }], Does<(add $a, $b)>>;
defm SUB : Operation<"sub", [{ rn - op2 }], Does<(sub $a, $b)>>;
defm RSB : Operation<"rsb", [{ op2 - rn }], Does<(sub $b, $a)>>;
defm AND : Operation<"and", [{ rn & op2 }], Does<(and $a, $b)>>;
defm ORR : Operation<"orr", [{ rn | op2 }], Does<(or $a, $b)>>;
defm EOR : Operation<"eor", [{ rn ^ op2 }], Does<(xor $a, $b)>>;
defm BIC : Operation<"bic", [{ rn & !op2 }], Does<(and $a, (not $b))>>;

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

def QADD : Binary<"qadd", [{ clamp_signed(signed(rn) + signed(rm), 32) }]>;
def QSUB : Binary<"qsub", [{ clamp_signed(signed(rn) - signed(rm), 32) }]>;
def : Pat<(sadd_sat i32:$a, $b), (QADD $a, $b)>;
def : Pat<(ssub_sat i32:$a, $b), (QSUB $a, $b)>;

//===----------------------------------------------------------------------===//
// Shifts
//===----------------------------------------------------------------------===//

def SHIFTi : Instruction<(outs GPR:$rd), ConstantShift.Operands, "$how $rd, $rm, #$n", ConstantShift.Value>;
def SHIFTr : Instruction<(outs GPR:$rd), RegisterShift.Operands, "$how $rd, $rm, $rs", RegisterShift.Value>;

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
