// Sixteen-bit arithmetic, alone from VI and in pairs from GFX9; and the lanes of short vectors.
// The engine does every other operation on a vector lane by lane.

// `lane_result` is what becomes of the 16 bits `x` and `y`. An operation with `isReversed` has its operands exchanged.
multiclass Short<Op op, string name, Fn lane_result, bit isReversed = true> {
  defvar operands = !if(isReversed, (? $b, $a), (? $a, $b));
  let Predicates = [HasVI] in
  def V_#NAME : Plain<"v_" # name, VGPR32, (ins VFirst16:$a, VSrc16:$b), [{ wrap(lane_result(wrap(a, 16), wrap(b, 16)), 16) }]>;
  let Predicates = [HasGFX9] in
  def V_PK_#NAME : Plain<"v_pk_" # name, VGPR32, (ins VSrcPacked:$a, VSrcPacked:$b),
                         [{ vector(2, 16, |i| lane_result(lane(a, 16, i), lane(b, 16, i))) }]>;
  def : Pat<(op i16:$a, $b), !setdagop(operands, !cast<Instruction>("V_" # NAME))>;
  def : Pat<(op v2i16:$a, $b), !setdagop(operands, !cast<Instruction>("V_PK_" # NAME))>;
}
class OfShorts<code body> : Fn<(ops $x, $y), body>;
defm ADD_U16 : Short<add, "add_u16", OfShorts<[{ x + y }]>>;
defm SUB_U16 : Short<sub, "sub_u16", OfShorts<[{ x - y }]>, false>;
defm MUL_LO_U16 : Short<mul, "mul_lo_u16", OfShorts<[{ x * y }]>>;
defm MIN_U16 : Short<umin, "min_u16", OfShorts<[{ min(x, y) }]>>;
defm MAX_U16 : Short<umax, "max_u16", OfShorts<[{ max(x, y) }]>>;
defm MIN_I16 : Short<smin, "min_i16", OfShorts<[{ min(signed(x), signed(y)) }]>>;
defm MAX_I16 : Short<smax, "max_i16", OfShorts<[{ max(signed(x), signed(y)) }]>>;
defm LSHLREV_B16 : Short<shl, "lshlrev_b16", OfShorts<[{ y << (x & 15) }]>>;
defm LSHRREV_B16 : Short<lshr, "lshrrev_b16", OfShorts<[{ y >> (x & 15) }]>>;
defm ASHRREV_I16 : Short<ashr, "ashrrev_i16", OfShorts<[{ signed(y) >> (x & 15) }]>>;

// The scalar unit has none of them, and extends first.
def zext16 : OutPatFrag<(ops $x), (S_AND_B32 $x, 0xffff)>;
let Predicates = [HasVI], Types = [i16] in {
  def : Pat<(lshr $a, $n), (S_LSHR_B32 (zext16 $a), $n)>;
  def : Pat<(ashr $a, $n), (S_ASHR_I32 (S_SEXT_I32_I16 $a), $n)>;
  def : Pat<(umin $a, $b), (S_MIN_U32 (zext16 $a), (zext16 $b))>;
  def : Pat<(umax $a, $b), (S_MAX_U32 (zext16 $a), (zext16 $b))>;
  def : Pat<(smin $a, $b), (S_MIN_I32 (S_SEXT_I32_I16 $a), (S_SEXT_I32_I16 $b))>;
  def : Pat<(smax $a, $b), (S_MAX_I32 (S_SEXT_I32_I16 $a), (S_SEXT_I32_I16 $b))>;
}

def : Pat<(v2i16 imm:$c), (word [{ c * 0x10001 }])>;
defvar TwoWords = (S_MOV_B64 (pair (word [{ c }]), (word [{ c }])));
def : Pat<(v2i32 imm:$c), TwoWords>;
def : Pat<(v4i32 imm:$c), (pair TwoWords, TwoWords)>;

def : Pat<(pair v2i32:$low, $high), (pair $low, $high)>;
def : Pat<(low_half v4i32:$a), (low_half $a)>;
def : Pat<(high_half v4i32:$a), (high_half $a)>;

// A vector of two is taken apart as an integer. Freezing costs nothing, and keeps one lane's poison from the other.
def bits_of : OutPatFrag<(ops $x), (bitcast (freeze $x))>;
multiclass TwoLanes<ValueType Vector, ValueType Whole, dag low, dag high, PatFrag joined> {
  def : Lower<(extractelement Vector:$v, 0), low>;
  def : Lower<(extractelement Vector:$v, 1), high>;
  def : Lower<(extractelement Vector:$v, $i), (select (icmp eq, $i, 0), low, high)>;

  def : Lower<(insertelement (insertelement Vector:$v, $a, 0), $b, 1), (bitcast (joined $a, $b))>;
  def : Lower<(insertelement Vector:$v, $a, $i),
              (bitcast (joined (select (icmp eq, $i, 0), $a, low), (select (icmp eq, $i, 0), high, $a)))>;
  def : Lower<(select_whole $c, Vector:$a, $b), (bitcast (select $c, (Whole (bits_of $a)), (bits_of $b)))>;
}
def two_shorts : OutPatFrag<(ops $x, $y), (or (i32 (zext (freeze $x))), (shl (zext (freeze $y)), 16))>;
def two_words : OutPatFrag<(ops $x, $y), (pair (freeze $x), (freeze $y))>;
defm : TwoLanes<v2i16, i32, (i16 (trunc (i32 (bits_of $v)))), (i16 (trunc (lshr (i32 (bits_of $v)), 16))), two_shorts>;
defm : TwoLanes<v2i32, i64, (low_half (i64 (bits_of $v))), (high_half (i64 (bits_of $v))), two_words>;

// A vector of four is two of those.
defvar InLowHalf = (icmp ult, $i, 2);
defvar WithinPair = (and $i, 1);
let Types = [v2i32, v4i32, i32] in {
  foreach i = 0...3 in {
    defvar Half = !if(!lt(i, 2), low_half, high_half);
    def : Lower<(extractelement v4i32:$v, i), (extractelement (Half $v), !and(i, 1))>;
    defvar changed = (insertelement (Half $v), $a, !and(i, 1));
    def : Lower<(insertelement v4i32:$v, $a, i), !if(!lt(i, 2), (pair changed, (high_half $v)), (pair (low_half $v), changed))>;
  }
  def : Lower<(extractelement v4i32:$v, $i), (extractelement (select_whole InLowHalf, (low_half $v), (high_half $v)), WithinPair)>;
  def : Lower<(insertelement v4i32:$v, $a, $i),
              (pair (select_whole InLowHalf, (insertelement (low_half $v), $a, WithinPair), (low_half $v)),
                    (select_whole InLowHalf, (high_half $v), (insertelement (high_half $v), $a, WithinPair)))>;
  def : Lower<(select_whole $c, v4i32:$a, $b),
              (pair (select_whole $c, (low_half $a), (low_half $b)), (select_whole $c, (high_half $a), (high_half $b)))>;
}
