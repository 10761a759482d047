// Compares, the one predicate register that they write, and selects. It has a bit for each byte of a vector.

def P0 : Register<"p0">, RegisterNumber<0>;
defvar MveMasks = [x8.Mask, x16.Mask, x32.Mask];
// An i16 is there only on its way between a word and a mask.
let Predicates = [UsesMVE] in def VPR : RegisterClass<!listconcat([i16], MveMasks), [P0]>;

def ReadMask : Instruction<(outs GPR:$rt), (ins VPR:$p), "vmrs $rt, p0", [{ p }]>, Encoded<[{ 0xeefd rt 0xa10 }]>;
def WriteMask : Instruction<(outs VPR:$p), (ins GPR:$rt), "vmsr p0, $rt", [{ rt }]>, Encoded<[{ 0xeeed rt 0xa10 }]>;
def VPNOT : Instruction<(outs VPR:$p), (ins VPR:$before), "vpnot", [{ !before }]>, Encoded<[{ 0xfe310f4d }]>;
def VPSEL : Instruction<(outs QPR:$qd), (ins VPR:$p, QPR:$qn, QPR:$qm), "vpsel $qd, $qn, $qm",
                        [{ vector(16, 8, |i| if bit(p, i) { lane(qn, 8, i) } else { lane(qm, 8, i) }) }]>,
    Encoded<[{ 0xfe3 qn 1 qd 0 0xf0 qm 1 }]>;
def : Copy<GPR, VPR, (ReadMask $source)>;
def : Copy<VPR, GPR, (WriteMask $source)>;

//===----------------------------------------------------------------------===//
// Compares
//===----------------------------------------------------------------------===//

// The text of a condition starts with the type that it reads the lanes as.
class LaneCondition<Lanes t> : UImm<3> {
  let Names = !foreach(name, ["i@ eq", "i@ ne", "u@ cs", "u@ hi", "s@ ge", "s@ lt", "s@ gt", "s@ le"],
                       !subst("@", !cast<string>(t.Bits), name));
}
def lanes_pass : Fn<(ops $cc, $a, $b), [{
  if cc < 2 { (a == b) != bit(cc, 0) } else if cc == 2 { a >= b } else if cc == 3 { a > b }
  else if cc < 6 { (signed(a) >= signed(b)) != bit(cc, 0) } else { (signed(a) > signed(b)) != bit(cc, 0) }
}]>;
defvar LaneTest = [{
  if p == eq { 0 } else if p == ne { 1 } else if p == uge { 2 } else if p == ugt { 3 } else if p == sge { 4 }
  else if p == slt { 5 } else if p == sgt { 6 } else { 7 }
}];

class CompareLanes<Lanes t, dag second, string text, string b, code encoding>
    : Instruction<(outs VPR:$p), !con((ins LaneCondition<t>:$cc, QPR:$qn), second), "vcmp.$cc, $qn, " # text,
                  "vector(Count, Bits / 8, |i| -int(lanes_pass(cc, lane(qn, Bits, i), " # b # ")))">,
      Encoded<[{ 0xfe 00 size qn 1 000 cc[2] 1111 cc[0] encoding }]> {
  int Bits = t.Bits;
  int Count = t.Count;
  bits<2> size = t.Log;
}

foreach t = AllLanes in {
  def VCMP#t : CompareLanes<t, (ins QPR:$qm), "$qm", "lane(qm, Bits, i)", [{ 000 qm cc[1] }]>;
  def VCMPr#t : CompareLanes<t, (ins GPR:$rm), "$rm", "wrap(rm, Bits)", [{ 1 cc[1] 0 rm }]>;
  def VCMPz#t : CompareLanes<t, (ins), "zr", "wrap(0, Bits)", [{ 1 cc[1] 0 1111 }]>;

  let When = [{ p != ult && p != ule }] in {
    def : Pat<(icmp cond:$p, t.Vector:$a, $b), (For<"VCMP", t>.I LaneTest, $a, $b)>;
    def : Pat<(icmp cond:$p, t.Vector:$a, (splat_vector t.Scalar:$b)), (For<"VCMPr", t>.I LaneTest, $a, $b)>;
    def : Pat<(icmp cond:$p, t.Vector:$a, 0), (For<"VCMPz", t>.I LaneTest, $a)>;
  }
  def : Pat<(icmp ult, t.Vector:$a, $b), (For<"VCMP", t>.I 3, $b, $a)>;
  def : Pat<(icmp ule, t.Vector:$a, $b), (For<"VCMP", t>.I 2, $b, $a)>;
  def : Pat<(select $m, t.Vector:$a, $b), (VPSEL $m, $a, $b)>;

  def : Pat<(t.Vector (sext t.Mask:$m)), (VPSEL $m, (VMOVix8 255), (VMOVix8 0))>;
  def : Pat<(t.Vector (zext t.Mask:$m)), (VPSEL $m, (For<"VMOVi", t>.I 1), (VMOVix8 0))>;
  def : Pat<(t.Mask (trunc t.Vector:$a)), (For<"VCMPz", t>.I 1, (For<"VSHLi", t>.I $a, !sub(t.Bits, 1)))>;
}

//===----------------------------------------------------------------------===//
// Masks, by way of words
//===----------------------------------------------------------------------===//

def Everywhere : OutPatFrag<(ops $c), (SBFX $c, 0, 1)>;
def Blend : OutPatFrag<(ops $m, $a, $b), (WriteMask (ORRrr (ANDrr (ReadMask $a), $m), (BICrr (ReadMask $b), $m)))>;

let Types = MveVectors in def : Pat<(select_whole $c, $a, $b), (VPSEL (WriteMask (Everywhere $c)), $a, $b)>;
foreach Mask = MveMasks in {
  def : Pat<(freeze Mask:$a), (value $a)> { let Predicates = [UsesMVE]; }
  def : Pat<(Mask imm:$c), (WriteMask (MOVW [{ 0xffff * c }]))>;
  def : Pat<(Mask (splat_vector i1:$c)), (WriteMask (Everywhere $c))>;
  def : Pat<(not Mask:$a), (VPNOT $a)>;
  def : Pat<(and Mask:$a, $b), (WriteMask (ANDrr (ReadMask $a), (ReadMask $b)))>;
  def : Pat<(or Mask:$a, $b), (WriteMask (ORRrr (ReadMask $a), (ReadMask $b)))>;
  def : Pat<(xor Mask:$a, $b), (WriteMask (EORrr (ReadMask $a), (ReadMask $b)))>;
  def : Pat<(select $m, Mask:$a, $b), (Blend (ReadMask $m), $a, $b)>;
  def : Pat<(select_whole $c, Mask:$a, $b), (Blend (Everywhere $c), $a, $b)>;
}
def : Pat<(i16 (bitcast x8.Mask:$m)), (ReadMask $m)>;
def : Pat<(x8.Mask (bitcast i16:$a)), (WriteMask $a)>;

// The mask of half as many lanes has each bit twice.
class Smear<int how, int n> : OutPatFrag<(ops $x), (ORRrs $x, $x, how, n)>;
def EachBitTwice : OutPatFrag<(ops $byte), (Smear<LSL, 1> (ANDri (Smear<LSL, 1> (ANDri (Smear<LSL, 2>
    (ANDri (Smear<LSL, 4> $byte), 0x0f0f0f0f)), 0x33333333)), 0x55555555))>;
def EvenBits : OutPatFrag<(ops $word), (Smear<LSR, 8> (ANDri (Smear<LSR, 4> (ANDri (Smear<LSR, 2> (ANDri (Smear<LSR, 1>
    (ANDri $word, 0x55555555)), 0x33333333)), 0x0f0f0f0f)), 0x00ff00ff))>;
foreach Mask = [x8.Mask, x16.Mask] in {
  def : Pat<(low_half Mask:$m), (WriteMask (EachBitTwice (UXTB (ReadMask $m))))>;
  def : Pat<(high_half Mask:$m), (WriteMask (EachBitTwice (SHIFTi (ReadMask $m), LSR, 8)))>;
  def : Pat<(Mask (pair $low, $high)), (WriteMask (EvenBits (ORRrs (ReadMask $low), (ReadMask $high), LSL, 16)))>;
}
def : Pat<(i8 (bitcast x16.Mask:$m)), (EvenBits (ReadMask $m))>;
def : Pat<(x16.Mask (bitcast i8:$a)), (WriteMask (EachBitTwice (UXTB $a)))>;
