// Shifts, fields and bit counts.

// An amount in a register is seven bits and signed: a negative one shifts the other way.
def shift_left : Fn<(ops $v, $n), [{ if n < 0 { v >> -n } else { v << n } }]>;
def rotate_left : Fn<(ops $v, $n), [{ v << n | v >> width(v) - n }]>;

class ShiftKind<string name, bits<2> opcode, dag shifted, code by_constant> {
  string Name = name;
  bits<2> Opcode = opcode;
  dag Shifted = shifted;
  code ByConstant = by_constant;
}
def ASL : ShiftKind<"asl", 0b10, (shl $a, imm:$n), [{ Rs << imm }]>;
def LSR : ShiftKind<"lsr", 0b01, (lshr $a, imm:$n), [{ Rs >> imm }]>;
def ASR : ShiftKind<"asr", 0b00, (ashr $a, imm:$n), [{ signed(Rs) >> imm }]>;
def ROL : ShiftKind<"rol", 0b11, (fshl $a, $a, imm:$n), [{ rotate_left(Rs, imm) }]>;

class Accumulation<string name, bits<3> opcode, Op op, string sign, code semantics> {
  string Name = name;
  bits<3> Opcode = opcode;
  Op Operation = op;
  string Sign = sign;
  code Semantics = semantics;
}
defvar Accumulations = [
  Accumulation<"acc", 0b001, add, "+", [{ Rx + Shifted }]>, Accumulation<"nac", 0b000, sub, "-", [{ Rx - Shifted }]>,
  Accumulation<"or", 0b011, or, "|", [{ Rx | Shifted }]>, Accumulation<"xacc", 0b100, xor, "^", [{ Rx ^ Shifted }]>,
];

class ShiftWord<RegisterClass regs, bits<2> kind, bit accumulates = false, bits<3> how = 0> : Encoded<!if(!eq(regs, IntRegs),
    [{ 1000 11 accumulates 0 how[2:1] 0 Rs 11 0 imm how[0] kind Rd }],
    [{ 1000 00 accumulates 0 how[2:1] 0 Rs 11 imm how[0] kind Rd }])>;

// A shift by a constant, alone and joined to a register.
multiclass ShiftByConstant<ShiftKind kind, ValueType ty, RegisterClass regs, Immediate amount> {
  defvar inputs = (ins regs:$Rs, amount:$imm);
  defvar text = kind.Name # "($Rs,#$imm)";
  def "" : HInst<XTYPE, (outs regs:$Rd), inputs, "$Rd = " # text, kind.ByConstant>, ShiftWord<regs, kind.Opcode>;
  def : Pat<(ty kind.Shifted), (!cast<Instruction>(NAME) $a, [{ n % width(a) }])>;

  foreach how = Accumulations in
  if !not(!and(!eq(kind, ASR), !eq(how.Operation, xor))) then {
    def _#how.Name : Accumulate<regs, how.Sign, inputs, text, how.Semantics>,
        ShiftWord<regs, kind.Opcode, true, how.Opcode> { code Shifted = kind.ByConstant; }
    def : Pat<(how.Operation ty:$x, (one_use kind.Shifted)),
              (!cast<Instruction>(NAME # "_" # how.Name) $x, $a, [{ n % width(a) }])>;
  }
}
foreach kind = [ASL, LSR, ASR, ROL] in {
  defm S2_#kind.Name#_i_r : ShiftByConstant<kind, i32, IntRegs, u5>;
  defm S2_#kind.Name#_i_p : ShiftByConstant<kind, i64, DoubleRegs, u6>;
}
def : Pat<(fshr i32:$a, $a, imm:$n), (S2_rol_i_r $a, [{ -n & 31 }])>;
def : Pat<(fshr i64:$a, $a, imm:$n), (S2_rol_i_p $a, [{ -n & 63 }])>;

multiclass ShiftByRegister<Op op, string name, bits<2> opcode, code semantics> {
  def _r : Word<XTYPE, RR, name # "($Rs,$Rt)", semantics>, Encoded<[{ 1100 0110 010 Rs 11 0 Rt opcode 0 Rd }]>;
  def _p : Double<XTYPE, (ins DoubleRegs:$Rs, IntRegs:$Rt), name # "($Rs,$Rt)", semantics>,
      Encoded<[{ 1100 0011 100 Rs 11 0 Rt opcode 0 Rd }]>;
  def : Pat<(op i32:$a, $n), (!cast<Instruction>(NAME # "_r") $a, $n)>;
  def : Pat<(op i64:$a, $n), (!cast<Instruction>(NAME # "_p") $a, (Lo $n))>;
}
defm S2_lsl_r : ShiftByRegister<shl, "lsl", 0b11, [{ shift_left(Rs, signed(Rt, 7)) }]>;
defm S2_lsr_r : ShiftByRegister<lshr, "lsr", 0b01, [{ shift_left(Rs, -signed(Rt, 7)) }]>;
defm S2_asr_r : ShiftByRegister<ashr, "asr", 0b00, [{ shift_left(signed(Rs), -signed(Rt, 7)) }]>;

// Nothing from above a narrow value reaches it in a left shift.
let Types = [i8, i16] in {
  def : Pat<(shl $a, $n), (S2_lsl_r_r $a, $n)>;
  def : Pat<(shl $a, u5:$n), (S2_asl_i_r $a, $n)>;
}

// A funnel shift is a shift of a pair.
def : Pat<(fshl i32:$a, $b, $n), (Hi (S2_lsl_r_p (pair $b, $a), (A2_andir $n, 31)))>;
def : Pat<(fshr i32:$a, $b, $n), (Lo (S2_lsr_r_p (pair $b, $a), (A2_andir $n, 31)))>;
def : Pat<(fshl i32:$a, $b, imm:$n), (Hi (S2_asl_i_p (pair $b, $a), [{ n % 32 }]))>;
def : Pat<(fshr i32:$a, $b, imm:$n), (Lo (S2_lsr_i_p (pair $b, $a), [{ n % 32 }]))>;

def S2_addasl_rrri : Word<XTYPE, (ins IntRegs:$Rt, IntRegs:$Rs, u3:$imm), "addasl($Rt,$Rs,#$imm)", [{ Rt + (Rs << imm) }]>,
    Encoded<[{ 1100 0100 000 Rs 11 0 Rt imm Rd }]>;
let AddedComplexity = 1 in def : Pat<(add i32:$a, (shl $b, u3:$n)), (S2_addasl_rrri $a, $b, $n)>;

//===----------------------------------------------------------------------===//
// Fields
//===----------------------------------------------------------------------===//

defvar FieldOperands = (ins IntRegs:$Rs, u5:$size, u5:$offset);
def S2_extractu : Word<XTYPE, FieldOperands, "extractu($Rs,#$size,#$offset)", [{ wrap(Rs >> offset, size) }]>,
    Encoded<[{ 1000 1101 0 offset[4:3] Rs 11 0 size offset[2:0] Rd }]>;
def S4_extract : Word<XTYPE, FieldOperands, "extract($Rs,#$size,#$offset)",
                      [{ if size == 0 { 0 } else { signed(Rs >> offset, size) } }]>,
    Encoded<[{ 1000 1101 1 offset[4:3] Rs 11 0 size offset[2:0] Rd }]>;

def low_mask : ImmLeaf<[{ is_power_of_two(imm + 1) && imm < 1 << 31 }]>;
def : Pat<(and (lshr i32:$a, u5:$n), low_mask:$mask), (S2_extractu $a, [{ popcount(mask) }], $n)>;
let Types = [i8, i16], When = [{ n < width(a) }] in {
  def : Pat<(lshr $a, imm:$n), (S2_extractu $a, [{ width(a) - n }], $n)>;
  def : Pat<(ashr $a, imm:$n), (S4_extract $a, [{ width(a) - n }], $n)>;
  def : Pat<(i32 (zext (lshr $a, imm:$n))), (S2_extractu $a, [{ width(a) - n }], $n)>;
}
let Types = [i8, i16], When = [{ n < width(result) && low + width(result) <= 32 }] in
def : Pat<(lshr (trunc (lshr i32:$a, imm:$low)), imm:$n), (S2_extractu $a, [{ width(result) - n }], [{ low + n }])>;

//===----------------------------------------------------------------------===//
// Counts and reversals
//===----------------------------------------------------------------------===//

def S2_cl0 : Word<XTYPE, R, "cl0($Rs)", [{ leading_zeros(Rs) }]>, Encoded<[{ 1000 1100 000 Rs 11 0 00000 101 Rd }]>;
def S2_ct0 : Word<XTYPE, R, "ct0($Rs)", [{ trailing_zeros(Rs) }]>, Encoded<[{ 1000 1100 010 Rs 11 0 00000 100 Rd }]>;
def S2_brev : Word<XTYPE, R, "brev($Rs)", [{ reverse_bits(Rs) }]>, Encoded<[{ 1000 1100 010 Rs 11 0 00000 110 Rd }]>;
def A2_swiz : Word<XTYPE, R, "swiz($Rs)", [{ swap_bytes(Rs) }]>, Encoded<[{ 1000 1100 100 Rs 11 0 00000 111 Rd }]>;
def S2_cl0p : Word<XTYPE, D, "cl0($Rs)", [{ leading_zeros(Rs) }]>, Encoded<[{ 1000 1000 010 Rs 11 0 00000 010 Rd }]>;
def S2_ct0p : Word<XTYPE, D, "ct0($Rs)", [{ trailing_zeros(Rs) }]>, Encoded<[{ 1000 1000 111 Rs 11 0 00000 010 Rd }]>;
def S5_popcountp : Word<XTYPE, D, "popcount($Rs)", [{ popcount(Rs) }]>,
    Encoded<[{ 1000 1000 011 Rs 11 0 00000 011 Rd }]>;
def S2_brevp : Double<XTYPE, D, "brev($Rs)", [{ reverse_bits(Rs) }]>, Encoded<[{ 1000 0000 110 Rs 11 0 00000 110 Rd }]>;

def : Pat<(ctlz i32:$a), (S2_cl0 $a)>;
def : Pat<(cttz i32:$a), (S2_ct0 $a)>;
def : Pat<(ctpop i32:$a), (S5_popcountp (pair $a, Zero))>;
def : Pat<(bitreverse i32:$a), (S2_brev $a)>;
def : Pat<(bswap i32:$a), (A2_swiz $a)>;
def : Pat<(ctlz i64:$a), (pair (S2_cl0p $a), Zero)>;
def : Pat<(cttz i64:$a), (pair (S2_ct0p $a), Zero)>;
def : Pat<(ctpop i64:$a), (pair (S5_popcountp $a), Zero)>;
def : Pat<(bitreverse i64:$a), (S2_brevp $a)>;
