// i64 addition and subtraction: the low halves set the carry, and the high halves take it.

let Clobbers = [NZ] in
class SetsCarry<Operand2 second, string mnemonic, bits<4> opcode, code semantics, dag inputs = (ins GPR:$rn)>
    : Flexible<second, (outs GPR:$rd, NZCV:$flags), inputs, mnemonic # " $rd, $rn", [{ opcode 1 rn rd }], semantics>;
class TakesCarry<Operand2 second, string mnemonic, bits<4> opcode, code semantics>
    : Flexible<second, (outs GPR:$rd), (ins NZCV:$before, GPR:$rn), mnemonic # " $rd, $rn", [{ opcode 0 rn rd }],
               semantics>;

multiclass Carries<Operand2 second> {
  def ADDS#NAME : SetsCarry<second, "adds", 0b0100, [{ (rn + op2, flags_of_sum(rn, op2, 0)) }]>;
  def SUBS#NAME : SetsCarry<second, "subs", 0b0010, [{ (rn - op2, flags_of_difference(rn, op2, 1)) }]>;
  def ADC#NAME : TakesCarry<second, "adc", 0b0101, [{ rn + op2 + carry_of(before) }]>;
  def SBC#NAME : TakesCarry<second, "sbc", 0b0110, [{ rn - op2 - 1 + carry_of(before) }]>;
  def SBCS#NAME : SetsCarry<second, "sbcs", 0b0110, [{
    (rn - op2 - 1 + carry_of(before), flags_of_difference(rn, op2, carry_of(before)))
  }], (ins NZCV:$before, GPR:$rn)>;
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
