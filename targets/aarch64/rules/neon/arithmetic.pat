// Advanced SIMD: what works on each lane alone. A vector of 64 bits goes through the instructions for 128, since the
// lanes above it do not matter.

// How a register is divided into lanes.
class Arrangement<string letter, ValueType long, list<ValueType> short, ValueType mask> {
  string Letter = letter;
  int Bits = long.Width;
  int Count = long.Lanes;
  string Text = "." # Count # letter;
  int Log = !logtwo(!div(Bits, 8));
  ValueType Long = long;
  list<ValueType> Short = short;
  list<ValueType> Types = !listconcat([long], short);
  ValueType Mask = mask;
}
def B16 : Arrangement<"b", v16i8, [v8i8], v16i1>;
def H8 : Arrangement<"h", v8i16, [v4i16], v8i1>;
def S4 : Arrangement<"s", v4i32, [v2i32], v4i1>;
def D2 : Arrangement<"d", v2i64, [], v2i1>;
def S4F : Arrangement<"s", v4f32, [v2f32], v4i1>;
def D2F : Arrangement<"d", v2f64, [], v2i1>;
defvar IntegerVectors = !listconcat(B16.Types, H8.Types, S4.Types, D2.Types);

// In `operands`, each `@` is the arrangement. `size` is its two bits in an encoding, and `sz` the lower of them.
class Vector<Arrangement t, dag inputs, string mnemonic, string operands, code semantics, code encoding>
    : Inst<(outs VR:$rd), inputs, mnemonic # " ${rd}" # !subst("@", t.Text, "@, " # operands), semantics, encoding> {
  int Bits = t.Bits;
  int Count = t.Count;
  bits<2> size = t.Log;
  bit sz = size{0};
}

// `each` gives a lane from those of the operands, `a` and `b`.
class OneVector<Arrangement t, string mnemonic, code each, code encoding>
    : Vector<t, (ins VR:$rn), mnemonic, "${rn}@", [{ vector(Count, Bits, |i| of_lane(lane(rn, Bits, i))) }], encoding> {
  Fn of_lane = Fn<(ops $a), each>;
}
class TwoVectors<Arrangement t, string mnemonic, code each, code encoding>
    : Vector<t, (ins VR:$rn, VR:$rm), mnemonic, "${rn}@, ${rm}@",
             [{ vector(Count, Bits, |i| of_lanes(lane(rn, Bits, i), lane(rm, Bits, i))) }], encoding> {
  Fn of_lanes = Fn<(ops $a, $b), each>;
}
class IntegerUnary<Arrangement t, string mnemonic, bit u, bits<5> opcode, code each>
    : OneVector<t, mnemonic, each, [{ 01 u 01110 size 10000 opcode 10 rn rd }]>;
class IntegerBinary<Arrangement t, string mnemonic, bit u, bits<5> opcode, code each>
    : TwoVectors<t, mnemonic, each, [{ 01 u 01110 size 1 rm opcode 1 rn rd }]>;
// For floats, the upper bit of `size` is a part of the opcode.
class FloatsUnary<Arrangement t, string mnemonic, bit u, bits<6> opcode, code each>
    : OneVector<t, mnemonic, each, [{ 01 u 01110 opcode[5] sz 10000 opcode[4:0] 10 rn rd }]>;
class FloatsBinary<Arrangement t, string mnemonic, bit u, bits<6> opcode, code each>
    : TwoVectors<t, mnemonic, each, [{ 01 u 01110 opcode[5] sz 1 rm opcode[4:0] 1 rn rd }]>;

// The instruction of this name for that arrangement.
class For<string name, Arrangement t> {
  Instruction I = !cast<Instruction>(name # t);
}

//===----------------------------------------------------------------------===//
// Logic
//===----------------------------------------------------------------------===//

class VectorLogic<string mnemonic, bits<3> opcode, code semantics, dag first = (ins)>
    : Vector<B16, !con(first, (ins VR:$rn, VR:$rm)), mnemonic, "${rn}@, ${rm}@", semantics,
             [{ 01 opcode[2] 01110 opcode[1:0] 1 rm 000111 rn rd }]>;
def ANDv : VectorLogic<"and", 0b000, [{ rn & rm }]>;
def BICv : VectorLogic<"bic", 0b001, [{ rn & !rm }]>;
def ORRv : VectorLogic<"orr", 0b010, [{ rn | rm }]>;
def EORv : VectorLogic<"eor", 0b100, [{ rn ^ rm }]>;
let Constraints = "$rd = $mask" in def BSL : VectorLogic<"bsl", 0b101, [{ mask & rn | !mask & rm }], (ins VR:$mask)>;
def NOTv : Vector<B16, (ins VR:$rn), "mvn", "${rn}@", [{ !rn }], [{ 01101110 00 10000 00101 10 rn rd }]>;
let isAlias = true in def MOVv : Vector<B16, (ins VR:$rn), "mov", "${rn}@", [{ rn }], [{ 01001110 10 1 rn 000111 rn rd }]>;

def : Copy<VR, VR, (MOVv $source)>;
def : Pat<(freeze $a), (value $a)> { let Types = !listconcat(QuadWords, Masks); }

let Types = !listconcat(IntegerVectors, Masks) in {
  def : Pat<(and $a, $b), (ANDv $a, $b)>;
  def : Pat<(and $a, (not $b)), (BICv $a, $b)>;
  def : Pat<(or $a, $b), (ORRv $a, $b)>;
  def : Pat<(xor $a, $b), (EORv $a, $b)>;
  def : Pat<(not $a), (NOTv $a)>;
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

// An instruction that does to each lane just what an operation does, and the rule that selects it.
multiclass EachLane<Op op, Arrangement t, string mnemonic, bit u, bits<5> opcode> {
  def "" : IntegerUnary<t, mnemonic, u, opcode, op.Semantics>;
  def : Pat<(op $a), (!cast<Instruction>(NAME) $a)> { let Types = t.Types; }
}
multiclass EachPair<Op op, Arrangement t, string mnemonic, bit u, bits<5> opcode> {
  def "" : IntegerBinary<t, mnemonic, u, opcode, op.Semantics>;
  def : Pat<(op $a, $b), (!cast<Instruction>(NAME) $a, $b)> { let Types = t.Types; }
}

// The low byte of a lane is a signed amount, by which the other goes left.
def shifted_by_byte : Fn<(ops $v, $amount), [{
  let n = signed(amount, 8);
  if n >= 0 { v << min(n, width(amount)) } else { v >> min(-n, width(amount)) }
}]>;

// The field of an amount starts with a 1 that tells the size of a lane.
class LaneAmount<int size, int least> : UImm<!add(!logtwo(size), least)> { let Valid = [{ imm >= least && imm < size + least }]; }
class ShiftLanes<Arrangement t, string mnemonic, bit u, bit is_right, code each>
    : Vector<t, (ins VR:$rn, LaneAmount<t.Bits, is_right>:$n), mnemonic, "${rn}@, #$n",
             [{ vector(Count, Bits, |i| of_lane(lane(rn, Bits, i), n)) }],
             !if(is_right, [{ 01 u 011110 Mark Negated 000001 rn rd }], [{ 01 u 011110 Mark n 010101 rn rd }])> {
  string Mark = !substr("0001", t.Log);
  string Negated = "{-n}[" # !add(t.Log, 2) # ":0]";
  Fn of_lane = Fn<(ops $a, $n), each>;
}

foreach t = [B16, H8, S4, D2] in {
  defm ADD#t : EachPair<add, t, "add", 0, 0b10000>;
  defm SUB#t : EachPair<sub, t, "sub", 1, 0b10000>;
  defm SQADD#t : EachPair<sadd_sat, t, "sqadd", 0, 0b00001>;
  defm UQADD#t : EachPair<uadd_sat, t, "uqadd", 1, 0b00001>;
  defm SQSUB#t : EachPair<ssub_sat, t, "sqsub", 0, 0b00101>;
  defm UQSUB#t : EachPair<usub_sat, t, "uqsub", 1, 0b00101>;
  defm ABS#t : EachLane<abs, t, "abs", 0, 0b01011>;
  def NEG#t : IntegerUnary<t, "neg", 1, 0b01011, [{ -a }]>;

  def SSHL#t : IntegerBinary<t, "sshl", 0, 0b01000, [{ shifted_by_byte(signed(a), b) }]>;
  def USHL#t : IntegerBinary<t, "ushl", 1, 0b01000, [{ shifted_by_byte(a, b) }]>;
  def SHL#t : ShiftLanes<t, "shl", 0, false, [{ a << n }]>;
  def SSHR#t : ShiftLanes<t, "sshr", 0, true, [{ signed(a) >> n }]>;
  def USHR#t : ShiftLanes<t, "ushr", 1, true, [{ a >> n }]>;

  defvar Negate = For<"NEG", t>.I;
  let Types = t.Types in {
    def : Pat<(sub 0, $a), (Negate $a)>;
    def : Pat<(shl $a, $n), (For<"USHL", t>.I $a, $n)>;
    def : Pat<(lshr $a, $n), (For<"USHL", t>.I $a, (Negate $n))>;
    def : Pat<(ashr $a, $n), (For<"SSHL", t>.I $a, (Negate $n))>;
    let When = [{ n > 0 && n < width(a) }] in {
      def : Pat<(shl $a, imm:$n), (For<"SHL", t>.I $a, [{ n }])>;
      def : Pat<(lshr $a, imm:$n), (For<"USHR", t>.I $a, [{ n }])>;
      def : Pat<(ashr $a, imm:$n), (For<"SSHR", t>.I $a, [{ n }])>;
    }
  }
}

foreach t = [B16, H8, S4] in {
  defm MUL#t : EachPair<mul, t, "mul", 0, 0b10011>;
  defm SMAX#t : EachPair<smax, t, "smax", 0, 0b01100>;
  defm UMAX#t : EachPair<umax, t, "umax", 1, 0b01100>;
  defm SMIN#t : EachPair<smin, t, "smin", 0, 0b01101>;
  defm UMIN#t : EachPair<umin, t, "umin", 1, 0b01101>;
  defm CLZ#t : EachLane<ctlz, t, "clz", 1, 0b00100>;
}

// Bits are counted in bytes, and then neighbours are added.
defm CNT : EachLane<ctpop, B16, "cnt", 0, 0b00101>;
class AddNeighbours<Arrangement to, Arrangement from>
    : Vector<to, (ins VR:$rn), "uaddlp", "${rn}" # from.Text,
             [{ vector(Count, Bits, |i| lane(rn, Bits / 2, 2 * i) + lane(rn, Bits / 2, 2 * i + 1)) }],
             [{ 01101110 size 10000 00010 10 rn rd }]> {
  let size = from.Log;
}
def UADDLPH8 : AddNeighbours<H8, B16>;
def UADDLPS4 : AddNeighbours<S4, H8>;
def UADDLPD2 : AddNeighbours<D2, S4>;
def : Pat<(ctpop $a), (UADDLPH8 (CNT $a))> { let Types = H8.Types; }
def : Pat<(ctpop $a), (UADDLPS4 (UADDLPH8 (CNT $a)))> { let Types = S4.Types; }
def : Pat<(ctpop v2i64:$a), (UADDLPD2 (UADDLPS4 (UADDLPH8 (CNT $a))))>;

// That is also how a scalar's bits are counted.
def CNTB8 : Inst<(outs FPR:$rd), (ins FPR:$rn), "cnt ${rd}.8b, ${rn}.8b", [{ vector(8, 8, |i| popcount(lane(rn, 8, i))) }],
                 [{ 00001110 00 10000 00101 10 rn rd }]>;
def ADDV : Inst<(outs FPR8:$rd), (ins FPR:$rn), "addv $rd, ${rn}.8b", [{ fold(8, 0, |sum, i| sum + lane(rn, 8, i)) }],
                [{ 00001110 00 11000 11011 10 rn rd }]>;
def : Pat<(ctpop i32:$a), (FMOVWS (ADDV (CNTB8 (FMOVSW $a))))>;
def : Pat<(ctpop i64:$a), (FMOVXD (ADDV (CNTB8 (FMOVDX $a))))>;

// Reverses the lanes within each run of `span` bits.
class Reverse<Arrangement t, int span>
    : Vector<t, (ins VR:$rn), "rev" # span, "${rn}@", [{ vector(Count, Bits, |i| lane(rn, Bits, i ^ span / Bits - 1)) }],
             [{ 01 u 01110 size 10000 0000 low 10 rn rd }]> {
  bit u = !eq(span, 32);
  bit low = !eq(span, 16);
}
foreach t = [B16, H8, S4] in
foreach span = !filter(span, [16, 32, 64], !gt(span, t.Bits)) in def REV#span#t : Reverse<t, span>;
def RBITv : OneVector<B16, "rbit", [{ reverse_bits(a) }], [{ 01101110 01 10000 00101 10 rn rd }]>;

def : Pat<(bitreverse $a), (RBITv $a)> { let Types = B16.Types; }
foreach t = [H8, S4, D2] in
let Types = t.Types in {
  defvar Swap = For<"REV" # t.Bits, B16>.I;
  def : Pat<(bswap $a), (Swap $a)>;
  def : Pat<(bitreverse $a), (RBITv (Swap $a))>;
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

multiclass EachFloat<Op op, Arrangement t, string mnemonic, bit u, bits<6> opcode> {
  def "" : FloatsUnary<t, mnemonic, u, opcode, op.Semantics>;
  def : Pat<(op $a), (!cast<Instruction>(NAME) $a)> { let Types = t.Types; }
}
multiclass EachFloatPair<Op op, Arrangement t, string mnemonic, bit u, bits<6> opcode> {
  def "" : FloatsBinary<t, mnemonic, u, opcode, op.Semantics>;
  def : Pat<(op $a, $b), (!cast<Instruction>(NAME) $a, $b)> { let Types = t.Types; }
}
multiclass EachConversion<Op op, Arrangement to, Arrangement from, string mnemonic, bit u, bits<6> opcode, code each> {
  def "" : FloatsUnary<to, mnemonic, u, opcode, each>;
  foreach i = !range(to.Types) in def : Pat<(to.Types[i] (op from.Types[i]:$a)), (!cast<Instruction>(NAME) $a)>;
}

foreach t = [S4F, D2F] in {
  defm FADD#t : EachFloatPair<fadd, t, "fadd", 0, 0b011010>;
  defm FSUB#t : EachFloatPair<fsub, t, "fsub", 0, 0b111010>;
  defm FMUL#t : EachFloatPair<fmul, t, "fmul", 1, 0b011011>;
  defm FDIV#t : EachFloatPair<fdiv, t, "fdiv", 1, 0b011111>;
  defm FABS#t : EachFloat<fabs, t, "fabs", 0, 0b101111>;
  defm FNEG#t : EachFloat<fneg, t, "fneg", 1, 0b101111>;
  defm FSQRT#t : EachFloat<sqrt, t, "fsqrt", 1, 0b111111>;

  let Constraints = "$rd = $ra" in
  def FMLA#t : Vector<t, (ins VR:$ra, VR:$rn, VR:$rm), "fmla", "${rn}@, ${rm}@",
                      [{ vector(Count, Bits, |i| float_fma(lane(rn, Bits, i), lane(rm, Bits, i), lane(ra, Bits, i))) }],
                      [{ 01001110 0 sz 1 rm 110011 rn rd }]>;
  def : Pat<(fma $a, $b, $c), (For<"FMLA", t>.I $c, $a, $b)> { let Types = t.Types; }

  defvar Int = !if(!eq(t, S4F), S4, D2);
  defm FCVTZS#t : EachConversion<fptosi, Int, t, "fcvtzs", 0, 0b111011, [{ clamp_signed(float_to_int(a), width(a)) }]>;
  defm FCVTZU#t : EachConversion<fptoui, Int, t, "fcvtzu", 1, 0b111011, [{ clamp_unsigned(float_to_int(a), width(a)) }]>;
  defm SCVTF#t : EachConversion<sitofp, t, Int, "scvtf", 0, 0b011101, [{ float_from_int(signed(a), width(a)) }]>;
  defm UCVTF#t : EachConversion<uitofp, t, Int, "ucvtf", 1, 0b011101, [{ float_from_int(a, width(a)) }]>;
}
