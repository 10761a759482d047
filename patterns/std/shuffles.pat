// Shuffles, for a target that has instructions for them. The back end looks for `shuffle` by name, and cuts each
// `shufflevector` into shuffles of whole registers. One that no rule takes is done lane by lane.

#ifndef PATSEL_SHUFFLES
#define PATSEL_SHUFFLES

include "lanes.pat"
include "lowering.pat"

// For an Op that is not lane-wise: a number with a bit set for each lane of the result that is poison in any case.
class PoisonsLanes<code lanes> {
  code PoisonLanes = lanes;
}

// A mask has a byte for each lane of the result. That counts through the lanes of `a` and then those of `b`,
// or else has its top bit set, and the lane is poison.
def picked_lane : Fn<(ops $mask, $i, $n), [{ mask >> 8 * i & 2 * n - 1 }]>;
def is_unpicked : Fn<(ops $mask, $i), [{ bit(mask, 8 * i + 7) }]>;

def shuffle : Op<(AnyType AnyType:$a, AnyType:$b, i128:$mask), [{
  vector(lanes(a), width(a), |i| {
    let from = picked_lane(mask, i, lanes(a));
    if from < lanes(a) { lane(a, width(a), from % lanes(a)) } else { lane(b, width(a), from % lanes(a)) }
  })
}]>, PoisonsLanes<[{ vector(lanes(a), 1, |i| int(is_unpicked(mask, i))) }]>, MovesLanes<(ops $a, $b)> {
  let Accepts = [{ lanes(a) > 1 && lanes(a) <= 16 }];
}

// The number whose byte `i`, of 16, is the expression `each`. A guard has no loops, so this spells one out.
class SixteenBytes<string each> {
  code Value = "(" # !interleave(!foreach(i, !range(16), "{ let i = " # i # "; wrap(" # each # ", 8) << 8 * i }"), " | ") # ")";
}
// A 1 in each of the first `n` bytes of a mask that picks a lane.
def picking_bytes : Fn<(ops $mask, $n), [{ !mask >> 7 & 0x01010101_01010101_01010101_01010101 >> 128 - 8 * n }]>;

// Whether each lane `i` of `n` that is not poison is lane `pick`, counted modulo `modulus`.
class MaskTest<string pick, string modulus> {
  code Holds = "let n = lanes(a); (mask ^ " # SixteenBytes<pick>.Value # ") & picking_bytes(mask, n) * (" # modulus # " - 1) == 0";
}

// (Picks<"2 * i"> $a, $b) matches a shuffle whose lane `i` is that lane of `$a` and then `$b`, which have `n` lanes
// each. It tries the operands both ways round, and one operand as both.
class Picks<string pick> : ComplexPattern<[
  Form<(shuffle $a, $b, imm:$mask), (ops $a, $b), MaskTest<pick, "2 * n">.Holds>,
  Form<(shuffle $a, $b, imm:$mask), (ops $b, $a), MaskTest<"n ^ (" # pick # ")", "2 * n">.Holds>,
  Form<(shuffle $a, $a, imm:$mask), (ops $a, $a), MaskTest<pick, "n">.Holds>,
]>;

// (PicksOfOne<"i ^ 1"> $a) matches a shuffle of one vector.
class PicksOfOne<string pick> : ComplexPattern<[
  Form<(shuffle $a, $a, imm:$mask), (ops $a), MaskTest<pick, "n">.Holds>,
]>;

// For guards of your own: if lane `i` picks `first + step * i` wherever it is not poison, this is `first`.
def first_pick : Fn<(ops $mask, $n, $step), [{
  let i = trailing_zeros(picking_bytes(mask, n), 128) / 8 % 16;
  picked_lane(mask, i, n) - step * i
}]>;

// The 16 indices by which a table lookup takes from operand `side`, 0 or 1, the bytes that it gives the result, for
// `n` lanes of `size` bytes. The other indices are 255.
def byte_index : Fn<(ops $from, $within, $n, $size, $side), [{
  if (from >= n) == (side == 1) { (from & n - 1) * size + within } else { 255 }
}]>;
def byte_indices : Fn<(ops $mask, $n, $size, $side),
                      SixteenBytes<"byte_index(picked_lane(mask, i / size, n), i % size, n, size, side)">.Value>;

#endif
