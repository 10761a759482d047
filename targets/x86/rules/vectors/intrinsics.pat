// The intrinsics that `emmintrin.h` and `tmmintrin.h` use where LLVM has no generic operation.

// `llvm.x86.NAME` is one instruction on two vectors.
multiclass VectorIntrinsic<string instruction, Lanes to, Lanes from, code semantics> {
  let isLaneWise = false in def "" : Op<(to.Full from.Full:$a, from.Full:$b), semantics>;
  foreach f = Flavours in def : Pat<(!cast<Op>(NAME) $a, $b), (Flavoured<f, instruction>.I $a, $b)>;
}
multiclass LaneIntrinsic<string instruction, Lanes to, Lanes from, string each>
    : VectorIntrinsic<instruction, to, from, "vector(lanes(result), width(result), |i| { let a = lane(a, width(result), i); let b = lane(b, width(result), i); " # each # " })">;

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
