// Addition and logic, whose second operand may be shifted or extended on its way in.

defvar LSL = 0;
defvar LSR = 1;
defvar ASR = 2;
defvar ROR = 3;
let Names = ["lsl", "lsr", "asr", "ror"] in {
  def any_shift : UImm<2>;
  def plain_shift : UImm<2> { let Valid = [{ imm != ROR }]; }
}
def shifted : Fn<(ops $x, $how, $n), [{
  wrap(if how == LSL { x << n } else if how == LSR { x >> n } else if how == ASR { signed(x) >> n }
       else { rotated_right(x, n, width(x)) }, width(x))
}]>;

class ShiftedOperand<DataSize size, bit rotates> : ComplexPattern<!listconcat([
  Form<(shl $x, size.Amount:$n), (ops $x, LSL, $n)>,
  Form<(lshr size.Type:$x, size.Amount:$n), (ops $x, LSR, $n)>,
  Form<(ashr size.Type:$x, size.Amount:$n), (ops $x, ASR, $n)>,
], !if(rotates, [Form<(fshl size.Type:$x, $x, size.Amount:$n), (ops $x, ROR, [{ -n & width(x) - 1 }])>], []<Form>))>;

// `op` is the 7 bits after `sf`, and `inverts` is the one after the shift.
multiclass WithRegister<DataSize size, string mnemonic, bits<7> op, bit inverts, code semantics, PatFrag does> {
  defvar is_logic = !eq(op{4-0}, 0b01010);
  defvar Shift = !if(is_logic, any_shift, plain_shift);
  defvar Shifted = ShiftedOperand<size, is_logic>;
  def rr : Binary<size, mnemonic, semantics, [{ sf op 00 inverts rm 000000 rn rd }]> {
    code op2 = [{ rm }];
    let isAlias = true;
  }
  def rs : Sized<size, (ins size.Reg:$rn, size.Reg:$rm, Shift:$how, size.Amount:$n), mnemonic # " $rd, $rn, $rm, $how #$n",
                 semantics, [{ sf op how inverts rm Padding n rn rd }]> {
    code op2 = [{ shifted(rm, how, n) }];
    string Padding = !if(size.sf, "", "0");
  }
  let Types = size.Types in {
    def : Pat<(does $a, $b), (!cast<Instruction>(NAME # "rr") $a, $b)>;
    def : Pat<(does $a, (Shifted $x, $how, $n)), (!cast<Instruction>(NAME # "rs") $a, $x, $how, $n)>;
  }
}
class Does<dag operation> : PatFrag<(ops $a, $b), operation>;

//===----------------------------------------------------------------------===//
// Addition
//===----------------------------------------------------------------------===//

// Twelve bits, which may be shifted by twelve.
def is_addend : Fn<(ops $v), [{ v >= 0 && (v < 1 << 12 || v < 1 << 24 && wrap(v, 12) == 0) }]>;
def addend : UImm<24> { let Valid = [{ is_addend(imm) }]; }
def negated_addend : ImmLeaf<[{ signed(imm) < 0 && is_addend(-signed(imm)) && !is_addend(imm) }]>;

// The low byte, half word or word of a register, without or with its sign.
def extension : UImm<3> {
  let Valid = [{ imm % 4 != 3 }];
  let Names = ["uxtb", "uxth", "uxtw", "", "sxtb", "sxth", "sxtw"];
}
def short_distance : UImm<3> { let Valid = [{ imm <= 4 }]; }
def extended_as : Fn<(ops $x, $how), [{
  let sign = 1 << (8 << min(how % 4, 2)) - 1;
  if how < 4 { x & 2 * sign - 1 } else { (x & 2 * sign - 1 ^ sign) - sign }
}]>;
def Extended : ComplexPattern<[
  Form<(zext $x), (ops $x, [{ log2(width(x)) - 3 }]), [{ width(x) >= 8 }]>,
  Form<(sext $x), (ops $x, [{ log2(width(x)) + 1 }]), [{ width(x) >= 8 }]>,
  Form<(and $x, imm:$mask), (ops $x, [{ int(mask > 0xff) + int(mask > 0xffff) }]),
       [{ mask == 0xff || mask == 0xffff || mask == 0xffffffff }]>,
]>;

multiclass Addition<DataSize size, string mnemonic, bit subtracts, code semantics, Op op> {
  defm "" : WithRegister<size, mnemonic, !if(subtracts, 0b1001011, 0b0001011), 0, semantics, Does<(op $a, $b)>>;
  def ri : Sized<size, (ins size.RegOrSP:$rn, addend:$imm), mnemonic # " $rd, $rn, #$imm", semantics, [{
    sf subtracts 0100010 0 imm[11:0] rn rd @R_ADD_ABS_LO12_NC;
    sf subtracts 0100010 1 imm[23:12] rn rd
  }], size.RegOrSP> {
    code op2 = [{ imm }];
    let BaseOffset = !if(!and(size.sf, !not(subtracts)), (ops $rn, $imm), ?);
  }
  def rx : Sized<size, (ins size.RegOrSP:$rn, GPR32:$rm, extension:$how, short_distance:$n),
                 mnemonic # " $rd, $rn, $rm, $how #$n", semantics, [{ sf subtracts 001011001 rm how n rn rd }], size.RegOrSP> {
    code op2 = [{ extended_as(rm, how) << n }];
  }
  defvar Extending = !cast<Instruction>(NAME # "rx");
  def : Pat<(op size.Type:$a, (Extended $x, $how)), (Extending $a, $x, $how, 0)>;
  def : Pat<(op size.Type:$a, (shl (Extended $x, $how), short_distance:$n)), (Extending $a, $x, $how, $n)>;
}

foreach size = [W, X] in {
  defm ADD#size : Addition<size, "add", 0, [{ rn + op2 }], add>;
  defm SUB#size : Addition<size, "sub", 1, [{ rn - op2 }], sub>;
  defvar AddConstant = At<"ADD", size, "ri">.I;
  defvar SubConstant = At<"SUB", size, "ri">.I;
  let Types = size.Types in {
    def : Pat<(add $a, addend:$c), (AddConstant $a, $c)>;
    def : Pat<(add $a, negated_addend:$c), (SubConstant $a, [{ -signed(c) }])>;
  }
}
def : Pat<(value frame_slot:$slot), (ADDXri $slot, 0)>;

//===----------------------------------------------------------------------===//
// Logic
//===----------------------------------------------------------------------===//

multiclass Logic<DataSize size, string mnemonic, bits<2> opc, code semantics, Op op> {
  defm "" : WithRegister<size, mnemonic, {opc{1}, opc{0}, 0, 1, 0, 1, 0}, 0, semantics, Does<(op $a, $b)>>;
  def ri : Sized<size, (ins size.Reg:$rn, size.Mask:$imm), mnemonic # " $rd, $rn, #$imm", semantics,
                 [{ sf opc 100100 Padding imm rn rd }], size.RegOrSP> {
    code op2 = [{ imm }];
    string Padding = !if(size.sf, "", "0");
  }
  defvar WithMask = !cast<Instruction>(NAME # "ri");
  def : Pat<(op size.Type:$a, size.Mask:$c), (WithMask $a, $c)>;
  if !not(size.sf) then {
    let Types = [i8, i16] in def : Pat<(op $a, bit_mask32:$c), (WithMask $a, $c)>;
    let Types = [i8, i16], When = [{ signed(c) < -1 && is_bit_mask(wrap(signed(c), 32), 32) }] in
    def : Pat<(op $a, imm:$c), (WithMask $a, [{ wrap(signed(c), 32) }])>;
    def : Pat<(op i1:$a, $b), (!cast<Instruction>(NAME # "rr") $a, $b)>;
  }
}

foreach size = [W, X] in {
  defm AND#size : Logic<size, "and", 0b00, [{ rn & op2 }], and>;
  defm ORR#size : Logic<size, "orr", 0b01, [{ rn | op2 }], or>;
  defm EOR#size : Logic<size, "eor", 0b10, [{ rn ^ op2 }], xor>;
  defm BIC#size : WithRegister<size, "bic", 0b0001010, 1, [{ rn & !op2 }], Does<(and $a, (not $b))>>;
  defm ORN#size : WithRegister<size, "orn", 0b0101010, 1, [{ rn | !op2 }], Does<(or $a, (not $b))>>;
  defm EON#size : WithRegister<size, "eon", 0b1001010, 1, [{ rn ^ !op2 }], Does<(not (one_use (xor $a, $b)))>>;

  let isAlias = true in {
    def MOV#size : Unary<size, "mov", [{ rn }], [{ sf 0101010 000 rn 000000 11111 rd }]>;
    def MVN#size : Unary<size, "mvn", [{ !rn }], [{ sf 0101010 001 rn 000000 11111 rd }]>;
  }
  defvar Shifted = ShiftedOperand<size, true>;
  let Types = size.Types in {
    def : Pat<(not $a), (At<"MVN", size>.I $a)>;
    def : Pat<(not (Shifted $x, $how, $n)), (!cast<Instruction>("ORN" # size # "rs") XZR, $x, $how, $n)>;
  }
}
def : Pat<(not i1:$a), (EORWri $a, 1)>;
def : Pat<(and i1:$a, (not $b)), (BICWrr $a, $b)>;

def : Copy<GPR, GPR, (MOVX $source)>;
def : Copy<GPRsp, GPRsp, (ADDXri $source, 0)>;
def : Pat<(freeze GPR:$a), (value $a)>;

// A mask also clears the unknown bits above a narrow value.
def : Pat<(zext (and $a, bit_mask32:$c)), (ANDWri $a, $c)> { let Types = [i8, i16, i32, i64]; }
