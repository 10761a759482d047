// Integers of up to 32 bits. Constants come second in the IR and first in a vector instruction.

multiclass Commutative<Op op, string scalar, string vector, code semantics, list<TypeSpec> types = [i32]> {
  def S_#NAME : SOP2<scalar, semantics>;
  def V_#NAME : VOP2<vector, semantics>;
  let Types = types in
  defm : BothUnits<(op $a, $b), (!cast<Instruction>("S_" # NAME) $a, $b), (!cast<Instruction>("V_" # NAME) $b, $a)>;
}
defm AND_B32 : Commutative<and, "s_and_b32", "v_and_b32", [{ a & b }], !listconcat(Loose, [v2i16])>;
defm OR_B32 : Commutative<or, "s_or_b32", "v_or_b32", [{ a | b }], !listconcat(Loose, [v2i16])>;
defm XOR_B32 : Commutative<xor, "s_xor_b32", "v_xor_b32", [{ a ^ b }], !listconcat(Loose, [v2i16])>;
defm MIN_U32 : Commutative<umin, "s_min_u32", "v_min_u32", umin.Semantics>;
defm MAX_U32 : Commutative<umax, "s_max_u32", "v_max_u32", umax.Semantics>;
defm MIN_I32 : Commutative<smin, "s_min_i32", "v_min_i32", smin.Semantics>;
defm MAX_I32 : Commutative<smax, "s_max_i32", "v_max_i32", smax.Semantics>;

def S_ANDN2_B32 : SOP2<"s_andn2_b32", [{ a & !b }]>;
let Types = Loose in def : Pat<(and $a, (not $b)), (S_ANDN2_B32 $a, $b)>;

// Addition. Before GFX9 a vector sum always writes its carry, and each generation has other names for it.
def with_carry : Fn<(ops $v), [{ (v, int(!fits_unsigned(v, 32))) }]>;
let Size = 8 in
class CarryOut<string mnemonic, code semantics>
    : Instruction<(outs VGPR32:$d, VCC:$carry), (ins VFirst32:$a, VSrc32:$b), mnemonic # " $d, vcc, $a, $b", semantics>;

def S_ADD_I32 : SOP2<"s_add_i32", [{ a + b }]>;
def S_SUB_I32 : SOP2<"s_sub_i32", [{ a - b }]>;
multiclass WithCarry<string prefix, string suffix> {
  def V_ADD_#NAME : CarryOut<"v_add_" # prefix # suffix, [{ with_carry(a + b) }]>;
  def V_SUB_#NAME : CarryOut<"v_sub_" # prefix # suffix, [{ with_carry(a - b) }]>;
}
let Predicates = [IsCI] in defm CO_CI : WithCarry<"", "i32">;
let Predicates = [IsVI] in defm CO_VI : WithCarry<"", "u32">;
let Predicates = [HasGFX9] in {
  defm CO_GFX9 : WithCarry<"co_", "u32">;
  def V_ADD_U32 : VOP2<"v_add_u32", [{ a + b }]>;
  def V_SUB_U32 : VOP2<"v_sub_u32", [{ a - b }]>;
}
multiclass Sums<Instruction adds, Instruction subtracts, list<TypeSpec> types> {
  let Types = types in {
    def : Pat<(add $a, $b), (adds $b, $a)>;
    def : Pat<(sub $a, $b), (subtracts $a, $b)>;
  }
}
defm : Sums<S_ADD_I32, S_SUB_I32, Loose>;
defm : Sums<V_ADD_CO_CI, V_SUB_CO_CI, Loose>;
defm : Sums<V_ADD_CO_VI, V_SUB_CO_VI, [i32, i8]>;
defm : Sums<V_ADD_U32, V_SUB_U32, [i32, i8]>;

// Multiplication.
class VectorMultiply<string mnemonic, code semantics> : VOP3<mnemonic, semantics, (ins VSrc32:$a, VSrc32:$b)> {
  let Cost = 3;
}
let Clobbers = [] in def S_MUL_I32 : SOP2<"s_mul_i32", [{ a * b }]>;
let Clobbers = [], Predicates = [HasGFX9] in {
  def S_MUL_HI_U32 : SOP2<"s_mul_hi_u32", mulhu.Semantics>;
  def S_MUL_HI_I32 : SOP2<"s_mul_hi_i32", mulhs.Semantics>;
}
def V_MUL_LO_U32 : VectorMultiply<"v_mul_lo_u32", [{ a * b }]>;
def V_MUL_HI_U32 : VectorMultiply<"v_mul_hi_u32", mulhu.Semantics>;
def V_MUL_HI_I32 : VectorMultiply<"v_mul_hi_i32", mulhs.Semantics>;
let Types = Loose in defm : BothUnits<(mul $a, $b), (S_MUL_I32 $a, $b), (V_MUL_LO_U32 $a, $b)>;
defm : BothUnits<(mulhu i32:$a, $b), (S_MUL_HI_U32 $a, $b), (V_MUL_HI_U32 $a, $b)>;
defm : BothUnits<(mulhs i32:$a, $b), (S_MUL_HI_I32 $a, $b), (V_MUL_HI_I32 $a, $b)>;

// Shifts read five bits of the amount, so what leaves those alone can go.
def Amount : ComplexPattern<[
  Form<(and $n, imm:$mask), (ops $n), [{ mask & 31 == 31 }]>,
  Form<(value $n), (ops $n)>,
]>;
def S_LSHL_B32 : SOP2<"s_lshl_b32", [{ a << (b & 31) }]>;
def S_LSHR_B32 : SOP2<"s_lshr_b32", [{ a >> (b & 31) }]>;
def S_ASHR_I32 : SOP2<"s_ashr_i32", [{ signed(a) >> (b & 31) }]>;
def V_LSHLREV_B32 : VOP2<"v_lshlrev_b32", [{ b << (a & 31) }]>;
def V_LSHRREV_B32 : VOP2<"v_lshrrev_b32", [{ b >> (a & 31) }]>;
def V_ASHRREV_I32 : VOP2<"v_ashrrev_i32", [{ signed(b) >> (a & 31) }]>;
let Types = Loose in defm : BothUnits<(shl $a, (Amount $n)), (S_LSHL_B32 $a, $n), (V_LSHLREV_B32 $n, $a)>;
defm : BothUnits<(lshr i32:$a, (Amount $n)), (S_LSHR_B32 $a, $n), (V_LSHRREV_B32 $n, $a)>;
defm : BothUnits<(ashr i32:$a, (Amount $n)), (S_ASHR_I32 $a, $n), (V_ASHRREV_I32 $n, $a)>;
let When = [{ n + width(a) >= 32 }], Types = [i8, i16] in
defm : BothUnits<(shl (i32 (zext $a)), imm:$n), (S_LSHL_B32 $a, $n), (V_LSHLREV_B32 $n, $a)>;

// Extensions, counts and reversals.
def S_SEXT_I32_I8 : SOP1<"s_sext_i32_i8", [{ signed(a, 8) }]>;
def S_SEXT_I32_I16 : SOP1<"s_sext_i32_i16", [{ signed(a, 16) }]>;
def V_BFE_U32 : VOP3<"v_bfe_u32", [{ a >> (b & 31) & (1 << (c & 31)) - 1 }]>;
def V_BFE_I32 : VOP3<"v_bfe_i32", [{
  let top = 1 << (c & 31) >> 1;
  (signed(a) >> (b & 31) & (1 << (c & 31)) - 1 ^ top) - top
}]>;
let Types = Loose in {
  defm : BothUnits<(zext $a), (S_AND_B32 $a, [{ ones(a) }]), (V_AND_B32 [{ ones(a) }], $a)>;
  defm : BothUnits<(sext i8:$a), (S_SEXT_I32_I8 $a), (V_BFE_I32 $a, 0, 8)>;
  defm : BothUnits<(sext i16:$a), (S_SEXT_I32_I16 $a), (V_BFE_I32 $a, 0, 16)>;
}

// They answer -1 for zero.
defvar FirstFromTop = [{ if a == 0 { -1 } else { leading_zeros(a) } }];
defvar FirstFromBottom = [{ if a == 0 { -1 } else { trailing_zeros(a) } }];
multiclass CountZeros<Op op, Instruction scalar, Instruction vector> {
  defm : BothUnits<(op i32:$a), (S_MIN_U32 (scalar $a), 32), (V_MIN_U32 32, (vector $a))>;
  defm : BothUnits<(zero_poison (op i32:$a)), (scalar $a), (vector $a)>;
}
def S_FLBIT_I32_B32 : SOP1<"s_flbit_i32_b32", FirstFromTop>;
def S_FF1_I32_B32 : SOP1<"s_ff1_i32_b32", FirstFromBottom>;
def V_FFBH_U32 : VOP1<"v_ffbh_u32", FirstFromTop>;
def V_FFBL_B32 : VOP1<"v_ffbl_b32", FirstFromBottom>;
defm : CountZeros<ctlz, S_FLBIT_I32_B32, V_FFBH_U32>;
defm : CountZeros<cttz, S_FF1_I32_B32, V_FFBL_B32>;

let Clobbers = [SCC] in def S_BCNT1_I32_B32 : SOP1<"s_bcnt1_i32_b32", [{ popcount(a) }]>;
def V_BCNT_U32_B32 : VOP3<"v_bcnt_u32_b32", [{ popcount(a) + b }], (ins VSrc32:$a, VSrc32:$b)>;
def S_BREV_B32 : SOP1<"s_brev_b32", [{ reverse_bits(a) }]>;
def V_BFREV_B32 : VOP1<"v_bfrev_b32", [{ reverse_bits(a) }]>;
defm : BothUnits<(ctpop i32:$a), (S_BCNT1_I32_B32 $a), (V_BCNT_U32_B32 $a, 0)>;
defm : BothUnits<(bitreverse i32:$a), (S_BREV_B32 $a), (V_BFREV_B32 $a)>;

// Two operations in one vector instruction. Uniform values are better left to the scalar unit.
let Predicates = [HasGFX9] in {
  def V_ADD3_U32 : VOP3<"v_add3_u32", [{ a + b + c }]>;
  def V_LSHL_ADD_U32 : VOP3<"v_lshl_add_u32", [{ (a << (b & 31)) + c }]>;
  def V_LSHL_OR_B32 : VOP3<"v_lshl_or_b32", [{ a << (b & 31) | c }]>;
}
let When = [{ !is_uniform(inner) }], Types = [i32] in {
  def : Pat<(add (one_use (add:$inner $a, $b)), $c), (V_ADD3_U32 $a, $b, $c)>;
  def : Pat<(add (one_use (shl:$inner $a, $n)), $c), (V_LSHL_ADD_U32 $a, $n, $c)>;
  def : Pat<(or (one_use (shl:$inner $a, $n)), $c), (V_LSHL_OR_B32 $a, $n, $c)>;
}
let When = [{ !is_uniform(a) && is_power_of_two(mask + 1) && !bit(mask, 31) }] in
def : Pat<(and (one_use (lshr i32:$a, $n)), imm:$mask), (V_BFE_U32 $a, $n, [{ popcount(mask) }])>;
