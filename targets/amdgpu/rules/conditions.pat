// Compares, selects, and the logic of masks.

// An IR condition is its own operand. `names` are the ends of the mnemonics, in the order of `conditions`.
class Condition<list<CondCode> conditions, list<string> names, code valid> : UImm<5> {
  let Valid = valid;
  let Names = !foreach(number, !range(32), !foldl("", !range(conditions), name, i,
                                                  !if(!eq(conditions[i].Outcomes, number), names[i], name)));
}
class IntegerCondition<string differs> : Condition<
    [eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge],
    ["eq_u", differs # "_u", "lt_i", "le_i", "gt_i", "ge_i", "lt_u", "le_u", "gt_u", "ge_u"],
    [{ imm >= ugt && imm <= ule || imm >= eq && imm <= ne }]>;
def scalar_condition : IntegerCondition<"lg">;
def vector_condition : IntegerCondition<"ne">;

let Size = 8 in {
  def S_CMP : Instruction<(outs SCC:$d), (ins scalar_condition:$p, SSrc32:$a, SSrc32:$b), "s_cmp_${p}32 $a, $b", icmp.Semantics>;

  // One form leaves its mask in any pair of registers, and one in vcc.
  multiclass VectorCompare<Immediate condition, string type, RegisterClass source, code semantics> {
    defvar inputs = (ins condition:$p, source:$a, source:$b);
    def "" : Instruction<(outs Mask:$d), inputs, "v_cmp_${p}" # type # " $d, $a, $b", semantics>;
    def _vcc : Instruction<(outs VCC:$d), inputs, "v_cmp_${p}" # type # " vcc, $a, $b", semantics>;
  }
}
defm V_CMP_32 : VectorCompare<vector_condition, "32", VSrc32, icmp.Semantics>;
let Cost = 2 in defm V_CMP_64 : VectorCompare<vector_condition, "64", VSrc64, icmp.Semantics>;

def S_CSELECT_B32 : Instruction<(outs SGPR32:$d), (ins SSrc32:$a, SSrc32:$b, SCC:$c), "s_cselect_b32 $d, $a, $b", select.Semantics> {
  let Size = 8;
}
def S_MASK_OF_SCC : Instruction<(outs Mask:$d), (ins SCC:$c), "s_cselect_b64 $d, -1, 0", [{ c }]>;
def V_CNDMASK_B32 : VOP3<"v_cndmask_b32", select.Semantics, (ins VSrc32:$b, VSrc32:$a, VSrcMask:$c)>;
def V_CNDMASK_B32_vcc : Instruction<(outs VGPR32:$d), (ins VOffBus32:$b, VOffBus32:$a, VCC:$c),
                                    "v_cndmask_b32 $d, $b, $a, vcc", select.Semantics> {
  let Size = 8;
}
// Whether any lane has its bit set.
let Clobbers = [VCC] in def S_ANY : Instruction<(outs SCC:$d), (ins Mask:$a), "s_and_b64 vcc, exec, $a", [{ a }]>;

defm : BothUnits<(icmp cond:$p, i32:$a, $b), (S_MASK_OF_SCC (S_CMP $p, $a, $b)), (V_CMP_32 $p, $a, $b)>;
def : Pat<(icmp cond:$p, i64:$a, $b), (V_CMP_64 $p, $a, $b)>;

let Types = [i32, i8, i16, f32] in {
  defm : BothUnits<(select $c, $a, $b), (S_CSELECT_B32 $a, $b, (S_ANY $c)), (V_CNDMASK_B32 $b, $a, $c)>;
  def : Pat<(select (icmp cond:$p, i32:$x, $y), $a, $b), (S_CSELECT_B32 $a, $b, (S_CMP $p, $x, $y))>;
  let When = [{ !is_uniform(result) }] in
  def : Pat<(select (one_use (icmp cond:$p, i32:$x, $y)), $a, $b), (V_CNDMASK_B32_vcc $b, $a, (V_CMP_32_vcc $p, $x, $y))>;
}

let Clobbers = [SCC] in {
  class MaskLogic<string mnemonic, code semantics> : Plain<mnemonic, Mask, (ins Mask:$a, Mask:$b), semantics>;
  def S_NOT_MASK : Plain<"s_not_b64", Mask, (ins Mask:$a), [{ !a }]>;
}
def S_AND_MASK : MaskLogic<"s_and_b64", [{ a & b }]>;
def S_ANDN2_MASK : MaskLogic<"s_andn2_b64", [{ a & !b }]>;
def S_OR_MASK : MaskLogic<"s_or_b64", [{ a | b }]>;
def S_XOR_MASK : MaskLogic<"s_xor_b64", [{ a ^ b }]>;

// Machine values have no poison for a select to shield.
def both : PatFrags<(ops $a, $b), [(and $a, $b), (select $a, $b, 0)]>;
def either : PatFrags<(ops $a, $b), [(or $a, $b), (select $a, 1, $b)]>;
let Types = [i1] in {
  def : Pat<(not $a), (S_NOT_MASK $a)>;
  def : Pat<(both $a, $b), (S_AND_MASK $a, $b)>;
  def : Pat<(both $a, (not $b)), (S_ANDN2_MASK $a, $b)>;
  def : Pat<(either $a, $b), (S_OR_MASK $a, $b)>;
  def : Pat<(xor $a, $b), (S_XOR_MASK $a, $b)>;
  def : Pat<(select $c, $a, $b), (S_OR_MASK (S_AND_MASK $a, $c), (S_ANDN2_MASK $b, $c))>;
}
