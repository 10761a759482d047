// 64-bit sums and shifts. The shared lowerings do the rest half by half.

let Size = 8 in {
  class ScalarCarry<string mnemonic, code semantics, dag carry_in = (ins)>
      : Instruction<(outs SGPR32:$d, SCC:$carry), !con((ins SSrc32:$a, SSrc32:$b), carry_in), mnemonic # " $d, $a, $b", semantics>;
  class VectorCarry<string mnemonic, code semantics>
      : Instruction<(outs VGPR32:$d, VCC:$carry), (ins VOffBus32:$a, VOffBus32:$b, VCC:$c), mnemonic # " $d, vcc, $a, $b, vcc", semantics>;
}
def S_ADD_U32 : ScalarCarry<"s_add_u32", [{ with_carry(a + b) }]>;
def S_SUB_U32 : ScalarCarry<"s_sub_u32", [{ with_carry(a - b) }]>;
def S_ADDC_U32 : ScalarCarry<"s_addc_u32", [{ with_carry(a + b + c) }], (ins SCC:$c)>;
def S_SUBB_U32 : ScalarCarry<"s_subb_u32", [{ with_carry(a - b - c) }], (ins SCC:$c)>;
let Predicates = [Predicate<(not HasGFX9)>] in {
  def V_ADDC_U32 : VectorCarry<"v_addc_u32", [{ with_carry(a + b + c) }]>;
  def V_SUBB_U32 : VectorCarry<"v_subb_u32", [{ with_carry(a - b - c) }]>;
}
let Predicates = [HasGFX9] in {
  def V_ADDC_CO_U32 : VectorCarry<"v_addc_co_u32", [{ with_carry(a + b + c) }]>;
  def V_SUBB_CO_U32 : VectorCarry<"v_subb_co_u32", [{ with_carry(a - b - c) }]>;
}

multiclass CarryChains<Instruction add_low, Instruction add_high, Instruction sub_low, Instruction sub_high> {
  def : Pat<(i64 (add SplitA, SplitB)), (pair (add_low:$low $b0, $a0), (add_high $b1, $a1, $low))>;
  def : Pat<(i64 (sub SplitA, SplitB)), (pair (sub_low:$low $a0, $b0), (sub_high $a1, $b1, $low))>;
}
defm : CarryChains<S_ADD_U32, S_ADDC_U32, S_SUB_U32, S_SUBB_U32>;
defm : CarryChains<V_ADD_CO_CI, V_ADDC_U32, V_SUB_CO_CI, V_SUBB_U32>;
defm : CarryChains<V_ADD_CO_VI, V_ADDC_U32, V_SUB_CO_VI, V_SUBB_U32>;
defm : CarryChains<V_ADD_CO_GFX9, V_ADDC_CO_U32, V_SUB_CO_GFX9, V_SUBB_CO_U32>;

// VI put the amount first.
multiclass WideShift<Op op, string name, string type, code semantics> {
  let Clobbers = [SCC] in
  def S_#NAME : Plain<"s_" # name # "_" # type, SGPR64, (ins SSrc64:$a, SSrc32:$n), semantics>;
  let Cost = 2 in {
    let Predicates = [IsCI] in def V_#NAME : Plain<"v_" # name # "_" # type, VGPR64, (ins VSrc64:$a, VSrc32:$n), semantics>;
    let Predicates = [HasVI] in def V_REV_#NAME : Plain<"v_" # name # "rev_" # type, VGPR64, (ins VSrc32:$n, VSrc64:$a), semantics>;
  }
  foreach unit = ["S_", "V_"] in def : Pat<(op i64:$a, $n), (!cast<Instruction>(unit # NAME) $a, (low_half $n))>;
  def : Pat<(op i64:$a, $n), (!cast<Instruction>("V_REV_" # NAME) (low_half $n), $a)>;
}
defm LSHL_B64 : WideShift<shl, "lshl", "b64", [{ a << (n & 63) }]>;
defm LSHR_B64 : WideShift<lshr, "lshr", "b64", [{ a >> (n & 63) }]>;
defm ASHR_I64 : WideShift<ashr, "ashr", "i64", [{ signed(a) >> (n & 63) }]>;

def V_ALIGNBIT_B32 : VOP3<"v_alignbit_b32", [{ (a << 32 | b) >> (c & 31) }]>;
defm : BothUnits<(fshr i32:$a, $b, $n), (low_half (S_LSHR_B64 (pair $b, $a), (S_AND_B32 $n, 31))), (V_ALIGNBIT_B32 $a, $b, $n)>;
let When = [{ n % 32 != 0 }] in def : Lower<(fshl i32:$a, $b, imm:$n), (fshr $a, $b, [{ 32 - n % 32 }])>;

// By a small constant, two 32-bit instructions are as quick, and their operands need not be in a pair.
let When = [{ n > 0 && n < 32 && !is_uniform(result) }] in {
  def : Pat<(i64 (shl SplitA, imm:$n)), (pair (V_LSHLREV_B32 [{ n }], $a0), (V_ALIGNBIT_B32 $a1, $a0, [{ 32 - n }]))>;
  def : Pat<(i64 (lshr SplitA, imm:$n)), (pair (V_ALIGNBIT_B32 $a1, $a0, [{ n }]), (V_LSHRREV_B32 [{ n }], $a1))>;
  def : Pat<(i64 (ashr SplitA, imm:$n)), (pair (V_ALIGNBIT_B32 $a1, $a0, [{ n }]), (V_ASHRREV_I32 [{ n }], $a1))>;
}
