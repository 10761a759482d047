// Whole vectors, their halves and single lanes, and lanes that change their width.

defvar LaneNumber = [{ i % lanes(v) }];
defvar LaneStart = [{ i % lanes(v) * width(v) / 8 }];

foreach alike = [!listconcat([f128], FullVectors), HalfVectors] in
foreach Ty = alike in def : Pat<(Ty (bitcast $a)), (value $a)> { let Types = !listremove(alike, [Ty]); }
let Types = HalfVectors in {
  def : Pat<(f64 (bitcast $a)), (value $a)>;
  def : Pat<(bitcast f64:$a), (value $a)>;
}
foreach Ty = [v16i8, v8i16, v4i32, v4f32, v8i8] in def : Pat<(low_half Ty:$a), (value $a)>;

foreach f = Flavours in {
  defvar FromLong = Flavoured<f, "MOVDxr">.I;
  defvar FromQuad = Flavoured<f, "MOVQxr">.I;
  defvar ToLong = Flavoured<f, "MOVDrx">.I;
  defvar ToQuad = Flavoured<f, "MOVQrx">.I;
  defvar Shuffle = Flavoured<f, "PSHUFD">.I;
  defvar JoinQuads = Flavoured<f, "PUNPCKLQ">.I;
  defvar Zero = (Flavoured<f, "ZERO">.I);

  foreach i = 0...2 in
  let Types = [FullVectors, HalfVectors, [v4i8]][i] in {
    defvar name = ["MOVUPS", "MOVSD", "MOVSS"][i];
    def : Pat<(load $p), (Flavoured<f, name # "rm">.I $p)>;
    def : Pat<(store $a, $p), (Flavoured<f, name # "mr">.I $p, $a)>;
  }

  let Types = HalfVectors in {
    def : Pat<(i64 (bitcast $a)), (ToQuad $a)>;
    def : Pat<(bitcast i64:$a), (FromQuad $a)>;
  }
  def : Pat<(i32 (bitcast v4i8:$a)), (ToLong $a)>;
  def : Pat<(v4i8 (bitcast i32:$a)), (FromLong $a)>;

  let Types = [v16i8, v8i16, v4i32, v4f32] in def : Pat<(pair $low, $high), (JoinQuads $low, $high)>;
  foreach Ty = [v16i8, v8i16, v4i32, v4f32] in def : Pat<(high_half Ty:$a), (Shuffle $a, 0xee)>;
  def : Pat<(v8i8 (pair $low, $high)), (Flavoured<f, "PUNPCKLD">.I $low, $high)>;
  def : Pat<(high_half v8i8:$a), (Shuffle $a, 0x55)>;

  //===--------------------------------------------------------------------===//
  // The same in each lane
  //===--------------------------------------------------------------------===//

  def : Pat<(value 0), Zero> { let Types = !listconcat(FullVectors, HalfVectors, [v4i8], MaskVectors); }
  def : Pat<(value -1), (Flavoured<f, "ONES">.I)> { let Types = IntegerVectors; }
  let Types = !listconcat(Bytes.Types, Words.Types, Longs.Types, Singles.Types) in
  def : Pat<(value imm:$c), (Shuffle (FromLong (i32 [{ c * (0xffffffff / ones(c)) }])), 0)>;
  def : Pat<(value imm:$c), (Shuffle (FromQuad (i64 [{ c }])), 0x44)> { let Types = [v2i64, v2f64]; }

  defvar SpreadWords = Flavoured<f, "PSHUFLW">.I;
  let Types = Bytes.Types in
  def : Pat<(splat_vector i8:$a), (Shuffle (SpreadWords (Flavoured<f, "PUNPCKLB">.I (FromLong:$low $a), $low), 0), 0)>;
  def : Pat<(splat_vector i16:$a), (Shuffle (SpreadWords (FromLong $a), 0), 0)> { let Types = Words.Types; }
  def : Pat<(splat_vector i32:$a), (Shuffle (FromLong $a), 0)> { let Types = Longs.Types; }
  def : Pat<(v2i64 (splat_vector i64:$a)), (Shuffle (FromQuad $a), 0x44)>;
  def : Pat<(splat_vector f32:$a), (Shuffle $a, 0)> { let Types = Singles.Types; }
  def : Pat<(v2f64 (splat_vector f64:$a)), (Shuffle $a, 0x44)>;

  //===--------------------------------------------------------------------===//
  // Single lanes
  //===--------------------------------------------------------------------===//

  defvar BytesDown = Flavoured<f, "PSRLDQ">.I;
  defvar LongDown = (Shuffle $v, LaneNumber);
  defvar QuadDown = (Shuffle $v, [{ 0x44 + i % 2 * 0xaa }]);
  foreach Ty = !listconcat(Bytes.Types, Longs.Types) in def : Pat<(extractelement Ty:$v, 0), (ToLong $v)>;
  foreach Ty = Bytes.Types in def : Pat<(extractelement Ty:$v, imm:$i), (ToLong (BytesDown $v, LaneStart))>;
  foreach Ty = Words.Types in def : Pat<(extractelement Ty:$v, imm:$i), (Flavoured<f, "PEXTRW">.I $v, LaneNumber)>;
  foreach Ty = Longs.Types in def : Pat<(extractelement Ty:$v, imm:$i), (ToLong LongDown)>;
  foreach Ty = Singles.Types in def : Pat<(extractelement Ty:$v, imm:$i), LongDown>;
  def : Pat<(extractelement v2i64:$v, 0), (ToQuad $v)>;
  def : Pat<(extractelement v2i64:$v, imm:$i), (ToQuad QuadDown)>;
  def : Pat<(extractelement v2f64:$v, imm:$i), QuadDown>;

  foreach t = IntegerLanes in
  def : Pat<(insertelement $v, $a, imm:$i), (ForLanes<f, "PINSR", t>.I $v, $a, LaneNumber)> { let Types = t.Types; }
  def : Pat<(insertelement 0, $a, 0), (FromLong $a)> { let Types = Longs.Types; }
  defvar JoinLongs = Flavoured<f, "PUNPCKLD">.I;
  defvar AllFour = (insertelement (insertelement (insertelement (insertelement $v, $a, 0), $b, 1), $c, 2), $d, 3);
  def : Pat<(v4f32 AllFour), (JoinQuads (JoinLongs $a, $b), (JoinLongs $c, $d))>;
  def : Pat<(v4i32 AllFour), (JoinQuads (JoinLongs (FromLong $a), (FromLong $b)), (JoinLongs (FromLong $c), (FromLong $d)))>;
  def : Pat<(v2i64 (insertelement 0, $a, 0)), (FromQuad $a)>;
  def : Pat<(insertelement v2f64:$v, $a, 0), (Flavoured<f, "SHUFPD">.I $a, $v, 2)>;
  def : Pat<(insertelement v2f64:$v, $a, 1), (JoinQuads $v, $a)>;
  def : Pat<(insertelement $v, $a, imm:$i), (Flavoured<f, "PINSRD">.I $v, (ToLong $a), LaneNumber)> { let Types = Singles.Types; }

  //===--------------------------------------------------------------------===//
  // Wider and narrower lanes
  //===--------------------------------------------------------------------===//

  foreach i = 0...3 in {
    defvar t = [Bytes, Bytes, Words, Longs][i];
    defvar Narrow = [v4i8, v8i8, v4i16, v2i32][i];
    defvar Wide = [v4i16, v8i16, v4i32, v2i64][i];
    def : Pat<(Wide (sext Narrow:$a)), (ForLanes<f, "PMOVSX", t>.I $a)>;
    def : Pat<(Wide (zext Narrow:$a)), (ForLanes<f, "PMOVZX", t>.I $a)>;
    if !not(f.isVex) then {
      defvar Unpack = ForLanes<f, "PUNPCKL", t>.I;
      def : Pat<(Wide (zext Narrow:$a)), (Unpack $a, Zero)>;
      def : Pat<(Wide (sext Narrow:$a)), (Unpack $a, (ForLanes<f, "PCMPGT", t>.I Zero, $a))>;
    }
    if !ne(Narrow, v4i8) then
    def : Pat<(Wide (zext (high_half t.Full:$a))), (ForLanes<f, "PUNPCKH", t>.I $a, Zero)>;
  }

  // Packing saturates, so the lanes are first cut to what fits.
  defvar PackBytes = (Flavoured<f, "PACKUSWB">.I (Flavoured<f, "PAND">.I:$low $a, (v8i16 0xff)), $low);
  def : Pat<(v8i8 (trunc v8i16:$a)), PackBytes>;
  def : Pat<(v4i8 (trunc v4i16:$a)), PackBytes>;
  def : Pat<(v4i16 (trunc v4i32:$a)),
            (Flavoured<f, "PACKSSDW">.I (Flavoured<f, "PSRAD">.I:$low (Flavoured<f, "PSLLD">.I $a, 16), 16), $low)>;
  def : Pat<(v2i32 (trunc v2i64:$a)), (Shuffle $a, 0x88)>;
}

foreach Ty = !listconcat(Singles.Types, Doubles.Types) in def : Pat<(extractelement Ty:$v, 0), (value $v)>;
def : Pat<(splat_vector i8:$a), (VPBROADCASTB (VMOVDxr $a))> { let Types = Bytes.Types; }
def : Pat<(splat_vector i16:$a), (VPBROADCASTW (VMOVDxr $a))> { let Types = Words.Types; }

// SSE2 inserts only words. For a byte, the bits in which it differs from the old one are moved into its place.
let Types = Bytes.Types in
def : Pat<(insertelement $v, $a, imm:$i),
          (PXOR (PSLLDQ (PAND (PXOR (PSRLDQ $v, LaneStart), (MOVDxr $a)), (MOVDxr (i32 0xff))), LaneStart), $v)>;
defvar LowWord = [{ i % lanes(v) * 2 }];
defvar HighWord = [{ i % lanes(v) * 2 + 1 }];
def : Pat<(insertelement $v, $a, imm:$i), (PINSRW (PINSRW $v, $a, LowWord), (SHR32ri $a, 16), HighWord)> { let Types = Longs.Types; }
let Types = Singles.Types in
def : Pat<(insertelement $v, $a, imm:$i), (PINSRW (PINSRW $v, (MOVDrx $a), LowWord), (PEXTRW $a, 1), HighWord)>;
def : Pat<(insertelement v2i64:$v, $a, 0), (SHUFPD (MOVQxr $a), $v, 2)>;
def : Pat<(insertelement v2i64:$v, $a, 1), (PUNPCKLQ $v, (MOVQxr $a))>;

// Widths that are further apart go by way of those between.
multiclass InSteps<ValueType narrow, ValueType between, ValueType wide> {
  foreach Extend = [zext, sext] in def : Lower<(wide (Extend narrow:$a)), (Extend (between (Extend $a)))>;
  def : Lower<(narrow (trunc wide:$a)), (trunc (between (trunc $a)))>;
}
defm : InSteps<v4i8, v4i16, v4i32>;
defm : InSteps<v8i8, v8i16, VectorType<8, i32>>;
defm : InSteps<v4i8, v4i32, VectorType<4, i64>>;
defm : InSteps<v4i16, v4i32, VectorType<4, i64>>;
