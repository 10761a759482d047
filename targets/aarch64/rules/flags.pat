// The condition flags, the instructions that set them, and those that read them.

// Negative, zero, carry and overflow, from the top.
def NZCV : FlagsClass<4>;

def sign_and_zero : Fn<(ops $v, $size), [{ int(bit(v, size - 1)) << 3 | int(wrap(v, size) == 0) << 2 }]>;
def flags_of_sum : Fn<(ops $a, $b, $carry), [{
  let overflows = !fits_signed(signed(a) + signed(b, width(a)) + carry, width(a));
  sign_and_zero(a + b + carry, width(a)) | int(a + b + carry >= 1 << width(a)) << 1 | int(overflows)
}]>;
// The carry is set where nothing is borrowed.
def flags_of_difference : Fn<(ops $a, $b), [{ flags_of_sum(a, wrap(!b, width(a)), 1) }]>;
def flags_of_floats : Fn<(ops $a, $b), [{
  if float_is_nan(a) || float_is_nan(b) { 0b0011 }
  else if float_rank(a) == float_rank(b) { 0b0110 } else if float_rank(a) < float_rank(b) { 0b1000 } else { 0b0010 }
}]>;

// Conditions come in pairs, of which the odd one is the opposite of the even one.
defvar EQ = 0;  defvar NE = 1;  defvar HS = 2;  defvar LO = 3;  defvar MI = 4;    defvar PL = 5;   defvar VS = 6;
defvar VC = 7;  defvar HI = 8;  defvar LS = 9;  defvar GE = 10;  defvar LT = 11;  defvar GT = 12;  defvar LE = 13;
def condition : UImm<4> {
  let Valid = [{ imm <= LE }];
  let Names = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
}
def passes : Fn<(ops $cc, $flags), [{
  let (n, z, c, v) = (bit(flags, 3), bit(flags, 2), bit(flags, 1), bit(flags, 0));
  let even = cc & 14;
  let holds = if even == EQ { z } else if even == HS { c } else if even == MI { n } else if even == VS { v }
              else if even == HI { c && !z } else if even == GE { n == v } else { !z && n == v };
  holds != bit(cc, 0)
}]>;
// Flags that fail a condition.
def failing : Fn<(ops $cc), [{
  if cc == NE || cc == GT { 0b0100 } else if cc == LO || cc == LS { 0b0010 } else if cc == PL || cc == GE { 0b1000 }
  else if cc == VC { 0b0001 } else { 0 }
}]>;

//===----------------------------------------------------------------------===//
// Compares
//===----------------------------------------------------------------------===//

def uimm4 : UImm<4>;

class Compare<DataSize size, dag inputs, string asm, code semantics, code encoding>
    : Inst<(outs NZCV:$flags), inputs, asm, semantics, encoding> {
  bit sf = size.sf;
  let isAlias = true;
}

// A conditional compare compares only if a condition holds. If not, it sets the flags as it is told.
defvar Conditionally = (ins uimm4:$otherwise, condition:$cc, NZCV:$before);
class ConditionalCompare<DataSize size, string mnemonic, bit subtracts, dag second, bit is_constant, code compared>
    : Inst<(outs NZCV:$flags), !con((ins size.Reg:$rn), second, Conditionally),
           mnemonic # !if(is_constant, " $rn, #$op2", " $rn, $op2") # ", #$otherwise, $cc",
           [{ if passes(cc, before) { compared } else { otherwise } }],
           [{ sf subtracts 111010010 op2 cc is_constant 0 rn 0 otherwise }]> {
  bit sf = size.sf;
}

multiclass Compares<DataSize size, string mnemonic, bit subtracts, code compared> {
  def rr : Compare<size, (ins size.Reg:$rn, size.Reg:$op2), mnemonic # " $rn, $op2", compared,
                   [{ sf subtracts 101011 000 op2 000000 rn 11111 }]>;
  def ri : Compare<size, (ins size.RegOrSP:$rn, addend:$op2), mnemonic # " $rn, #$op2", compared, [{
    sf subtracts 1100010 0 op2[11:0] rn 11111;
    sf subtracts 1100010 1 op2[23:12] rn 11111
  }]>;
  def if_rr : ConditionalCompare<size, "c" # mnemonic, subtracts, (ins size.Reg:$op2), false, compared>;
  def if_ri : ConditionalCompare<size, "c" # mnemonic, subtracts, (ins uimm5:$op2), true, compared>;
}

foreach size = [W, X] in {
  defm CMP#size : Compares<size, "cmp", 1, [{ flags_of_difference(rn, op2) }]>;
  defm CMN#size : Compares<size, "cmn", 0, [{ flags_of_sum(rn, op2, 0) }]>;
  def TST#size#rr : Compare<size, (ins size.Reg:$rn, size.Reg:$rm), "tst $rn, $rm", [{ sign_and_zero(rn & rm, width(rn)) }],
                            [{ sf 1101010 000 rm 000000 rn 11111 }]>;
  def TST#size#ri : Compare<size, (ins size.Reg:$rn, size.Mask:$imm), "tst $rn, #$imm",
                            [{ sign_and_zero(rn & imm, width(rn)) }], [{ sf 11 100100 Padding imm rn 11111 }]> {
    string Padding = !if(size.sf, "", "0");
  }
}

foreach p = [S, D] in {
  def FCMP#p : FloatInst<p, (outs NZCV:$flags), (ins p.Reg:$rn, p.Reg:$rm), "fcmp $rn, $rm", [{ flags_of_floats(rn, rm) }],
                         [{ 00011110 type 1 rm 001000 rn 00000 }]>;
  def FCMP#p#z : FloatInst<p, (outs NZCV:$flags), (ins p.Reg:$rn), "fcmp $rn, #0.0",
                           [{ flags_of_floats(rn, wrap(0, width(rn))) }], [{ 00011110 type 1 00000 001000 rn 01000 }]>;
}

// Rules for conditions are many, so they leave the size of a compare, and the sign of its constant, to these pseudos.
def is_wide : UImm<1>;
def comparand : SImm<25> { let Valid = [{ is_addend(abs(signed(imm))) }]; }
def short_comparand : SImm<6> { let Valid = [{ signed(imm) > -32 }]; }
def flags_at : Fn<(ops $wide, $a, $b), [{
  if wide == 1 { flags_of_difference(a, b) } else { flags_of_difference(wrap(a, 32), b) }
}]>;

multiclass AnyCompare<dag more, Immediate range, code semantics, string form, dag passed> {
  def rr : Pseudo<(outs NZCV:$flags), !con((ins is_wide:$wide, GPR:$a, GPR:$b), more), semantics> { code other = [{ b }]; }
  def ri : Pseudo<(outs NZCV:$flags), !con((ins is_wide:$wide, GPR:$a, range:$b), more), semantics> {
    code other = [{ signed(b) }];
  }
  foreach size = [W, X] in {
    defvar sf = !cast<int>(size.sf);
    defvar OfRegisters = !con((!cast<Instruction>(NAME # "rr") $wide, $a, $b), !setdagop(passed, !cast<Instruction>(NAME # "rr")));
    defvar OfConstant = !setdagop(OfRegisters, !cast<Instruction>(NAME # "ri"));
    let When = [{ wide == sf }] in
    def : Expand<OfRegisters, !setdagop(!con((ops $a, $b), passed), At<"CMP", size, form # "rr">.I)>;
    let When = [{ wide == sf && signed(b) >= 0 }] in
    def : Expand<OfConstant, !setdagop(!con((ops $a, [{ b }]), passed), At<"CMP", size, form # "ri">.I)>;
    let When = [{ wide == sf && signed(b) < 0 }] in
    def : Expand<OfConstant, !setdagop(!con((ops $a, [{ -signed(b) }]), passed), At<"CMN", size, form # "ri">.I)>;
  }
}
defm COMPARE : AnyCompare<(ins), comparand, [{ flags_at(wide, a, other) }], "", (ops)>;
defm COMPARE_IF : AnyCompare<Conditionally, short_comparand,
    [{ if passes(cc, before) { flags_at(wide, a, other) } else { otherwise } }], "if_",
    (ops $otherwise, $cc, $before)>;

//===----------------------------------------------------------------------===//
// Selects
//===----------------------------------------------------------------------===//

// The bits above a narrow value do not matter, so these are of whole registers only.
class Select<string mnemonic, bits<2> op, code otherwise>
    : Inst<(outs GPR64:$rd), (ins GPR64:$rn, GPR64:$rm, condition:$cc, NZCV:$flags), mnemonic # " $rd, $rn, $rm, $cc",
           [{ if passes(cc, flags) { rn } else { otherwise } }], [{ 1 op[1] 011010100 rm cc 0 op[0] rn rd }]>;
def CSEL : Select<"csel", 0b00, [{ rm }]>;
def CSINC : Select<"csinc", 0b01, [{ rm + 1 }]>;
def CSINV : Select<"csinv", 0b10, [{ !rm }]>;
def CSNEG : Select<"csneg", 0b11, [{ -rm }]>;
let isAlias = true in
def CSET : Inst<(outs GPR32:$rd), (ins condition:$cc, NZCV:$flags), "cset $rd, $cc", [{ int(passes(cc, flags)) }],
                [{ 0 0 011010100 11111 {cc ^ 1}[3:0] 01 11111 rd }]>;
def FCSEL : Inst<(outs FPR64:$rd), (ins FPR64:$rn, FPR64:$rm, condition:$cc, NZCV:$flags), "fcsel $rd, $rn, $rm, $cc",
                 [{ if passes(cc, flags) { rn } else { rm } }], [{ 00011110 01 1 rm cc 11 rn rd }]>;

//===----------------------------------------------------------------------===//
// i128: the low halves set the carry, and the high halves take it
//===----------------------------------------------------------------------===//

class SetsCarry<string mnemonic, bit subtracts, code semantics>
    : Inst<(outs GPR64:$rd, NZCV:$flags), (ins GPR64:$rn, GPR64:$rm), mnemonic # " $rd, $rn, $rm", semantics,
           [{ 1 subtracts 101011 000 rm 000000 rn rd }]>;
class TakesCarry<string mnemonic, bit subtracts, code semantics>
    : Inst<(outs GPR64:$rd), (ins NZCV:$flags, GPR64:$rn, GPR64:$rm), mnemonic # " $rd, $rn, $rm", semantics,
           [{ 1 subtracts 011010000 rm 000000 rn rd }]>;
def ADDS : SetsCarry<"adds", 0, [{ (rn + rm, flags_of_sum(rn, rm, 0)) }]>;
def SUBS : SetsCarry<"subs", 1, [{ (rn - rm, flags_of_difference(rn, rm)) }]>;
def ADC : TakesCarry<"adc", 0, [{ rn + rm + bits(flags, 1, 1) }]>;
def SBC : TakesCarry<"sbc", 1, [{ rn + !rm + bits(flags, 1, 1) }]>;

def : Pat<(i128 (add SplitA, SplitB)), (pair (ADDS:$low $a0, $b0), (ADC $low, $a1, $b1))>;
def : Pat<(i128 (sub SplitA, SplitB)), (pair (SUBS:$low $a0, $b0), (SBC $low, $a1, $b1))>;
