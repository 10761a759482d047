// Shuffles. Any of longs or quads takes at most three instructions, and so with SSSE3 does any other.

// The byte that has `size` bits for each of `count` lanes: the expression `each` of the lane `i`.
class Control<int count, int size, string each> {
  code Byte = !interleave(!foreach(i, !range(count), "{ let i = " # i # "; wrap(" # each # ", " # size # ") << " # size # " * i }"), " | ");
}
// Whether each lane `i` that is not poison comes from the operand `side`, which is 0 or 1.
class Sides<string side> {
  code Holds = "let n = lanes(a); (mask ^ " # SixteenBytes<"(" # side # ") * n">.Value # ") & picking_bytes(mask, n) * n == 0";
}

// An f128 is how a rule writes 16 bytes that differ.
def byte_lookup : Op<(AnyType AnyType:$table, f128:$indices), [{ looked_up(table, indices) }]>, MovesLanes<(ops $table)>;

foreach f = Flavours in {
  defvar Shuffle = Flavoured<f, "PSHUFD">.I;
  defvar TwoAndTwo = Flavoured<f, "SHUFPS">.I;
  defvar OneAndOne = Flavoured<f, "SHUFPD">.I;

  foreach t = [Bytes, Words, Longs] in
  let Types = !if(!eq(t, Longs), [v4i32, v4f32], [t.Full]) in {
    def : Pat<(Picks<"i / 2 + i % 2 * n"> $a, $b), (ForLanes<f, "PUNPCKL", t>.I $a, $b)>;
    def : Pat<(Picks<"i / 2 + i % 2 * n + n / 2"> $a, $b), (ForLanes<f, "PUNPCKH", t>.I $a, $b)>;
  }

  let Types = [v4i32, v4f32] in {
    defvar Each = Control<4, 2, "picked_lane(mask, i, 4)">.Byte;
    def : Pat<(shuffle $a, $a, imm:$mask), (Shuffle $a, Each)> { let AddedComplexity = 2; }
    def : Pat<(shuffle $a, $b, imm:$mask), (TwoAndTwo $a, $b, Each)> { let When = Sides<"i / 2">.Holds; }
    // Each half of the result is first fetched from both operands.
    def : Pat<(shuffle $a, $b, imm:$mask),
              (TwoAndTwo (TwoAndTwo $a, $b, Control<4, 2, "picked_lane(mask, i % 2, 4)">.Byte),
                         (TwoAndTwo $a, $b, Control<4, 2, "picked_lane(mask, 2 + i % 2, 4)">.Byte),
                         Control<4, 2, "i % 2 + picked_lane(mask, i, 4) / 4 * 2">.Byte)>;
  }

  let Types = [v2i64, v2f64] in {
    defvar Each = Control<2, 1, "picked_lane(mask, i, 2)">.Byte;
    let AddedComplexity = 2 in
    def : Pat<(shuffle $a, $a, imm:$mask), (Shuffle $a, Control<4, 2, "2 * picked_lane(mask, i / 2, 2) + i % 2">.Byte)>;
    def : Pat<(shuffle $a, $b, imm:$mask), (OneAndOne $a, $b, Each)> { let When = Sides<"i">.Holds; }
    def : Pat<(shuffle $a, $b, imm:$mask), (OneAndOne $b, $a, Each)> { let When = Sides<"1 - i">.Holds; }
  }

  // Words that stay in their halves.
  let When = [{ (mask ^ 0x04040404_00000000) & picking_bytes(mask, 8) * 4 == 0 }] in
  def : Pat<(shuffle v8i16:$a, $a, imm:$mask),
            (Flavoured<f, "PSHUFHW">.I (Flavoured<f, "PSHUFLW">.I $a, Control<4, 2, "picked_lane(mask, i, 8)">.Byte),
                                       Control<4, 2, "picked_lane(mask, 4 + i, 8)">.Byte)>;

  let Types = [v16i8, v8i16] in {
    defvar Start = "(first_pick(mask, lanes(a), 1) & lanes(a) - 1)";
    let When = MaskTest<"i + " # Start, "2 * n">.Holds in
    def : Pat<(shuffle $a, $b, imm:$mask), (Flavoured<f, "PALIGNR">.I $b, $a, !strconcat(Start, " * width(a) / 8"))>;
    def : Pat<(byte_lookup $a, $indices), (Flavoured<f, "PSHUFB">.I $a, $indices)>;
  }
}

let Types = [v16i8, v8i16], Predicates = [HasSSSE3] in {
  defvar FromFirst = (byte_lookup $a, [{ byte_indices(mask, lanes(a), width(a) / 8, 0) }]);
  def : Lower<(shuffle $a, $a, imm:$mask), (byte_lookup $a, [{ byte_indices(mask & !(picking_bytes(mask, 16) * lanes(a)), lanes(a), width(a) / 8, 0) }])>;
  def : Lower<(shuffle $a, $b, imm:$mask), (or FromFirst, (byte_lookup $b, [{ byte_indices(mask, lanes(a), width(a) / 8, 1) }]))>;
}
