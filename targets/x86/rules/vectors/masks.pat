// Compares, and the masks that they give. A mask fills its register, so it has the layout of a full vector.

foreach t = IntegerLanes in def : Pat<(t.Full (sext t.Mask:$m)), (value $m)>;

defvar LaneConditions = [oeq, olt, ole, uno, une, uge, ugt, ord];

foreach f = Flavours in {
  defvar Shuffle = Flavoured<f, "PSHUFD">.I;
  defvar Pack = Flavoured<f, "PACKSSWB">.I;

  foreach t = IntegerLanes in {
    def : Pat<(icmp eq, t.Full:$a, $b), (ForLanes<f, "PCMPEQ", t>.I $a, $b)>;
    def : Pat<(icmp sgt, t.Full:$a, $b), (ForLanes<f, "PCMPGT", t>.I $a, $b)>;
  }
  foreach t = FloatLanes in
  foreach number = 0...7 in
  def : Pat<(fcmp LaneConditions[number], t.Full:$a, $b), (ForLanes<f, "CMP", t>.I $a, $b, number)>;

  let Types = !listconcat(FullVectors, MaskVectors) in
  def : Pat<(select $m, $a, $b), !if(f.isVex, (VPBLENDVB $b, $a, $m), (POR (PAND $a, $m), (PANDN $m, $b)))>;

  let Types = MaskVectors in {
    def : Pat<(value 1), (Flavoured<f, "ONES">.I)>;
    def : Pat<(value imm:$c), (Shuffle (Flavoured<f, "MOVDxr">.I (i32 [{ -c }])), 0)>;
    def : Pat<(splat_vector i1:$c), (Flavoured<f, "PSRAD">.I (Flavoured<f, "PSLLD">.I (Shuffle (Flavoured<f, "MOVDxr">.I $c), 0), 31), 31)>;
  }
  foreach t = [Bytes, Words, Longs] in {
    def : Pat<(low_half t.Mask:$m), (ForLanes<f, "PUNPCKL", t>.I $m, $m)>;
    def : Pat<(high_half t.Mask:$m), (ForLanes<f, "PUNPCKH", t>.I $m, $m)>;
    def : Pat<(t.Mask (pair $low, $high)), (Pack $low, $high)>;
  }
  def : Pat<(v8i8 (sext v8i1:$m)), (Pack $m, $m)>;
  def : Pat<(v4i16 (sext v4i1:$m)), (Pack $m, $m)>;
  def : Pat<(v2i32 (sext v2i1:$m)), (Pack $m, $m)>;
  def : Pat<(v4i8 (sext v4i1:$m)), (Pack (Pack:$half $m, $m), $half)>;

  def : Pat<(i16 (bitcast v16i1:$m)), (Flavoured<f, "PMOVMSKB">.I $m)>;
  def : Pat<(zext (i16 (bitcast v16i1:$m))), (Flavoured<f, "PMOVMSKB">.I $m)> { let Types = [i32, i64]; }
  def : Pat<(i8 (bitcast v8i1:$m)), (Flavoured<f, "PMOVMSKB">.I (Pack $m, $m))>;
}

// SSE2 compares quads by their halves.
def : Pat<(icmp eq, v2i64:$a, $b), (PAND (PSHUFD (PCMPEQD:$halves $a, $b), 0xb1), $halves)>;
// Where the upper halves are equal, the borrow out of the lower ones decides.
def : Pat<(icmp sgt, v2i64:$a, $b), (PSHUFD (POR (PAND (PSUBQ $b, $a), (PCMPEQD $a, $b)), (PCMPGTD $a, $b)), 0xf5)>;

foreach t = IntegerLanes in
def : Lower<(icmp ugt, t.Full:$a, $b), (icmp sgt, (xor $a, [{ sign_mask(a) }]), (xor $b, [{ sign_mask(a) }]))>;
let Types = IntegerVectors in
foreach Mask = MaskVectors in def : Lower<(zext Mask:$m), (sub 0, (sext $m))>;

// A short vector is compared and selected as the full one that has its mask.
class ByWayOf<ValueType short, Lanes t> {
  ValueType Short = short;
  Lanes Wide = t;
}
foreach way = [ByWayOf<v8i8, Words>, ByWayOf<v4i8, Longs>, ByWayOf<v4i16, Longs>, ByWayOf<v2i32, Quads>] in {
  defvar Full = way.Wide.Full;
  def : Lower<(icmp cond:$p, way.Short:$a, $b), (icmp $p, (Full (sext $a)), (sext $b))>;
  def : Lower<(select $m, way.Short:$a, $b), (trunc (select $m, (Full (zext $a)), (zext $b)))>;
}

let Types = !listconcat(FullVectors, IntegerVectors, MaskVectors) in
def : Lower<(select_whole $c, $a, $b), (select (splat_vector $c), $a, $b)>;
