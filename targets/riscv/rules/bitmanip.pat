//===----------------------------------------------------------------------===//
// Zba: address arithmetic
//===----------------------------------------------------------------------===//

class ShiftAdd<int n> : RegReg<"sh" # n # "add", 0b0010000, !shl(n, 1), [{ (rs1 << n) + rs2 }]>;
class ShiftAddWord<int n> : RegReg<"sh" # n # "add.uw", 0b0010000, !shl(n, 1), [{ (wrap(rs1, 32) << n) + rs2 }], OP_32>;

let Predicates = [HasZba] in
foreach n = 1...3 in def SH#n#ADD : ShiftAdd<n>;

let Predicates = [HasZba, RV64] in {
  def ADD_UW : RegReg<"add.uw", 0b0000100, 0b000, [{ wrap(rs1, 32) + rs2 }], OP_32>;
  def SLLI_UW : RegShift<"slli.uw", 0b0000100, 0b001, [{ wrap(rs1, 32) << imm }], OP_IMM_32>;
  foreach n = 1...3 in def SH#n#ADD_UW : ShiftAddWord<n>;
}

def : Pat<(add (shl XLenVT:$a, 1), $b), (SH1ADD $a, $b)>;
def : Pat<(add (shl XLenVT:$a, 2), $b), (SH2ADD $a, $b)>;
def : Pat<(add (shl XLenVT:$a, 3), $b), (SH3ADD $a, $b)>;

// The low 32 bits of a register, as an unsigned i64.
def UnsignedWord : ComplexPattern<[
  Form<(zext (i32 (Low32 $v))), (ops $v)>,
  Form<(and $v, 0xffffffff), (ops $v)>,
]>;
let AddedComplexity = 2 in {
  def : Pat<(i64 (UnsignedWord $a)), (ADD_UW $a, X0)>;
  def : Pat<(i64 (add (UnsignedWord $a), $b)), (ADD_UW $a, $b)>;
  def : Pat<(i64 (shl (UnsignedWord $a), shamt:$n)), (SLLI_UW $a, $n)>;
}

foreach n = 1...3 in {
  def : Pat<(i64 (add (shl (UnsignedWord $a), n), $b)), (!cast<Instruction>("SH" # n # "ADD_UW") $a, $b)>;
  def : Pat<(mul XLenVT:$a, !add(!shl(1, n), 1)), (!cast<Instruction>("SH" # n # "ADD") $a, $a)>;
}

//===----------------------------------------------------------------------===//
// Zbb: basic bit manipulation
//===----------------------------------------------------------------------===//

def rotate_right : Fn<(ops $x, $n), [{ x >> n % width(x) | x << 1 << width(x) - 1 - n % width(x) }]>;
def rotate_left : Fn<(ops $x, $n), [{ x << n % width(x) | x >> 1 >> width(x) - 1 - n % width(x) }]>;

let Predicates = [HasZbb] in {
  def ANDN : RegReg<"andn", 0b0100000, 0b111, [{ rs1 & !rs2 }]>;
  def ORN : RegReg<"orn", 0b0100000, 0b110, [{ rs1 | !rs2 }]>;
  def XNOR : RegReg<"xnor", 0b0100000, 0b100, [{ !(rs1 ^ rs2) }]>;
  def MIN : RegReg<"min", 0b0000101, 0b100, [{ min(signed(rs1), signed(rs2)) }]>;
  def MAX : RegReg<"max", 0b0000101, 0b110, [{ max(signed(rs1), signed(rs2)) }]>;
  def MINU : RegReg<"minu", 0b0000101, 0b101, [{ min(rs1, rs2) }]>;
  def MAXU : RegReg<"maxu", 0b0000101, 0b111, [{ max(rs1, rs2) }]>;
  def ROL : RegReg<"rol", 0b0110000, 0b001, [{ rotate_left(rs1, rs2) }]>;
  def ROR : RegReg<"ror", 0b0110000, 0b101, [{ rotate_right(rs1, rs2) }]>;
  def RORI : RegShift<"rori", 0b0110000, 0b101, [{ rotate_right(rs1, imm) }]>;
  def CLZ : OneReg<"clz", "0x600", 0b001, [{ leading_zeros(rs1) }]>;
  def CTZ : OneReg<"ctz", "0x601", 0b001, [{ trailing_zeros(rs1) }]>;
  def CPOP : OneReg<"cpop", "0x602", 0b001, [{ popcount(rs1) }]>;
  def REV8 : OneReg<"rev8", "011010 {XLEN - 8}[5:0]", 0b101, [{ swap_bytes(rs1) }]>;
  def SEXT_B : OneReg<"sext.b", "0x604", 0b001, [{ signed(rs1, 8) }]>;
  def SEXT_H : OneReg<"sext.h", "0x605", 0b001, [{ signed(rs1, 16) }]>;
  def ZEXT_H : OneReg<"zext.h", "0x080", 0b100, [{ wrap(rs1, 16) }]> {
    let Encoding = [{ 0x080 rs1 100 rd OP where RV32; 0x080 rs1 100 rd OP_32 where RV64 }];
  }
}
let Predicates = [HasZbb, RV64] in {
  def ROLW : RegReg<"rolw", 0b0110000, 0b001, [{ word(rotate_left(wrap(rs1, 32), rs2)) }], OP_32>;
  def RORW : RegReg<"rorw", 0b0110000, 0b101, [{ word(rotate_right(wrap(rs1, 32), rs2)) }], OP_32>;
  def RORIW : RegShift<"roriw", 0b0110000, 0b101, [{ word(rotate_right(wrap(rs1, 32), imm)) }], OP_IMM_32, uimm5>;
  def CLZW : OneReg<"clzw", "0x600", 0b001, [{ leading_zeros(rs1, 32) }], OP_IMM_32>;
  def CTZW : OneReg<"ctzw", "0x601", 0b001, [{ trailing_zeros(rs1, 32) }], OP_IMM_32>;
  def CPOPW : OneReg<"cpopw", "0x602", 0b001, [{ popcount(wrap(rs1, 32)) }], OP_IMM_32>;
}

let Types = [XLenVT, i8, i16, i32] in {
  def : Pat<(and $a, (not $b)), (ANDN $a, $b)>;
  def : Pat<(or $a, (not $b)), (ORN $a, $b)>;
  def : Pat<(not (one_use (xor $a, $b))), (XNOR $a, $b)>;
}
let Types = Comparable in {
  def : Pat<(smin $a, $b), (MIN $a, $b)>;
  def : Pat<(smax $a, $b), (MAX $a, $b)>;
  def : Pat<(umin $a, $b), (MINU $a, $b)>;
  def : Pat<(umax $a, $b), (MAXU $a, $b)>;
  def : Pat<(and $a, 0xffff), (ZEXT_H $a)>;
}

multiclass Counts<TypeSpec ty, Instruction leading, Instruction trailing, Instruction all> {
  def : Pat<(ctlz ty:$a), (leading $a)>;
  def : Pat<(cttz ty:$a), (trailing $a)>;
  def : Pat<(ctpop ty:$a), (all $a)>;
}
defm : Counts<XLenVT, CLZ, CTZ, CPOP>;
defm : Counts<i32, CLZW, CTZW, CPOPW>;

multiclass Rotates<TypeSpec ty, Instruction left, Instruction right, Instruction right_by_constant> {
  def : Pat<(fshl ty:$a, $a, $n), (left $a, $n)>;
  def : Pat<(fshr ty:$a, $a, $n), (right $a, $n)>;
  def : Pat<(fshl ty:$a, $a, imm:$n), (right_by_constant $a, [{ -n & width(a) - 1 }])>;
  def : Pat<(fshr ty:$a, $a, imm:$n), (right_by_constant $a, [{ n % width(a) }])>;
}
defm : Rotates<XLenVT, ROL, ROR, RORI>;
defm : Rotates<i32, ROLW, RORW, RORIW>;
def : Pat<(fshl (i32 (trunc i64:$a)):$low, $low, imm:$n), (RORIW $a, [{ -n & 31 }])>;
def : Pat<(fshr (i32 (trunc i64:$a)):$low, $low, imm:$n), (RORIW $a, [{ n % 32 }])>;

def : Pat<(bswap XLenVT:$a), (REV8 $a)>;
def : Pat<(bswap $a), (SRAI (REV8 $a), Above)> { let When = [{ width(a) < XLEN }]; }

def : Pat<(sext i8:$a), (SEXT_B $a)>;
def : Pat<(sext i16:$a), (SEXT_H $a)>;
def : Pat<(zext i16:$a), (ZEXT_H $a)>;

//===----------------------------------------------------------------------===//
// Zbs: single bits
//===----------------------------------------------------------------------===//

// `semantics` finds the bit's number in `n`.
multiclass SingleBit<string mnemonic, bits<7> funct7, bits<3> funct3, code semantics> {
  let Predicates = [HasZbs] in {
    def "" : RegReg<mnemonic, funct7, funct3, semantics> { code n = [{ rs2 % XLEN }]; }
    def I : RegShift<mnemonic # "i", funct7, funct3, semantics> { code n = [{ imm }]; }
  }
}
defm BSET : SingleBit<"bset", 0b0010100, 0b001, [{ rs1 | 1 << n }]>;
defm BCLR : SingleBit<"bclr", 0b0100100, 0b001, [{ rs1 & !(1 << n) }]>;
defm BINV : SingleBit<"binv", 0b0110100, 0b001, [{ rs1 ^ 1 << n }]>;
defm BEXT : SingleBit<"bext", 0b0100100, 0b101, [{ rs1 >> n & 1 }]>;

// A bit beyond the reach of a 12-bit immediate.
def high_bit : ImmLeaf<[{ is_power_of_two(imm) && imm >= 2048 }]>;
def all_but_high_bit : ImmLeaf<[{ is_power_of_two(imm ^ ones(imm)) && imm ^ ones(imm) >= 2048 }]>;

let Types = [XLenVT] in {
  def : Pat<(shl 1, $n), (BSET X0, $n)>;
  def : Pat<(or $a, (shl 1, $n)), (BSET $a, $n)>;
  def : Pat<(xor $a, (shl 1, $n)), (BINV $a, $n)>;
  def : Pat<(and $a, (not (shl 1, $n))), (BCLR $a, $n)>;
  def : Pat<(and (lshr $a, $n), 1), (BEXT $a, $n)>;

  def : Pat<(value high_bit:$c), (BSETI X0, [{ log2(c) }])>;
  def : Pat<(or $a, high_bit:$c), (BSETI $a, [{ log2(c) }])>;
  def : Pat<(xor $a, high_bit:$c), (BINVI $a, [{ log2(c) }])>;
  def : Pat<(and $a, all_but_high_bit:$c), (BCLRI $a, [{ log2(c ^ ones(c)) }])>;
}
let Types = Comparable in def : Pat<(and (lshr $a, shamt:$n), 1), (BEXTI $a, $n)>;
