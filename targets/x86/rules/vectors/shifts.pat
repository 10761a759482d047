// Shifts of lanes. Bytes have none of their own, and before AVX2 all lanes shift by the same amount.

class Shifting<Op op, Direction direction> {
  Op Of = op;
  Direction Way = direction;
  string Stem = "P" # !toupper(direction.Stem);
}
defvar Unsigned = [Shifting<shl, Left>, Shifting<lshr, Right>];
defvar AllShifts = !listconcat(Unsigned, [Shifting<ashr, RightSigned>]);

// `x` shifted by `amount`, an expression. Bytes go as words, and lose what came from their neighbours.
class ShiftedBy<Flavour f, Shifting s, Lanes t, dag x, code amount> {
  defvar Kept = "0xff " # !if(!eq(s.Way, Left), "<< ", ">> ") # amount;
  dag Lanes = !if(!eq(t, Bytes), (Flavoured<f, "PAND">.I (ForLanes<f, s.Stem, Words>.I x, amount), (v16i8 Kept)),
                  (ForLanes<f, s.Stem, !if(!eq(t, Bytes), Words, t)>.I x, amount));
}

// The lanes of `x` in which `$n` has the bit `step` set are shifted by that power of two.
class ShiftStep<Flavour f, Shifting s, Lanes t, dag x, int step> {
  defvar name = "before" # step;
  defvar Before = !setdagname((value ?), 0, name);
  defvar Bit = (t.Full !shl(1, step));
  defvar IsSet = (ForLanes<f, "PCMPEQ", t>.I (Flavoured<f, "PAND">.I $n, Bit), Bit);
  defvar Xor = Flavoured<f, "PXOR">.I;
  defvar Shifted = ShiftedBy<f, s, t, !setdagname((value x), 0, name), !cast<string>(!shl(1, step))>.Lanes;
  dag After = (Xor (Flavoured<f, "PAND">.I (Xor Shifted, Before), IsSet), Before);
}

foreach f = Flavours in {
  foreach t = IntegerLanes in
  foreach s = !if(!or(!eq(t, Bytes), !eq(t, Quads)), Unsigned, AllShifts) in
  let Types = t.Types in {
    def : Pat<(s.Of $a, imm:$n), ShiftedBy<f, s, t, (value $a), "n % width(a)">.Lanes>;
    if !ne(t, Quads) then
    def : Pat<(s.Of $a, $n), !foldl((value $a), !range(!logtwo(t.Bits)), x, step, ShiftStep<f, s, t, x, step>.After)>;
  }

  foreach s = AllShifts in {
    def : Pat<(s.Of v8i16:$a, (splat_vector i16:$n)), (ForLanes<f, s.Stem # "X", Words>.I $a, (Flavoured<f, "MOVDxr">.I (MOVZX16_32rr $n)))>;
    def : Pat<(s.Of v4i32:$a, (splat_vector i32:$n)), (ForLanes<f, s.Stem # "X", Longs>.I $a, (Flavoured<f, "MOVDxr">.I $n))>;
  }
  foreach s = Unsigned in {
    defvar Shift = ForLanes<f, s.Stem # "X", Quads>.I;
    def : Pat<(s.Of v2i64:$a, (splat_vector i64:$n)), (Shift $a, (Flavoured<f, "MOVQxr">.I $n))>;
    def : Pat<(s.Of v2i64:$a, $n), (Flavoured<f, "SHUFPD">.I (Shift $a, $n), (Shift $a, (Flavoured<f, "PSHUFD">.I $n, 0xee)), 2)>;
  }
}

foreach s = AllShifts in def : EachLane<s.Of, ForLanes<Avx, s.Stem # "V", Longs>.I, Longs.Types>;
foreach s = Unsigned in def : EachLane<s.Of, ForLanes<Avx, s.Stem # "V", Quads>.I, Quads.Types>;

// A signed shift is an unsigned one, after which the sign is extended from where it has gone.
let Types = !listconcat(Bytes.Types, Quads.Types) in {
  def : Lower<(ashr $a, $n), (sub (xor (lshr $a, $n), (lshr:$sign [{ sign_mask(a) }], $n)), $sign)>;
  defvar Sign = [{ sign_mask(a) >> n % width(a) }];
  def : Lower<(ashr $a, imm:$n), (sub (xor (lshr $a, $n), Sign), Sign)>;
}
