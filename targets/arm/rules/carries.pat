// i64 addition and subtraction: the low halves set the carry, and the high halves take it.

def AluAdc : Alu<"adc", 0b0101, 0b1010, [{ rn + op2 + carry_of(before) }], InEitherPlace>;
def AluSbc : Alu<"sbc", 0b0110, 0b1011, [{ rn - op2 - 1 + carry_of(before) }], InPlace>;

class SetsCarry<Alu alu, Operand2 second, code flags, dag inputs = (ins GPR:$rn)>
    : Flexible<alu, second, "s", (outs GPR:$rd, NZCV:$flags), inputs, [{ (value, Flags) }], true> {
  code Flags = flags;
  let Short = ShortForms<alu, second>.Forms;
  let Clobbers = [NZ];
}
defvar WithCarry = (ins NZCV:$before, GPR:$rn);

multiclass Carries<Operand2 second> {
  def ADDS#NAME : SetsCarry<AluAdd, second, [{ flags_of_sum(rn, op2, 0) }]>;
  def SUBS#NAME : SetsCarry<AluSub, second, [{ flags_of_difference(rn, op2, 1) }]>;
  def ADC#NAME : Flexible<AluAdc, second, "", (outs GPR:$rd), WithCarry, [{ value }], false>;
  def SBC#NAME : Flexible<AluSbc, second, "", (outs GPR:$rd), WithCarry, [{ value }], false>;
  def ADCS#NAME : SetsCarry<AluAdc, second, [{ flags_of_sum(rn, op2, carry_of(before)) }], WithCarry>;
  def SBCS#NAME : SetsCarry<AluSbc, second, [{ flags_of_difference(rn, op2, carry_of(before)) }], WithCarry>;
}
defm rr : Carries<PlainRegister>;
defm ri : Carries<ModifiedImmediate>;

def : Pat<(i64 (add SplitA, SplitB)), (pair (ADDSrr:$low $a0, $b0), (ADCrr $low, $a1, $b1))>;
def : Pat<(i64 (sub SplitA, SplitB)), (pair (SUBSrr:$low $a0, $b0), (SBCrr $low, $a1, $b1))>;
def : Pat<(add SplitA, (pair i32:$b, 0)), (pair (ADDSrr:$low $a0, $b), (ADCri $low, $a1, 0))>;
def : Pat<(sub SplitA, (pair i32:$b, 0)), (pair (SUBSrr:$low $a0, $b), (SBCri $low, $a1, 0))>;

def : Pat<(i64 (add SplitA, modified:$c)), (pair (ADDSri:$low $a0, $c), (ADCri $low, $a1, 0))>;
let When = [{ signed(c) < 0 && fits_signed(signed(c), 32) && is_modified(negative(c)) }] in
def : Pat<(i64 (add SplitA, imm:$c)), (pair (SUBSri:$low $a0, [{ negative(c) }]), (SBCri $low, $a1, 0))>;
