// The lanes of short vectors. The engine does their arithmetic lane by lane.

foreach To = WholeWords in
foreach From = !filter(other, WholeWords, !ne(other, To)) in def : Pat<(To (bitcast From:$a)), (value $a)>;

// Bytes and halfwords lie in one word. Freezing costs nothing, and keeps one lane's poison from the others.
let Types = !listconcat(WholeWords, [i16, i8]) in def : Pat<(freeze $a), (value $a)>;
def word_of : OutPatFrag<(ops $v), (i32 (bitcast (freeze $v)))>;
def at_bit : OutPatFrag<(ops $a, $first), (shl (i32 (zext (freeze $a))), $first)>;
multiclass Packed<ValueType Vector> {
  defvar first = (shl $i, !logtwo(Vector.Width));
  defvar ones = !sub(!shl(1, Vector.Width), 1);
  def : Pat<(Vector imm:$c), (MOV_number [{ signed(c * (0xffffffff / ones), 32) }])>;
  def : Pat<(select_whole $c, Vector:$a, $b), (CNDE_INT $c, $b, $a)>;
  def : Lower<(extractelement Vector:$v, $i), (trunc (lshr (word_of $v), first))>;
  def : Lower<(insertelement Vector:$v, $a, $i), (bitcast (or (and (word_of $v), (not (shl ones, first))), (at_bit $a, first)))>;
}
defm : Packed<v4i8>;
defm : Packed<v2i16>;
def : Lower<(insertelement (insertelement v2i16:$v, $a, 0), $b, 1), (bitcast (or (i32 (zext (freeze $a))), (at_bit $b, 16)))>;
def : Lower<(insertelement (insertelement (insertelement (insertelement v4i8:$v, $a, 0), $b, 1), $c, 2), $d, 3),
            (bitcast (or (or (i32 (zext (freeze $a))), (at_bit $b, 8)), (or (at_bit $c, 16), (at_bit $d, 24))))>;

// Words lie in the channels of one register, and the engine halves their vectors until one is left.
defvar Once = (MOV_number [{ signed(c) }]);
def : Pat<(v1i32 imm:$c), Once>;
def : Pat<(v2i32 imm:$c), (pair Once, Once)>;
def : Pat<(v4i32 imm:$c), (pair (pair Once, Once), (pair Once, Once))>;
def : Pat<(extractelement v1i32:$v, $i), (value $v)>;
def : Pat<(insertelement v1i32:$v, $a, $i), (value $a)>;
def : Pat<(select_whole $c, v1i32:$a, $b), (CNDE_INT $c, $b, $a)>;
foreach Vector = [v2i32, v4i32] in {
  def : Pat<(Vector (pair $low, $high)), (pair $low, $high)>;
  def : Pat<(low_half Vector:$v), (low_half $v)>;
  def : Pat<(high_half Vector:$v), (high_half $v)>;
}
