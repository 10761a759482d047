// Arithmetic, logic, compares and casts.

class ALU<string mnemonic, dag inputs, code semantics, int unit>
    : Instruction<(outs Word:$d), inputs,
                  !foldl(mnemonic # " $d", !range(!size(inputs)), text, i, text # ", $" # !getdagname(inputs, i)), semantics>,
      RunsOn<unit> {
  let Size = 8;
}
class Op1<code semantics, int unit = AnySlot> : ALU<NAME, (ins Src:$a), semantics, unit>;
class Op2<code semantics, int unit = AnySlot> : ALU<NAME, (ins Src:$a, Src:$b), semantics, unit>;
class Op3<code semantics, int unit = AnySlot> : ALU<NAME, (ins Src:$a, Src:$b, Src:$c), semantics, unit>;

def MOV : Op1<[{ a }]>;
def MOV_number : ALU<"MOV", (ins number:$a), [{ a }], AnySlot>;
def : Copy<Word, Src, (MOV $source)>;
let Types = [i1, i8, i16, i32] in def : Pat<(value imm:$c), (MOV_number [{ signed(c) }])>;

multiclass Binary<Op op, list<TypeSpec> types = [i32], int unit = AnySlot, code semantics = op.Semantics> {
  def "" : Op2<semantics, unit>;
  let Types = types in def : Pat<(op $a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
defm ADD_INT : Binary<add, Integers>;
defm SUB_INT : Binary<sub, Integers>;
defm AND_INT : Binary<and, InWord>;
defm OR_INT : Binary<or, InWord>;
defm XOR_INT : Binary<xor, InWord>;
defm MIN_INT : Binary<smin>;
defm MAX_INT : Binary<smax>;
defm MIN_UINT : Binary<umin>;
defm MAX_UINT : Binary<umax>;
defm MULLO_INT : Binary<mul, Integers, TransSlot>;
defm MULHI : Binary<mulhu, [i32], TransSlot>;
defm MULHI_INT : Binary<mulhs, [i32], TransSlot>;

// A shift reads five bits of its amount. So a narrow value that moves left needs no mask, and nor does that amount.
defm LSHL : Binary<shl, Integers, AnySlot, [{ a << (b & 31) }]>;
defm LSHR : Binary<lshr, [i32], AnySlot, [{ a >> (b & 31) }]>;
defm ASHR : Binary<ashr, [i32], AnySlot, [{ signed(a) >> (b & 31) }]>;
let When = [{ n + width(a) >= 32 }], Types = [i8, i16] in def : Pat<(shl (i32 (zext $a)), imm:$n), (LSHL $a, $n)>;

def BIT_ALIGN_INT : Op3<[{ (a << 32 | b) >> (c & 31) }], VectorSlot>;
def : Pat<(fshr i32:$a, $b, $n), (BIT_ALIGN_INT $a, $b, $n)>;
let When = [{ n % 32 != 0 }] in def : Pat<(fshl i32:$a, $b, imm:$n), (BIT_ALIGN_INT $a, $b, [{ 32 - n % 32 }])>;

//===----------------------------------------------------------------------===//
// Fields and counts
//===----------------------------------------------------------------------===//

// `c` bits from bit `b` on.
def BFE_UINT : Op3<[{ a >> (b & 31) & (1 << (c & 31)) - 1 }], VectorSlot>;
def BFE_INT : Op3<[{
  let top = 1 << (c & 31) >> 1;
  (signed(a) >> (b & 31) & (1 << (c & 31)) - 1 ^ top) - top
}], VectorSlot>;
let When = [{ is_power_of_two(mask + 1) && !bit(mask, 31) }] in
def : Pat<(and (one_use (lshr i32:$a, $n)), imm:$mask), (BFE_UINT $a, $n, [{ popcount(mask) }])>;

let Types = [i1, i8, i16, i32] in def : Pat<(zext $a), (AND_INT $a, [{ ones(a) }])>;
let Types = Integers in {
  def : Pat<(sext $a), (BFE_INT $a, 0, (i32 [{ width(a) }]))>;
  def : Pat<(sext i1:$a), (value $a)>;
  def : Pat<(trunc $a), (value $a)>;
  def : Pat<(i1 (trunc $a)), (BFE_INT $a, 0, 1)>;
}

// The searches answer -1 for zero.
def BCNT_INT : Op1<[{ popcount(a) }], VectorSlot>;
def FFBH_UINT : Op1<[{ if a == 0 { -1 } else { leading_zeros(a) } }], VectorSlot>;
def FFBL_INT : Op1<[{ if a == 0 { -1 } else { trailing_zeros(a) } }], VectorSlot>;
def : Pat<(ctpop i32:$a), (BCNT_INT $a)>;
multiclass CountZeros<Op op, Instruction search> {
  def : Pat<(op i32:$a), (MIN_UINT (search $a), 32)>;
  def : Pat<(zero_poison (op i32:$a)), (search $a)>;
}
defm : CountZeros<ctlz, FFBH_UINT>;
defm : CountZeros<cttz, FFBL_INT>;

//===----------------------------------------------------------------------===//
// Compares and selects
//===----------------------------------------------------------------------===//

multiclass Compare<CondCode p, code holds> {
  def "" : Op2<[{ -int(holds) }]>;
  def : Pat<(icmp p, i32:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
defm SETE_INT : Compare<eq, [{ a == b }]>;
defm SETNE_INT : Compare<ne, [{ a != b }]>;
defm SETGT_INT : Compare<sgt, [{ signed(a) > signed(b) }]>;
defm SETGE_INT : Compare<sge, [{ signed(a) >= signed(b) }]>;
defm SETGT_UINT : Compare<ugt, [{ a > b }]>;
defm SETGE_UINT : Compare<uge, [{ a >= b }]>;

def CNDE_INT : Op3<[{ if a == 0 { b } else { c } }]>;
let Types = [i1, i8, i16, i32] in {
  def : Pat<(select $c, $a, $b), (CNDE_INT $c, $b, $a)>;
  def : Pat<(select (icmp eq, i32:$x, 0), $a, $b), (CNDE_INT $x, $a, $b)>;
  def : Pat<(select (icmp ne, i32:$x, 0), $a, $b), (CNDE_INT $x, $b, $a)>;
}
