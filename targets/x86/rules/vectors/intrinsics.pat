// The intrinsics that `immintrin.h` and Rust's `core::arch` use where LLVM has no generic operation.

// `llvm.x86.NAME` is one instruction on two vectors.
multiclass VectorIntrinsic<string instruction, Lanes to, Lanes from, code semantics> {
  let isLaneWise = false in def "" : Op<(to.Full from.Full:$a, from.Full:$b), semantics>;
  foreach f = Flavours in def : Pat<(!cast<Op>(NAME) $a, $b), (Flavoured<f, instruction>.I $a, $b)>;
}
multiclass LaneIntrinsic<string instruction, Lanes to, Lanes from, string each>
    : VectorIntrinsic<instruction, to, from, "vector(128 / width(result), width(result), |i| { let a = lane(a, width(result), i); let b = lane(b, width(result), i); " # each # " })">;

defm int_x86_sse2_pavg_b : LaneIntrinsic<"PAVGB", Bytes, Bytes, Average>;
defm int_x86_sse2_pavg_w : LaneIntrinsic<"PAVGW", Words, Words, Average>;
defm int_x86_sse2_pmulh_w : LaneIntrinsic<"PMULHW", Words, Words, mulhs.Semantics>;
defm int_x86_sse2_pmulhu_w : LaneIntrinsic<"PMULHUW", Words, Words, mulhu.Semantics>;
defm int_x86_sse2_pmadd_wd : LaneIntrinsic<"PMADDWD", Longs, Words, SumOfProducts>;
defm int_x86_sse2_psad_bw : LaneIntrinsic<"PSADBW", Quads, Bytes, SumOfDifferences>;
defm int_x86_sse2_packsswb_128 : VectorIntrinsic<"PACKSSWB", Bytes, Words, [{ packed_signed(a, b, 8) }]>;
defm int_x86_sse2_packuswb_128 : VectorIntrinsic<"PACKUSWB", Bytes, Words, [{ packed_unsigned(a, b, 8) }]>;
defm int_x86_sse2_packssdw_128 : VectorIntrinsic<"PACKSSDW", Words, Longs, [{ packed_signed(a, b, 16) }]>;
defm int_x86_ssse3_pshuf_b_128 : VectorIntrinsic<"PSHUFB", Bytes, Bytes, [{ looked_up(a, b) }]>;
defm int_x86_ssse3_pmadd_ub_sw_128 : LaneIntrinsic<"PMADDUBSW", Words, Bytes, SumOfByteProducts>;
defm int_x86_ssse3_pmul_hr_sw_128 : LaneIntrinsic<"PMULHRSW", Words, Words, RoundedProduct>;
defm int_x86_sse41_packusdw : VectorIntrinsic<"PACKUSDW", Words, Longs, [{ packed_unsigned(a, b, 16) }]>;

foreach t = FloatLanes in {
  defvar family = !if(!eq(t, Singles), "sse", "sse2");
  defm int_x86_#family#_min_#t.Letter : LaneIntrinsic<"MIN" # t.Suffix, t, t, [{ if is_less(a, b) { a } else { b } }]>;
  defm int_x86_#family#_max_#t.Letter : LaneIntrinsic<"MAX" # t.Suffix, t, t, [{ if is_less(b, a) { a } else { b } }]>;
}

let isLaneWise = false in {
  def int_x86_pclmulqdq : Op<(v2i64 v2i64:$a, v2i64:$b, i8:$which), [{ carryless_product(a, b, which) }]>;
  def int_x86_sse41_ptestz : Op<(i32 v2i64:$a, v2i64:$b), [{ int(a & b == 0) }]>;
}
foreach f = Flavours in def : Pat<(int_x86_pclmulqdq $a, $b, imm:$which), (Flavoured<f, "PCLMULQDQ">.I $a, $b, [{ which }])>;

// Adding one to the sixteen bits that say which bytes are zero carries only if all are.
class IsAllZeros<Flavour f, dag vector> {
  dag Code = (SHR32ri (ADD32ri (Flavoured<f, "PMOVMSKB">.I (Flavoured<f, "PCMPEQB">.I vector, (Flavoured<f, "ZERO">.I))), 1), 16);
}
foreach f = Flavours in def : Pat<(int_x86_sse41_ptestz $a, $b), IsAllZeros<f, (Flavoured<f, "PAND">.I $a, $b)>.Code>;

// The shifts take one amount for all lanes, which may be their width or more. An optimiser leaves few of these.
multiclass ShiftIntrinsic<Shifting s, Lanes t> {
  let isLaneWise = false in
  def "" : Op<(t.Full t.Full:$x, i32:$n),
              "vector(lanes(x), width(x), |i| { let a = lane(x, width(x), i); let b = n; " # s.Way.Each # " })">;
  foreach f = Flavours in
  def : Pat<(!cast<Op>(NAME) $x, $n), (ForLanes<f, s.Stem # "X", t>.I $x, (Flavoured<f, "MOVDxr">.I $n))>;
}
foreach t = [Words, Longs, Quads] in
foreach s = !if(!eq(t, Quads), Unsigned, AllShifts) in
defm int_x86_sse2_p#s.Way.Stem#i_#t.Letter : ShiftIntrinsic<s, t>;

// These of AVX2 do to each half of their vectors what the shorter ones do.
foreach lane = [i8, i16, i32, i64] in def v#!div(256, lane.Width)#lane : VectorType<!div(256, lane.Width), lane>;
class Doubled<Lanes t> {
  ValueType Type = !cast<ValueType>("v" # !mul(2, t.Count) # t.Scalar);
}
multiclass HalfByHalf<Op half, Instruction instruction, Lanes to, Lanes from> {
  let isLaneWise = false in
  def "" : Op<(Doubled<to>.Type Doubled<from>.Type:$x, Doubled<from>.Type:$y),
              "vector(2, 128, |h| { let a = lane(x, 128, h); let b = lane(y, 128, h); " # half.Semantics # " })">;
  def : Pat<(!cast<Op>(NAME) SplitA, SplitB), (pair (instruction $a0, $b0), (instruction $a1, $b1))>;
}
defm int_x86_avx2_pavg_b : HalfByHalf<int_x86_sse2_pavg_b, VPAVGB, Bytes, Bytes>;
defm int_x86_avx2_pavg_w : HalfByHalf<int_x86_sse2_pavg_w, VPAVGW, Words, Words>;
defm int_x86_avx2_pmadd_wd : HalfByHalf<int_x86_sse2_pmadd_wd, VPMADDWD, Longs, Words>;
defm int_x86_avx2_pmadd_ub_sw : HalfByHalf<int_x86_ssse3_pmadd_ub_sw_128, VPMADDUBSW, Words, Bytes>;
defm int_x86_avx2_psad_bw : HalfByHalf<int_x86_sse2_psad_bw, VPSADBW, Quads, Bytes>;
defm int_x86_avx2_packsswb : HalfByHalf<int_x86_sse2_packsswb_128, VPACKSSWB, Bytes, Words>;
defm int_x86_avx2_packuswb : HalfByHalf<int_x86_sse2_packuswb_128, VPACKUSWB, Bytes, Words>;
defm int_x86_avx2_packssdw : HalfByHalf<int_x86_sse2_packssdw_128, VPACKSSDW, Words, Longs>;
defm int_x86_avx2_packusdw : HalfByHalf<int_x86_sse41_packusdw, VPACKUSDW, Words, Longs>;
defm int_x86_avx2_pshuf_b : HalfByHalf<int_x86_ssse3_pshuf_b_128, VPSHUFB, Bytes, Bytes>;

let isLaneWise = false in def int_x86_avx_ptestz_256 : Op<(i32 v4i64:$a, v4i64:$b), [{ int(a & b == 0) }]>;
def : Pat<(int_x86_avx_ptestz_256 SplitA, SplitB), IsAllZeros<Avx, (VPOR (VPAND $a0, $b0), (VPAND $a1, $b1))>.Code>;
