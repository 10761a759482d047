// What works on each lane alone. In `each`, `a` and `b` are the lanes of the operands.

defvar LaneA = "let a = lane(qn, Bits, i); ";
class OneVector<Lanes t, string mnemonic, bits<2> major, bits<5> minor, code each>
    : OnLanes<t, (ins QPR:$qn), mnemonic, "$qn", LaneA # each, [{ 0xffb size major qd 0 minor 100 qn 0 }]>;
class TwoVectors<Lanes t, string mnemonic, code each, code encoding>
    : OnLanes<t, (ins QPR:$qn, QPR:$qm), mnemonic, "$qn, $qm", LaneA # "let b = lane(qm, Bits, i); " # each, encoding>;
class VectorAndWord<Lanes t, string mnemonic, bit u, bits<8> opcode, code each>
    : OnLanes<t, (ins QPR:$qn, GPR:$rm), mnemonic, "$qn, $rm", LaneA # "let b = wrap(rm, Bits); " # each,
              [{ 111 u 1110 00 size qn 1 qd opcode[7:3] 0 opcode[2:0] rm }]>;

//===----------------------------------------------------------------------===//
// Logic
//===----------------------------------------------------------------------===//

class VectorLogic<string mnemonic, bits<3> opcode, code semantics>
    : Binary<mnemonic, semantics, QPR>, Encoded<[{ 111 opcode[2] 1111 00 opcode[1:0] rn 0 rd 0 0x15 rm 0 }]>;
def VAND : VectorLogic<"vand", 0b000, [{ rn & rm }]>;
def VBIC : VectorLogic<"vbic", 0b001, [{ rn & !rm }]>;
def VORR : VectorLogic<"vorr", 0b010, [{ rn | rm }]>;
def VORN : VectorLogic<"vorn", 0b011, [{ rn | !rm }]>;
def VEOR : VectorLogic<"veor", 0b100, [{ rn ^ rm }]>;
def VMVN : Unary<"vmvn", [{ !rm }], QPR>, Encoded<[{ 0xffb0 rd 0 0x5c rm 0 }]>;

let Types = MveVectors in {
  def : Pat<(and $a, $b), (VAND $a, $b)>;
  def : Pat<(and $a, (not $b)), (VBIC $a, $b)>;
  def : Pat<(or $a, $b), (VORR $a, $b)>;
  def : Pat<(or $a, (not $b)), (VORN $a, $b)>;
  def : Pat<(xor $a, $b), (VEOR $a, $b)>;
  def : Pat<(not $a), (VMVN $a)>;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

// An instruction that does to each lane just what an operation does, and the rule that selects it.
multiclass EachLane<Op op, Lanes t, string mnemonic, bits<2> major, bits<5> minor> {
  def "" : OneVector<t, mnemonic, major, minor, op.Semantics>;
  def : Pat<(op t.Vector:$a), (!cast<Instruction>(NAME) $a)>;
}
multiclass EachPair<Op op, Lanes t, string mnemonic, bit u, bits<5> opcode> {
  def "" : TwoVectors<t, mnemonic, op.Semantics, [{ 111 u 1111 00 size qn 0 qd 0 opcode[4:1] 010 opcode[0] qm 0 }]>;
  def : Pat<(op t.Vector:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
multiclass EachWithWord<Op op, Lanes t, string mnemonic, bits<8> opcode> {
  def "" : VectorAndWord<t, mnemonic, 0, opcode, op.Semantics>;
  def : Pat<(op t.Vector:$a, (splat_vector t.Scalar:$b)), (!cast<Instruction>(NAME) $a, $b)>;
}
multiclass EachHighProduct<Op op, Lanes t, string mnemonic, bit u> {
  def "" : TwoVectors<t, mnemonic, op.Semantics, [{ 111 u 1110 00 size qn 1 qd 0 0xe0 qm 1 }]>;
  def : Pat<(op t.Vector:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}

foreach t = AllLanes in {
  defm VADD#t : EachPair<add, t, "vadd.i", 0, 0b10000>;
  defm VSUB#t : EachPair<sub, t, "vsub.i", 1, 0b10000>;
  defm VMUL#t : EachPair<mul, t, "vmul.i", 0, 0b10011>;
  defm VQADDs#t : EachPair<sadd_sat, t, "vqadd.s", 0, 0b00001>;
  defm VQADDu#t : EachPair<uadd_sat, t, "vqadd.u", 1, 0b00001>;
  defm VQSUBs#t : EachPair<ssub_sat, t, "vqsub.s", 0, 0b00101>;
  defm VQSUBu#t : EachPair<usub_sat, t, "vqsub.u", 1, 0b00101>;
  defm VMAXs#t : EachPair<smax, t, "vmax.s", 0, 0b01100>;
  defm VMAXu#t : EachPair<umax, t, "vmax.u", 1, 0b01100>;
  defm VMINs#t : EachPair<smin, t, "vmin.s", 0, 0b01101>;
  defm VMINu#t : EachPair<umin, t, "vmin.u", 1, 0b01101>;
  defm VMULHs#t : EachHighProduct<mulhs, t, "vmulh.s", 0>;
  defm VMULHu#t : EachHighProduct<mulhu, t, "vmulh.u", 1>;

  defm VADDr#t : EachWithWord<add, t, "vadd.i", 0b01111100>;
  defm VSUBr#t : EachWithWord<sub, t, "vsub.i", 0b11111100>;
  defm VMULr#t : EachWithWord<mul, t, "vmul.i", 0b11110110>;

  defm VABS#t : EachLane<abs, t, "vabs.s", 0b01, 0b00110>;
  defm VCLZ#t : EachLane<ctlz, t, "vclz.i", 0b00, 0b01001>;
  def VNEG#t : OneVector<t, "vneg.s", 0b01, 0b00111, "-a">;
  def : Pat<(sub 0, t.Vector:$a), (For<"VNEG", t>.I $a)>;

  // It reverses so many of the low bits, and clears the rest.
  def VBRSR#t : VectorAndWord<t, "vbrsr.", 1, 0b11110110, "reverse_bits(a) >> Bits - min(wrap(b, 8), Bits)">;
  def : Pat<(bitreverse t.Vector:$a), (For<"VBRSR", t>.I $a, t.Bits)>;
}

class ReverseBytes<int span, bits<5> minor>
    : OnLanes<x8, (ins QPR:$qn), "vrev" # span # ".", "$qn", "lane(qn, 8, i ^ Span / 8 - 1)", [{ 0xffb0 qd 0 minor 100 qn 0 }]> {
  int Span = span;
}
def VREV16 : ReverseBytes<16, 0b00010>;
def VREV32 : ReverseBytes<32, 0b00001>;
def : Pat<(bswap x16.Vector:$a), (VREV16 $a)>;
def : Pat<(bswap x32.Vector:$a), (VREV32 $a)>;

//===----------------------------------------------------------------------===//
// Shifts
//===----------------------------------------------------------------------===//

// The field of an amount starts with a 1 that tells the width of a lane.
class LaneDistance<Lanes t> : UImm<!logtwo(t.Bits)> { let Valid = [{ imm > 0 }]; }
class ShiftLanes<Lanes t, string mnemonic, bit u, bit is_right, code each>
    : OnLanes<t, (ins QPR:$qn, LaneDistance<t>:$n), mnemonic, "$qn, #$n", LaneA # each,
              !if(is_right, [{ 111 u 1111 10 Mark Negated qd 0 0x05 qn 0 }], [{ 111 u 1111 10 Mark n qd 0 0x55 qn 0 }])> {
  string Mark = !substr("001", t.Log);
  string Negated = "{-n}[" # !add(t.Log, 2) # ":0]";
}
class ShiftByLanes<Lanes t, string mnemonic, bit u, string number>
    : TwoVectors<t, mnemonic, "shifted_left_by_byte(" # number # ", Bits, signed(b, 8))",
                 [{ 111 u 1111 00 size qm 0 qd 0 0x44 qn 0 }]>;

foreach t = AllLanes in {
  def VSHLi#t : ShiftLanes<t, "vshl.i", 0, false, "a << n">;
  def VSHRs#t : ShiftLanes<t, "vshr.s", 0, true, "signed(a) >> n">;
  def VSHRu#t : ShiftLanes<t, "vshr.u", 1, true, "a >> n">;
  def VSHLs#t : ShiftByLanes<t, "vshl.s", 0, "signed(a)">;
  def VSHLu#t : ShiftByLanes<t, "vshl.u", 1, "a">;

  defvar Negate = For<"VNEG", t>.I;
  def : Pat<(shl t.Vector:$a, $n), (For<"VSHLu", t>.I $a, $n)>;
  def : Pat<(lshr t.Vector:$a, $n), (For<"VSHLu", t>.I $a, (Negate $n))>;
  def : Pat<(ashr t.Vector:$a, $n), (For<"VSHLs", t>.I $a, (Negate $n))>;
  let When = [{ n > 0 && n < width(a) }] in {
    def : Pat<(shl t.Vector:$a, imm:$n), (For<"VSHLi", t>.I $a, [{ n }])>;
    def : Pat<(lshr t.Vector:$a, imm:$n), (For<"VSHRu", t>.I $a, [{ n }])>;
    def : Pat<(ashr t.Vector:$a, imm:$n), (For<"VSHRs", t>.I $a, [{ n }])>;
  }
}
