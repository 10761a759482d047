// Advanced SIMD: shuffles.

def EXT : Vector<B16, (ins VR:$rn, VR:$rm, uimm4:$n), "ext", "${rn}@, ${rm}@, #$n",
                 [{ vector(16, 8, |i| if i + n < 16 { lane(rn, 8, (i + n) % 16) } else { lane(rm, 8, (i + n) % 16) }) }],
                 [{ 01101110 000 rm 0 n 0 rn rd }]>;

// Each byte of `indices` picks one of `table`. Beyond its end, it keeps that of `rest`.
def looked_up : Fn<(ops $table, $indices, $rest), [{
  vector(16, 8, |i| { let from = lane(indices, 8, i); if from < 16 { lane(table, 8, from % 16) } else { lane(rest, 8, i) } })
}]>;
def TBL : Vector<B16, (ins VR:$rn, VR:$rm), "tbl", "{${rn}@}, ${rm}@", [{ looked_up(rn, rm, 0) }],
                 [{ 01001110 000 rm 000 0 00 rn rd }]>;
let Constraints = "$rd = $rest" in
def TBX : Vector<B16, (ins VR:$rest, VR:$rn, VR:$rm), "tbx", "{${rn}@}, ${rm}@", [{ looked_up(rn, rm, rest) }],
                 [{ 01001110 000 rm 000 1 00 rn rd }]>;

foreach t = [B16, H8, S4, D2] in
let Types = !listconcat([t.Long], !filter(float, [v4f32, v2f64], !eq(float.Lanes, t.Count))) in {
  foreach p = PermutationsOf<t>.All in def : Pat<(Picks<p.Pick> $a, $b), (For<!cast<string>(p), t>.I $a, $b)>;
  foreach span = !filter(span, [16, 32, 64], !gt(span, t.Bits)) in
  def : Pat<(PicksOfOne<"i ^ " # !sub(!div(span, t.Bits), 1)> $a), (For<"REV" # span, t>.I $a)>;

  defvar Start = "first_pick(mask, lanes(a), 1) & lanes(a) - 1";
  let When = MaskTest<"i + (" # Start # ")", "2 * n">.Holds in
  def : Pat<(shuffle $a, $b, imm:$mask), (EXT $a, $b, [{ (first_pick(mask, lanes(a), 1) & lanes(a) - 1) * width(a) / 8 }])>;
  let When = MaskTest<"i + (" # Start # ")", "n">.Holds in
  def : Pat<(shuffle $a, $a, imm:$mask), (EXT $a, $a, [{ (first_pick(mask, lanes(a), 1) & lanes(a) - 1) * width(a) / 8 }])>;
}

// Any other shuffle of narrow lanes looks its bytes up. An f128 is how a rule writes 16 bytes that differ.
let isLaneWise = false in {
  def table_lookup : Op<(AnyType AnyType:$table, f128:$indices), [{ looked_up(table, indices, 0) }]>, MovesLanes<(ops $table)>;
  def table_merge : Op<(AnyType AnyType:$rest, AnyType:$table, f128:$indices), [{ looked_up(table, indices, rest) }]>,
                    MovesLanes<(ops $rest, $table)>;
}
let Types = [v16i8, v8i16] in {
  def : Pat<(table_lookup $a, $indices), (TBL $a, $indices)>;
  def : Pat<(table_merge $rest, $a, $indices), (TBX $rest, $a, $indices)>;
  defvar FromFirst = [{ byte_indices(mask, lanes(a), width(a) / 8, 0) }];
  defvar FromSecond = [{ byte_indices(mask, lanes(a), width(a) / 8, 1) }];
  def : Lower<(shuffle $a, $a, imm:$mask), (table_lookup $a, [{ FromFirst & FromSecond }])>;
  def : Lower<(shuffle $a, $b, imm:$mask), (table_merge (table_lookup $a, FromFirst), $b, FromSecond)>;
}
