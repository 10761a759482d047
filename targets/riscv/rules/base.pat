// The base integer instructions.

def ADD : RegReg<"add", 0b0000000, 0b000, [{ rs1 + rs2 }]>;
def SUB : RegReg<"sub", 0b0100000, 0b000, [{ rs1 - rs2 }]>;
def AND : RegReg<"and", 0b0000000, 0b111, [{ rs1 & rs2 }]>;
def OR : RegReg<"or", 0b0000000, 0b110, [{ rs1 | rs2 }]>;
def XOR : RegReg<"xor", 0b0000000, 0b100, [{ rs1 ^ rs2 }]>;
def SLL : RegReg<"sll", 0b0000000, 0b001, [{ rs1 << rs2 % XLEN }]>;
def SRL : RegReg<"srl", 0b0000000, 0b101, [{ rs1 >> rs2 % XLEN }]>;
def SRA : RegReg<"sra", 0b0100000, 0b101, [{ signed(rs1) >> rs2 % XLEN }]>;
def SLT : RegReg<"slt", 0b0000000, 0b010, [{ int(signed(rs1) < signed(rs2)) }]>;
def SLTU : RegReg<"sltu", 0b0000000, 0b011, [{ int(rs1 < rs2) }]>;

let BaseOffset = (ops $rs1, $imm) in
def ADDI : RegImm<"addi", 0b000, [{ rs1 + signed(imm) }]>;
def ANDI : RegImm<"andi", 0b111, [{ rs1 & signed(imm) }]>;
def ORI : RegImm<"ori", 0b110, [{ rs1 | signed(imm) }]>;
def XORI : RegImm<"xori", 0b100, [{ rs1 ^ signed(imm) }]>;
def SLLI : RegShift<"slli", 0b0000000, 0b001, [{ rs1 << imm }]>;
def SRLI : RegShift<"srli", 0b0000000, 0b101, [{ rs1 >> imm }]>;
def SRAI : RegShift<"srai", 0b0100000, 0b101, [{ signed(rs1) >> imm }]>;
def SLTI : RegImm<"slti", 0b010, [{ int(signed(rs1) < signed(imm)) }]>;
def SLTIU : RegImm<"sltiu", 0b011, [{ int(rs1 < wrap(signed(imm), XLEN)) }]>;
let isAlias = true in def MV : OneReg<"mv", "0x000", 0b000, [{ rs1 }]>;

let Predicates = [RV64] in {
  def ADDW : RegReg<"addw", 0b0000000, 0b000, [{ word(rs1 + rs2) }], OP_32>;
  def SUBW : RegReg<"subw", 0b0100000, 0b000, [{ word(rs1 - rs2) }], OP_32>;
  def SLLW : RegReg<"sllw", 0b0000000, 0b001, [{ word(rs1 << rs2 % 32) }], OP_32>;
  def SRLW : RegReg<"srlw", 0b0000000, 0b101, [{ word(wrap(rs1, 32) >> rs2 % 32) }], OP_32>;
  def SRAW : RegReg<"sraw", 0b0100000, 0b101, [{ word(rs1) >> rs2 % 32 }], OP_32>;
  def ADDIW : RegImm<"addiw", 0b000, [{ word(rs1 + signed(imm)) }], OP_IMM_32>;
  def SLLIW : RegShift<"slliw", 0b0000000, 0b001, [{ word(rs1 << imm) }], OP_IMM_32, uimm5>;
  def SRLIW : RegShift<"srliw", 0b0000000, 0b101, [{ word(wrap(rs1, 32) >> imm) }], OP_IMM_32, uimm5>;
  def SRAIW : RegShift<"sraiw", 0b0100000, 0b101, [{ word(rs1) >> imm }], OP_IMM_32, uimm5>;
}

def : Copy<GPR, GPR, (MV $source)>;
def : Pat<(freeze GPR:$a), (value $a)>;

//===----------------------------------------------------------------------===//
// Arithmetic and logic
//===----------------------------------------------------------------------===//

// `whole` works on the register, and `low` is its W form.
multiclass Wrapping<Op op, Instruction whole, Instruction low> {
  let Types = Loose in def : Pat<(op $a, $b), (whole $a, $b)>;
  def : Pat<(i32 (op (Low32 $a), (Low32 $b))), (low $a, $b)>;
  def : Pat<(i32 (trunc (one_use (op i64:$a, $b)))), (low $a, $b)>;
}
defm : Wrapping<add, ADD, ADDW>;
defm : Wrapping<sub, SUB, SUBW>;

let Types = Loose in def : Pat<(add $a, simm12:$c), (ADDI $a, $c)>;
let AddedComplexity = 2 in def : Pat<(i32 (add (Low32 $a), simm12:$c)), (ADDIW $a, $c)>;
def : Pat<(i32 (trunc (one_use (add i64:$a, simm12:$c)))), (ADDIW $a, $c)>;

multiclass Logic<Op op, Instruction with_register, Instruction with_immediate> {
  def : Pat<(op $a, $b), (with_register $a, $b)>;
  def : Pat<(op i1:$a, imm:$c), (with_immediate $a, [{ c }])>;
  let Types = [XLenVT, i8, i16, i32] in def : Pat<(op $a, simm12:$c), (with_immediate $a, $c)>;
}
defm : Logic<and, AND, ANDI>;
defm : Logic<or, OR, ORI>;
defm : Logic<xor, XOR, XORI>;

// A small mask also clears the unknown bits above a narrow value.
def small_mask : ImmLeaf<[{ imm < 2048 }]>;
def : Pat<(zext (and $a, small_mask:$c)), (ANDI $a, [{ c }])>;
def : Pat<(i32 (and (trunc i64:$a), small_mask:$c)), (ANDI $a, [{ c }])>;

//===----------------------------------------------------------------------===//
// Shifts
//===----------------------------------------------------------------------===//

multiclass Shift<Op op, Instruction whole, Instruction whole_by_constant, Instruction low, Instruction low_by_constant> {
  def : Pat<(XLenVT (op $a, (Amount $n))), (whole $a, $n)>;
  def : Pat<(XLenVT (op $a, shamt:$n)), (whole_by_constant $a, $n)>;
  def : Pat<(i32 (op $a, (Amount $n))), (low $a, $n)>;
  def : Pat<(i32 (op (Low32 $a), uimm5:$n)), (low_by_constant $a, $n)>;
}
defm : Shift<shl, SLL, SLLI, SLLW, SLLIW>;
defm : Shift<lshr, SRL, SRLI, SRLW, SRLIW>;
defm : Shift<ashr, SRA, SRAI, SRAW, SRAIW>;

// Nothing from above a narrow value reaches it in a left shift, so it need not be extended.
foreach Narrow = [i8, i16] in {
  def : Pat<(shl Narrow:$a, $n), (SLL $a, $n)>;
  def : Pat<(shl Narrow:$a, uimm5:$n), (SLLI $a, $n)>;
  def : Pat<(Narrow (trunc (i32 (shl (extended Narrow:$a), (Amount $n))))), (SLL $a, $n)>;
}

// Two shifts take any field: up to the top of the register, then down.
def Field : OutPatFrag<(ops $x, $above, $down), (SRLI (SLLI $x, $above), $down)>;
def SignedField : OutPatFrag<(ops $x, $above, $down), (SRAI (SLLI $x, $above), $down)>;
defvar Above = [{ XLEN - width(a) }];

def low_mask : ImmLeaf<[{ imm >= 2048 && is_power_of_two(imm + 1) }]>;
let Types = Comparable, When = [{ n + popcount(mask) < width(a) }] in
def : Pat<(and (one_use (lshr $a, imm:$n)), low_mask:$mask),
          (Field $a, [{ XLEN - n - popcount(mask) }], [{ XLEN - popcount(mask) }])>;
// A field that indexes a table is masked where the scaling would put it.
let When = [{ scale < n && n < width(a) && scale < 11 && mask << scale < 2048 && mask <= ones(a) >> n }] in
foreach Index = [(one_use (and (one_use (lshr $a, imm:$n)), imm:$mask)),
                 (one_use (zext (one_use (and (one_use (lshr i32:$a, imm:$n)), imm:$mask))))] in
def : Pat<(XLenVT (shl Index, imm:$scale)), (ANDI (SRLI $a, [{ n - scale }]), [{ mask << scale }])> {
  let AddedComplexity = 8;
}
// A narrower mask is better left a constant, which can leave a loop.
let When = [{ popcount(mask) >= 32 }] in
def : Pat<(and i64:$a, low_mask:$mask), (Field $a, [{ 64 - popcount(mask) }], [{ 64 - popcount(mask) }])>;

let When = [{ n < width(a) && width(a) >= 16 }] in
def : Pat<(lshr (one_use (zext $a)), imm:$n), (Field $a, Above, [{ Above + n }])>;
let When = [{ n < width(a) && width(a) >= 8 && width(a) < 32 }] in
def : Pat<(ashr (one_use (sext $a)), imm:$n), (SignedField $a, Above, [{ Above + n }])>;
let When = [{ n >= 32 }] in def : Pat<(i64 (shl (zext (i32 (Low32 $a))), shamt:$n)), (SLLI $a, $n)>;
let When = [{ n < 32 }] in {
  def : Pat<(i64 (shl (one_use (zext (i32 (Low32 $a)))), imm:$n)), (Field $a, 32, [{ 32 - n }])>;
  def : Pat<(shl (one_use (and i64:$a, 0xffffffff)), imm:$n), (Field $a, 32, [{ 32 - n }])>;
}
let When = [{ n < 16 }] in
def : Pat<(XLenVT (shl (one_use (zext i16:$a)), imm:$n)), (Field $a, Above, [{ Above - n }])>;
let AddedComplexity = 8 in def : Pat<(i64 (shl (nneg (zext i32:$a)), shamt:$n)), (SLLI $a, $n)>;
def : Pat<(i32 (trunc (one_use (lshr i64:$a, 32)))), (SRAI $a, 32)>;

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

def : Pat<(zext i1:$a), (value $a)> { let Types = [XLenVT, i8, i16, i32]; }
def : Pat<(sext i1:$a), (SUB X0, $a)>;
def : Pat<(zext i8:$a), (ANDI $a, 255)>;
def : Pat<(zext i16:$a), (Field $a, Above, Above)>;
foreach Narrow = [i8, i16] in def : Pat<(sext Narrow:$a), (SignedField $a, Above, Above)>;

let Predicates = [RV64] in {
  def : Pat<(i64 (sext i32:$a)), (value $a)>;
  def : Pat<(i64 (zext (i32 (Low32 $a)))), (Field $a, 32, 32)>;
  let AddedComplexity = 4 in
  def : Pat<(i64 (nneg (zext i32:$a))), (value $a)>;
  def : Pat<(i32 (trunc i64:$a)), (ADDIW $a, 0)>;
}

def : Pat<(i1 (trunc $a)), (ANDI $a, 1)>;
foreach Narrow = [i8, i16] in def : Pat<(Narrow (trunc GPR:$a)), (value $a)>;

//===----------------------------------------------------------------------===//
// Compares that give a value
//===----------------------------------------------------------------------===//

def IsZero : OutPatFrag<(ops $x), (SLTIU $x, 1)>;
def IsNotZero : OutPatFrag<(ops $x), (SLTU X0, $x)>;

multiclass Equality<CondCode p, OutPatFrag test> {
  def : Pat<(icmp p, $a, 0), (test $a)>;
  def : Pat<(icmp p, $a, simm12:$c), (test (XORI $a, $c))>;
  def : Pat<(icmp p, $a, $b), (test (XOR $a, $b))>;
}

let Types = Comparable in {
  defm : Equality<eq, IsZero>;
  defm : Equality<ne, IsNotZero>;
  def : Pat<(icmp slt, $a, $b), (SLT $a, $b)>;
  def : Pat<(icmp ult, $a, $b), (SLTU $a, $b)>;
  def : Pat<(icmp sge, $a, $b), (XORI (SLT $a, $b), 1)>;
  def : Pat<(icmp uge, $a, $b), (XORI (SLTU $a, $b), 1)>;
  def : Pat<(icmp slt, $a, simm12:$c), (SLTI $a, $c)>;
  def : Pat<(icmp ult, $a, simm12:$c), (SLTIU $a, $c)>;
}
