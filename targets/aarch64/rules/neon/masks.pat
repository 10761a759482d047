// Advanced SIMD: compares, and the masks that they give. A mask fills its register, however wide the lanes that were
// compared.

class CompareLanes<Arrangement t, string mnemonic, bit u, bits<5> opcode, string holds>
    : IntegerBinary<t, mnemonic, u, opcode, "-int(" # holds # ")">;
class CompareFloats<Arrangement t, string mnemonic, bit u, bits<6> opcode, string order>
    : FloatsBinary<t, mnemonic, u, opcode,
                   "-int(!float_is_nan(a) && !float_is_nan(b) && float_rank(a) " # order # " float_rank(b))">;

foreach t = [B16, H8, S4, D2] in {
  def CMEQ#t : CompareLanes<t, "cmeq", 1, 0b10001, "a == b">;
  def CMGT#t : CompareLanes<t, "cmgt", 0, 0b00110, "signed(a) > signed(b)">;
  def CMGE#t : CompareLanes<t, "cmge", 0, 0b00111, "signed(a) >= signed(b)">;
  def CMHI#t : CompareLanes<t, "cmhi", 1, 0b00110, "a > b">;
  def CMHS#t : CompareLanes<t, "cmhs", 1, 0b00111, "a >= b">;
}
foreach t = [S4F, D2F] in {
  def FCMEQ#t : CompareFloats<t, "fcmeq", 0, 0b011100, "==">;
  def FCMGE#t : CompareFloats<t, "fcmge", 1, 0b011100, ">=">;
  def FCMGT#t : CompareFloats<t, "fcmgt", 1, 0b111100, ">">;
}

// The mask of half as many lanes, from the low half of another; and the other way.
class Spread<Arrangement t> : OutPatFrag<(ops $m), (For<"ZIP1", t>.I $m, $m)>;
def Packed : OutPatFrag<(ops $m), (UZP1B16 $m, $m)>;

// `ints` is the arrangement of integers with the lanes of `t`.
multiclass CompareFor<Arrangement t, Arrangement ints, dag from, dag to> {
  def : Pat<(t.Mask from), to> { let Types = [t.Long]; }
  foreach Short = t.Short in def : Pat<from, (Spread<ints> to)> { let Types = [Short]; }
}

foreach t = [B16, H8, S4, D2] in {
  defm : CompareFor<t, t, (icmp eq, $a, $b), (For<"CMEQ", t>.I $a, $b)>;
  defm : CompareFor<t, t, (icmp ne, $a, $b), (NOTv (For<"CMEQ", t>.I $a, $b))>;
  defm : CompareFor<t, t, (icmp sgt, $a, $b), (For<"CMGT", t>.I $a, $b)>;
  defm : CompareFor<t, t, (icmp sge, $a, $b), (For<"CMGE", t>.I $a, $b)>;
  defm : CompareFor<t, t, (icmp ugt, $a, $b), (For<"CMHI", t>.I $a, $b)>;
  defm : CompareFor<t, t, (icmp uge, $a, $b), (For<"CMHS", t>.I $a, $b)>;

  defvar Top = !sub(t.Bits, 1);
  defvar Down = For<"USHR", t>.I;
  defvar FromLowBit = (For<"SSHR", t>.I (For<"SHL", t>.I $a, Top), Top);
  def : Pat<(t.Long (sext t.Mask:$m)), (value $m)>;
  def : Pat<(t.Long (zext t.Mask:$m)), (Down $m, Top)>;
  def : Pat<(t.Mask (trunc t.Long:$a)), FromLowBit>;
  foreach Short = t.Short in {
    defvar Half = !cast<ValueType>("v" # Short.Lanes # "i1");
    def : Pat<(Short (sext Half:$m)), (Packed $m)>;
    def : Pat<(Short (zext Half:$m)), (Down (Packed $m), Top)>;
    def : Pat<(Half (trunc Short:$a)), (Spread<t> FromLowBit)>;

    def : Pat<(low_half t.Mask:$m), (Spread<t> $m)>;
    def : Pat<(high_half t.Mask:$m), (For<"ZIP2", t>.I $m, $m)>;
    def : Pat<(t.Mask (pair $low, $high)), (UZP1B16 $low, $high)>;
  }
}
foreach t = [S4F, D2F] in {
  defm : CompareFor<t, S4, (fcmp oeq, $a, $b), (For<"FCMEQ", t>.I $a, $b)>;
  defm : CompareFor<t, S4, (fcmp oge, $a, $b), (For<"FCMGE", t>.I $a, $b)>;
  defm : CompareFor<t, S4, (fcmp ogt, $a, $b), (For<"FCMGT", t>.I $a, $b)>;
}

foreach t = [B16, H8, S4, D2, S4F, D2F] in {
  def : Pat<(select $m, t.Long:$a, $b), (BSL $m, $a, $b)>;
  foreach Short = t.Short in def : Pat<(select $m, Short:$a, $b), (BSL (Packed $m), $a, $b)>;
}
foreach t = [S4F, D2F] in
let Types = t.Types in
def : Pat<(copysign $a, $b), (BSL (For<"USHR", !if(!eq(t, S4F), S4, D2)>.I (MOVIB16 255), 1), $a, $b)>;
foreach Mask = Masks in def : Pat<(select $m, Mask:$a, $b), (BSL $m, $a, $b)>;

// One condition for all lanes.
def Everywhere : OutPatFrag<(ops $c), (DUPB16 (SUBWrr XZR, $c))>;
foreach Mask = Masks in def : Pat<(Mask (splat_vector i1:$c)), (Everywhere $c)>;
let Types = !listconcat(LongVectors, ShortVectors, Masks) in def : Pat<(select_whole $c, $a, $b), (BSL (Everywhere $c), $a, $b)>;
def : Pat<(select $c, f128:$a, $b), (BSL (Everywhere $c), $a, $b)>;
