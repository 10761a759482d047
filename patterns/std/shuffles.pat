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
def picked_lane : Fn<(ops $mask, $i, $n), [{ lane(mask, 8, i) % (2 * n) }]>;
def is_unpicked : Fn<(ops $mask, $i), [{ lane(mask, 8, i) >= 128 }]>;

def shuffle : Op<(AnyType AnyType:$a, AnyType:$b, i128:$mask), [{
  vector(lanes(a), width(a), |i| {
    let from = picked_lane(mask, i, lanes(a));
    if from < lanes(a) { lane(a, width(a), from % lanes(a)) } else { lane(b, width(a), from % lanes(a)) }
  })
}]>, PoisonsLanes<[{ vector(lanes(a), 1, |i| int(is_unpicked(mask, i))) }]>, MovesLanes<(ops $a, $b)> {
  let Accepts = [{ lanes(a) > 1 && lanes(a) <= 16 }];
}

// Whether each lane `i` of `n` that is not poison is lane `pick`, counted modulo `modulus`.
class MaskTest<string pick, string modulus> {
  code Holds = "let n = lanes(a); fold(n, 1, |all, i| all & int(is_unpicked(mask, i) || " #
               "(picked_lane(mask, i, n) ^ (" # pick # ")) % (" # modulus # ") == 0)) == 1";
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
  fold(n, 0, |later, k| if is_unpicked(mask, n - 1 - k) { later } else { picked_lane(mask, n - 1 - k, n) - step * (n - 1 - k) })
}]>;

// The 16 indices by which a table lookup takes from operand `side`, 0 or 1, the bytes that it gives the result.
// The other indices are 255.
def byte_indices : Fn<(ops $mask, $n, $size, $side), [{
  vector(16, 8, |k| {
    let from = picked_lane(mask, k / size, n);
    if k < n * size && from / n == side { from % n * size + k % size } else { 255 }
  })
}]>;

#endif
