// The condition flags, and the compares that set them.

// Negative, zero, carry and overflow, from the top.
def NZCV : FlagsClass<4>;
// The first two, as logic sets them; it says nothing useful of the others. Setting either class spoils the other.
def NZ : FlagsClass<2>;

def sign_and_zero : Fn<(ops $result), [{ int(bit(result, 31)) << 1 | int(wrap(result, 32) == 0) }]>;
def flags_of_sum : Fn<(ops $a, $b, $carry), [{
  let overflows = !fits_signed(signed(a) + signed(b) + carry, 32);
  sign_and_zero(a + b + carry) << 2 | int(a + b + carry >= 1 << 32) << 1 | int(overflows)
}]>;
// The carry is set where nothing is borrowed.
def flags_of_difference : Fn<(ops $a, $b, $carry), [{ flags_of_sum(a, wrap(!b, 32), carry) }]>;
def carry_of : Fn<(ops $flags), [{ flags >> 1 & 1 }]>;

// Conditions come in pairs, of which the odd one is the opposite of the even one.
defvar ConditionNames = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
defvar EQ = 0;  defvar NE = 1;  defvar HS = 2;  defvar LO = 3;  defvar MI = 4;    defvar PL = 5;   defvar VS = 6;
defvar VC = 7;  defvar HI = 8;  defvar LS = 9;  defvar GE = 10;  defvar LT = 11;  defvar GT = 12;  defvar LE = 13;
let Names = ConditionNames in {
  def condition : UImm<4> { let Valid = [{ imm <= LE }]; }
  def nz_condition : UImm<3> { let Valid = [{ !bit(imm, 1) }]; }
}
def passes : Fn<(ops $cc, $flags), [{
  let top = width(flags) - 1;
  let (n, z, c, v) = (bit(flags, top), bit(flags, top - 1), bit(flags, 1), bit(flags, 0));
  let even = cc & 14;
  let holds = if even == EQ { z } else if even == HS { c } else if even == MI { n } else if even == VS { v }
              else if even == HI { c && !z } else if even == GE { n == v } else { !z && n == v };
  holds != bit(cc, 0)
}]>;

def AluCmp : Alu<"cmp", 0b1010, 0b1101, [{ flags_of_difference(rn, op2, 1) }],
                 [{ 0100001010 rm[2:0] rn[2:0]; 01000101 rn[3] rm rn[2:0] }], [{ 00101 rn[2:0] number(imm)[7:0] }]>;
def AluCmn : Alu<"cmn", 0b1011, 0b1000, [{ flags_of_sum(rn, op2, 0) }], [{ 0100001011 rm[2:0] rn[2:0] }]>;
def AluTst : Alu<"tst", 0b1000, 0b0000, [{ sign_and_zero(rn & op2) }], [{ 0100001000 rm[2:0] rn[2:0] }]>;
class Compare<Alu alu, Operand2 second, FlagsClass sets = NZCV>
    : Flexible<alu, second, "", (outs sets:$flags), (ins GPR:$rn), [{ value }], true, false> {
  let Short = ShortForms<alu, second>.Forms;
  let Clobbers = [!if(!eq(sets, NZ), NZCV, NZ)];
}

let Clobbers = [NZ] in {
  class FloatCompare<string f, dag operands, string second, code other, code compare> : Instruction<
      (outs NZCV:$flags), operands, "vcmp." # f # " $rn, " # second # "\n\tvmrs APSR_nzcv, fpscr", [{
        let (a, b) = (float_rank(rn), float_rank(Other));
        if float_is_nan(rn) || float_is_nan(Other) { 0b0011 } else if a == b { 0b0110 } else if a < b { 0b1000 } else { 0b0010 }
      }]>, Encoded<[{ 1110 1110 1 compare, 0xeef1fa10 }]> {
    code Other = other;
    let Cost = 2;
  }
}
def CMPrr : Compare<AluCmp, PlainRegister>;
def CMPri : Compare<AluCmp, ModifiedImmediate>;
def CMPrs : Compare<AluCmp, ConstantShift>;
def CMNrr : Compare<AluCmn, PlainRegister>;
def CMNri : Compare<AluCmn, ModifiedImmediate>;
def TSTrr : Compare<AluTst, PlainRegister, NZ>;
def TSTri : Compare<AluTst, ModifiedImmediate, NZ>;

// It promises only what any instruction that computes `rn` can say of it.
let Clobbers = [NZCV], isAlias = true in
def CMPZ : Instruction<(outs NZ:$flags), (ins GPR:$rn), "cmp $rn, #0", [{ sign_and_zero(rn) }]>,
    Encodes<[{ 0xe35 rn 0x0000 }], [{ 00101 rn[2:0] 0x00; 0xf1b rn 0x0f00 }]>;

def VS_CMP : FloatCompare<"f32", (ins SPR:$rn, SPR:$rm), "$rm", [{ rm }],
                          [{ rn[0] 11 0100 rn[4:1] 1010 01 rm[0] 0 rm[4:1] }]>;
let Predicates = [UsesDoubles] in
def VD_CMP : FloatCompare<"f64", (ins DPR:$rn, DPR:$rm), "$rm", [{ rm }], [{ 0 11 0100 rn[3:0] 1011 0100 rm[3:0] }]>;
def VS_CMPZ : FloatCompare<"f32", (ins SPR:$rn), "#0", [{ wrap(0, 32) }], [{ rn[0] 11 0101 rn[4:1] 1010 0100 0000 }]>;
let Predicates = [UsesDoubles] in
def VD_CMPZ : FloatCompare<"f64", (ins DPR:$rn), "#0", [{ wrap(0, 64) }], [{ 0 11 0101 rn[3:0] 1011 0100 0000 }]>;
