// Shifts of 64 bits, in an even register and any odd one.

let Predicates = [HasMVE] in {
  def EvenGPR : RegisterClass<GPR.Types, [R0, R2, R12, LR, R4, R6, R8, R10]>;
  def OddGPR : RegisterClass<GPR.Types, [R1, R3, R5, R7, R9, R11]>;
}

// The low byte of a register is a signed amount, by which `v`, of `size` bits, goes left.
def shifted_left_by_byte : Fn<(ops $v, $size, $amount), [{ if amount >= 0 { v << min(amount, size) } else { v >> min(-amount, size) } }]>;

// Each is the word of an `orrs` whose last register is the stack pointer or the program counter.
class LongShift<string mnemonic, dag amount, string text, code semantics, code how_far, code encoding>
    : Instruction<(outs EvenGPR:$low, OddGPR:$high), !con((ins EvenGPR:$r0, OddGPR:$r1), amount),
                  mnemonic # " $low, $high, " # text, [{ (Shifted, Shifted >> 32) }]>,
      Encoded<[{ 0xea5 low[3:1] 0 how_far high[3:1] 1 encoding where low[0] == 0 && high[0] == 1 }]> {
  code whole = [{ wrap(r1 << 32 | r0, 64) }];
  code Shifted = semantics;
  let Constraints = "$low = $r0, $high = $r1";
}
class LongShiftByConstant<string mnemonic, bits<2> how, code semantics>
    : LongShift<mnemonic, (ins distance:$n), "#$n", semantics, [{ 0 n[4:2] }], [{ n[1:0] how 1111 }]>;
// The amount must be in a third register.
let Constraints = "$low = $r0, $high = $r1, @earlyclobber $low, @earlyclobber $high" in
class LongShiftByRegister<string mnemonic, bits<2> how, code semantics>
    : LongShift<mnemonic, (ins GPR:$rm), "$rm", semantics, [{ rm }], [{ 00 how 1101 }]>;

def LSLLi : LongShiftByConstant<"lsll", LSL, [{ whole << n }]>;
def LSRLi : LongShiftByConstant<"lsrl", LSR, [{ whole >> n }]>;
def ASRLi : LongShiftByConstant<"asrl", ASR, [{ signed(whole) >> n }]>;
def LSLLr : LongShiftByRegister<"lsll", LSL, [{ shifted_left_by_byte(whole, 64, signed(rm, 8)) }]>;
def ASRLr : LongShiftByRegister<"asrl", ASR, [{ shifted_left_by_byte(signed(whole), 64, -signed(rm, 8)) }]>;

// A constant amount of 32 or more is better lowered, since only one word moves.
let When = [{ known_zeros(n) | known_ones(n) != ones(n) }] in {
  def : Pat<(i64 (shl SplitA, $n)), (BothOutputs (LSLLr $a0, $a1, (low_half $n)))>;
  def : Pat<(i64 (lshr SplitA, $n)), (BothOutputs (LSLLr $a0, $a1, (RSBri (low_half $n), 0)))>;
  def : Pat<(i64 (ashr SplitA, $n)), (BothOutputs (ASRLr $a0, $a1, (low_half $n)))>;
}

def : Pat<(i64 (shl SplitA, distance:$n)), (BothOutputs (LSLLi $a0, $a1, $n))>;
def : Pat<(i64 (lshr SplitA, distance:$n)), (BothOutputs (LSRLi $a0, $a1, $n))>;
def : Pat<(i64 (ashr SplitA, distance:$n)), (BothOutputs (ASRLi $a0, $a1, $n))>;
