// Floats, which only the vector unit computes. The meanings hold with denormals on, as the kernel descriptor asks.

class Registers<ValueType Ty> {
  RegisterClass Result = !if(!eq(Ty.Width, 64), VGPR64, VGPR32);
  RegisterClass Source = !if(!eq(Ty.Width, 64), VSrc64, VSrc32);
}
class Double<string mnemonic, code semantics, dag inputs = (ins VSrc64:$a, VSrc64:$b)> : Plain<mnemonic, VGPR64, inputs, semantics> {
  let Cost = 2;
}
def V_ADD_F32 : VOP2<"v_add_f32", fadd.Semantics>;
def V_SUB_F32 : VOP2<"v_sub_f32", fsub.Semantics>;
def V_MUL_F32 : VOP2<"v_mul_f32", fmul.Semantics>;
def V_FMA_F32 : VOP3<"v_fma_f32", fma.Semantics>;
def V_ADD_F64 : Double<"v_add_f64", fadd.Semantics>;
let AsmString = "v_add_f64 $d, $a, neg($b)" in def V_SUB_F64 : Double<"", fsub.Semantics>;
def V_MUL_F64 : Double<"v_mul_f64", fmul.Semantics>;
def V_FMA_F64 : Double<"v_fma_f64", fma.Semantics, (ins VSrc64:$a, VSrc64:$b, VSrc64:$c)>;

def float_condition : Condition<
    [fcmp_false, oeq, ogt, oge, olt, ole, one, ord, uno, ueq, ugt, uge, ult, ule, une, fcmp_true],
    ["f", "eq", "gt", "ge", "lt", "le", "lg", "o", "u", "nlg", "nle", "nlt", "nge", "ngt", "neq", "tru"], [{ imm < 16 }]>;
defm V_CMP_F32 : VectorCompare<float_condition, "_f32", VSrc32, fcmp.Semantics>;
defm V_CMP_F64 : VectorCompare<float_condition, "_f64", VSrc64, fcmp.Semantics>;

foreach Ty = [f32, f64] in {
  defvar suffix = "_F" # Ty.Width;
  def : Pat<(fadd Ty:$a, $b), (!cast<Instruction>("V_ADD" # suffix) $b, $a)>;
  def : Pat<(fsub Ty:$a, $b), (!cast<Instruction>("V_SUB" # suffix) $a, $b)>;
  def : Pat<(fmul Ty:$a, $b), (!cast<Instruction>("V_MUL" # suffix) $b, $a)>;
  def : Pat<(fma Ty:$a, $b, $c), (!cast<Instruction>("V_FMA" # suffix) $a, $b, $c)>;
  def : Pat<(fcmp cond:$p, Ty:$a, $b), (!cast<Instruction>("V_CMP" # suffix) $p, $a, $b)>;
}

// In the IEEE mode that kernels start in, a signalling NaN wins and a quiet one loses. So the operands are quieted first.
multiclass Extreme<Op op, ValueType Ty, string mnemonic> {
  defvar meaning = [{
    if quieted(a) != a { quieted(a) } else if quieted(b) != b { quieted(b) } else { Ordinary }
  }];
  def "" : Plain<mnemonic, Registers<Ty>.Result, (ins Registers<Ty>.Source:$a, Registers<Ty>.Source:$b), meaning> {
    code Ordinary = op.Semantics;
  }
}
multiclass Extremes<ValueType Ty> {
  defm V_MIN_#NAME : Extreme<minnum, Ty, "v_min_f" # Ty.Width>;
  defm V_MAX_#NAME : Extreme<maxnum, Ty, "v_max_f" # Ty.Width>;
  defvar Min = !cast<Instruction>("V_MIN_" # NAME);
  defvar Max = !cast<Instruction>("V_MAX_" # NAME);
  def : Pat<(canonicalize Ty:$a), (Max $a, $a)>;
  def : Pat<(minnum Ty:$a, $b), (Min (Max $a, $a), (Max $b, $b))>;
  def : Pat<(maxnum Ty:$a, $b), (Max (Max $a, $a), (Max $b, $b))>;
}
defm F32 : Extremes<f32>;
defm F64 : Extremes<f64>;

multiclass Rounds<list<Op> ops, string mnemonic> {
  foreach Ty = [f32, f64] in {
    def _F#Ty.Width : VOP1<mnemonic # "_f" # Ty.Width, ops[0].Semantics, Registers<Ty>.Result, Registers<Ty>.Source>;
    foreach op = ops in def : Pat<(op Ty:$a), (!cast<Instruction>(NAME # "_F" # Ty.Width) $a)>;
  }
}
defm V_FLOOR : Rounds<[floor], "v_floor">;
defm V_CEIL : Rounds<[ceil], "v_ceil">;
defm V_TRUNC : Rounds<[ftrunc], "v_trunc">;
defm V_RNDNE : Rounds<[roundeven, rint, nearbyint], "v_rndne">;

def : Lower<(select $c, f64:$a, $b), (bitcast (select $c, (i64 (bitcast $a)), (bitcast $b)))>;

// Conversions to integers saturate.
multiclass Convert<Op op, ValueType To, ValueType From, string types, code semantics> {
  def "" : VOP1<"v_cvt_" # types, semantics, !if(!eq(To.Width, 64), VGPR64, VGPR32), !if(!eq(From.Width, 64), VSrc64, VFirst32)>;
  def : Pat<(To (op From:$a)), (!cast<Instruction>(NAME) $a)>;
}
foreach Ty = [f32, f64] in {
  defvar n = Ty.Width;
  defm V_CVT_F#n#_I32 : Convert<sitofp, Ty, i32, "f" # n # "_i32", [{ float_from_int(signed(a), width(d)) }]>;
  defm V_CVT_F#n#_U32 : Convert<uitofp, Ty, i32, "f" # n # "_u32", [{ float_from_int(a, width(d)) }]>;
  defm V_CVT_I32_F#n : Convert<fptosi, i32, Ty, "i32_f" # n, [{ clamp_signed(float_to_int(a), 32) }]>;
  defm V_CVT_U32_F#n : Convert<fptoui, i32, Ty, "u32_f" # n, [{ clamp_unsigned(float_to_int(a), 32) }]>;
}
defm V_CVT_F32_F64 : Convert<fptrunc, f32, f64, "f32_f64", [{ float_convert(a, 32) }]>;
defm V_CVT_F64_F32 : Convert<fpext, f64, f32, "f64_f32", [{ float_convert(a, 64) }]>;

// A 64-bit integer is converted as two words. The scaling is exact, so there is one rounding.
def power_of_two : Fn<(ops $x, $n), [{ if width(x) == 32 { 127 + n << 23 } else { 1023 + n << 52 } }]>;
def : Lower<(f64 (uitofp (i64 SplitA))), (fma (uitofp $a1), [{ power_of_two(result, 32) }], (uitofp $a0))>;
def : Lower<(f64 (sitofp (i64 SplitA))), (fma (sitofp $a1), [{ power_of_two(result, 32) }], (uitofp $a0))>;
// For a single, the top 32 bits that matter are enough, with the lowest set if any below it is.
def : Lower<(f32 (uitofp i64:$a)),
            (fmul (uitofp (or (high_half (shl:$top $a, (zext (ctlz:$spare (high_half $a))))), (umin (low_half $top), 1))),
                  (bitcast (shl (sub 159, $spare), 23)))>;
def : Lower<(f32 (sitofp i64:$a)),
            (bitcast (or (bitcast (f32 (uitofp (i64 (abs $a))))), (and (high_half $a), 0x80000000)))>;

let Types = [f32, f64] in {
  let Trusted = "the high word is exact, and so is taking it away; z3 runs out of time on the fused multiply-add" in
  def : Lower<(i64 (fptoui $a)),
              (pair (fptoui (fma (uitofp (i32 (fptoui:$high (fmul $a, [{ power_of_two(a, -32) }])))),
                                 [{ power_of_two(a, 32) | sign_mask(a) }], $a)), $high)>;
  def : Lower<(i64 (fptosi $a)), (select (fcmp olt, $a, 0), (sub 0, (fptoui:$size (fabs $a))), $size)>;
}
