// Advanced SIMD: constants, single lanes, halves, and lanes that change their width.

//===----------------------------------------------------------------------===//
// Single lanes
//===----------------------------------------------------------------------===//

// An encoding has a lane's index, then a 1, and then as many zeros as the logarithm of its bytes.
class LaneInst<Arrangement t, dag outputs, dag inputs, string asm, code semantics, code encoding>
    : Inst<outputs, inputs, !subst("@", "." # t.Letter, asm), semantics, encoding> {
  int Bits = t.Bits;
  int Count = t.Count;
  string Zeros = !substr("000", 0, t.Log);
  bit q = !eq(Bits, 64);
}
class LaneIndex<Arrangement t> : UImm<!logtwo(t.Count)>;

multiclass Lanes<Arrangement t, DataSize data, ValueType Int, list<ValueType> floats> {
  defvar Index = LaneIndex<t>;
  def UMOV#NAME : LaneInst<t, (outs data.Reg:$rd), (ins VR:$rn, Index:$i), "umov $rd, ${rn}@[$i]", [{ lane(rn, Bits, i) }],
                           [{ 0 q 001110000 i 1 Zeros 001111 rn rd }]>;
  def DUP#NAME : LaneInst<t, (outs VR:$rd), (ins data.Reg:$rn), "dup ${rd}" # t.Text # ", $rn",
                          [{ vector(Count, Bits, |k| rn) }], [{ 01001110000 Unused 1 Zeros 000011 rn rd }]> {
    string Unused = !substr("0000", t.Log);
  }
  def DUPlane#NAME : LaneInst<t, (outs VR:$rd), (ins VR:$rn, Index:$i), "dup ${rd}" # t.Text # ", ${rn}@[$i]",
                              [{ vector(Count, Bits, |k| lane(rn, Bits, i)) }], [{ 01001110000 i 1 Zeros 000001 rn rd }]>;
  let Constraints = "$rd = $rest" in {
    def INS#NAME : LaneInst<t, (outs VR:$rd), (ins VR:$rest, Index:$i, data.Reg:$rn), "mov ${rd}@[$i], $rn",
                            [{ vector(Count, Bits, |k| if k == i { rn } else { lane(rest, Bits, k) }) }],
                            [{ 01001110000 i 1 Zeros 000111 rn rd }]>;
    def INSlane#NAME : LaneInst<t, (outs VR:$rd), (ins VR:$rest, Index:$i, VR:$rn, Index:$j), "mov ${rd}@[$i], ${rn}@[$j]",
                                [{ vector(Count, Bits, |k| if k == i { lane(rn, Bits, j) } else { lane(rest, Bits, k) }) }],
                                [{ 01101110000 i 1 Zeros 0 j Zeros 1 rn rd }]>;
  }

  defvar Spread = For<"DUPlane", t>.I;
  defvar Move = For<"INSlane", t>.I;
  defvar I = [{ i % lanes(v) }];
  foreach Ty = t.Types in {
    def : Pat<(extractelement Ty:$v, imm:$i), (For<"UMOV", t>.I $v, I)>;
    def : Pat<(insertelement Ty:$v, $a, imm:$i), (For<"INS", t>.I $v, I, $a)>;
    def : Pat<(Ty (splat_vector Int:$a)), (For<"DUP", t>.I $a)>;
  }
  foreach Ty = floats in {
    def : Pat<(extractelement Ty:$v, 0), (value $v)>;
    def : Pat<(extractelement Ty:$v, imm:$i), (Spread $v, I)>;
    def : Pat<(insertelement Ty:$v, $a, imm:$i), (Move $v, I, $a, 0)>;
    def : Pat<(Ty (splat_vector $a)), (Spread $a, 0)>;
  }
  foreach Ty = !listconcat([t.Long], !filter(float, floats, !eq(float.Lanes, t.Count))) in {
    def : Pat<(insertelement Ty:$v, (extractelement Ty:$w, imm:$j), imm:$i), (Move $v, I, $w, [{ j % lanes(w) }])>;
    def : Pat<(Ty (splat_vector (extractelement Ty:$v, imm:$i))), (Spread $v, I)>;
  }
}
defm B16 : Lanes<B16, W, i8, []>;
defm H8 : Lanes<H8, W, i16, []>;
defm S4 : Lanes<S4, W, i32, S4F.Types>;
defm D2 : Lanes<D2, X, i64, D2F.Types>;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

def uimm8 : UImm<8>;
class MoveBytes<Arrangement t, bits<4> cmode>
    : Vector<t, (ins uimm8:$imm), "movi", "#$imm", [{ vector(Count, Bits, |i| imm) }],
             [{ 0100111100000 imm[7:5] cmode 01 imm[4:0] rd }]>;
def MOVIB16 : MoveBytes<B16, 0b1110>;
def MOVIH8 : MoveBytes<H8, 0b1000>;
def MOVIS4 : MoveBytes<S4, 0b0000>;

let Types = QuadWords in def : Pat<(value 0), (MOVIB16 0)>;
let Types = Masks in def : Pat<(value imm:$c), (MOVIB16 [{ 255 * c }])>;
let Types = B16.Types in def : Pat<(value imm:$c), (MOVIB16 [{ c }])>;
let Types = !listconcat(H8.Types, S4.Types, D2.Types), When = [{ c == wrap(c, 8) * (ones(c) / 255) }] in
def : Pat<(value imm:$c), (MOVIB16 [{ wrap(c, 8) }])>;
foreach t = [H8, S4] in def : Pat<(value uimm8:$c), (For<"MOVI", t>.I $c)> { let Types = t.Types; }

//===----------------------------------------------------------------------===//
// Whole registers and halves
//===----------------------------------------------------------------------===//

foreach alike = [DoubleWords, QuadWords] in
foreach Ty = alike in def : Pat<(Ty (bitcast $a)), (value $a)> { let Types = !listremove(alike, [Ty]); }
let Types = QuadWords in {
  def : Pat<(i128 (bitcast $a)), (pair (UMOVD2 $a, 0), (UMOVD2 $a, 1))>;
  def : Pat<(bitcast (i128 SplitA)), (INSD2 (DUPD2 $a0), 1, $a1)>;
}

foreach t = [B16, H8, S4, S4F] in {
  def : Pat<(low_half t.Long:$a), (value $a)>;
  def : Pat<(high_half t.Long:$a), (DUPlaneD2 $a, 1)>;
  def : Pat<(t.Long (pair $low, $high)), (INSlaneD2 $low, 1, $high, 0)>;
}

//===----------------------------------------------------------------------===//
// Wider and narrower lanes
//===----------------------------------------------------------------------===//

// `short` is how the manual writes half a register of `narrow`.
multiclass Resize<Arrangement narrow, Arrangement wide, string short> {
  defvar Half = narrow.Bits;
  foreach is_high = [0, 1] in
  foreach u = [0, 1] in {
    defvar name = !if(u, "uxtl", "sxtl") # !if(is_high, "2", "");
    def !toupper(name) # NAME
        : Vector<wide, (ins VR:$rn), name, "${rn}" # !if(is_high, narrow.Text, short), [{
            vector(Count, Bits, |i| { let a = lane(rn, Half, is_high * Count + i); if u == 1 { a } else { signed(a) } })
          }], [{ 0 is_high[0] u[0] 011110 Half[6:0] 101001 rn rd }]>;
    defvar Extend = !if(u, zext, sext);
    defvar Source = !if(is_high, (high_half narrow.Long:$a), (narrow.Short[0] $a));
    def : Pat<(wide.Long (Extend Source)), (!cast<Instruction>(!toupper(name) # NAME) $a)>;
  }
  def XTN#NAME : Inst<(outs FPR:$rd), (ins VR:$rn), "xtn ${rd}" # short # ", ${rn}" # wide.Text,
                      [{ vector(64 / Half, Half, |i| lane(rn, 2 * Half, i)) }], [{ 00001110 size 10000 10010 10 rn rd }]> {
    bits<2> size = narrow.Log;
  }
  def : Pat<(narrow.Short[0] (trunc wide.Long:$a)), (!cast<Instruction>("XTN" # NAME) $a)>;
}
defm B : Resize<B16, H8, ".8b">;
defm H : Resize<H8, S4, ".4h">;
defm S : Resize<S4, D2, ".2s">;

// Lanes that are further apart go by way of those between.
multiclass InSteps<ValueType narrow, ValueType between, list<ValueType> wider> {
  foreach Wide = wider in {
    foreach Extend = [zext, sext] in def : Lower<(Wide (Extend narrow:$a)), (Extend (between (Extend $a)))>;
    def : Lower<(narrow (trunc Wide:$a)), (trunc (between (trunc $a)))>;
  }
}
defm : InSteps<v8i8, v8i16, [VectorType<8, i32>]>;
defm : InSteps<v4i16, v4i32, [VectorType<4, i64>]>;

def FCVTL : Inst<(outs VR:$rd), (ins FPR:$rn), "fcvtl ${rd}.2d, ${rn}.2s",
                 [{ vector(2, 64, |i| float_convert(lane(rn, 32, i), 64)) }], [{ 00001110 01 10000 10111 10 rn rd }]>;
def FCVTN : Inst<(outs FPR:$rd), (ins VR:$rn), "fcvtn ${rd}.2s, ${rn}.2d",
                 [{ vector(2, 32, |i| float_convert(lane(rn, 64, i), 32)) }], [{ 00001110 01 10000 10110 10 rn rd }]>;
def : Pat<(v2f64 (fpext v2f32:$a)), (FCVTL $a)>;
def : Pat<(v2f32 (fptrunc v2f64:$a)), (FCVTN $a)>;

//===----------------------------------------------------------------------===//
// Interleaving
//===----------------------------------------------------------------------===//

// Lane `i` of `n` is lane `pick` of the first operand and then the second.
class Permutation<string mnemonic, bits<3> opcode, string pick> {
  string Mnemonic = mnemonic;
  bits<3> Opcode = opcode;
  string Pick = pick;
}
def UZP1 : Permutation<"uzp1", 0b001, "2 * i">;
def UZP2 : Permutation<"uzp2", 0b101, "2 * i + 1">;
def TRN1 : Permutation<"trn1", 0b010, "i / 2 * 2 + i % 2 * n">;
def TRN2 : Permutation<"trn2", 0b110, "i / 2 * 2 + i % 2 * n + 1">;
def ZIP1 : Permutation<"zip1", 0b011, "i / 2 + i % 2 * n">;
def ZIP2 : Permutation<"zip2", 0b111, "i / 2 + i % 2 * n + n / 2">;

// Of two lanes, all three kinds do the same.
class PermutationsOf<Arrangement t> {
  list<Permutation> All = !if(!eq(t.Count, 2), [ZIP1, ZIP2], [ZIP1, ZIP2, UZP1, UZP2, TRN1, TRN2]);
}
foreach t = [B16, H8, S4, D2] in
foreach p = PermutationsOf<t>.All in
def "" # p # t : Vector<t, (ins VR:$rn, VR:$rm), p.Mnemonic, "${rn}@, ${rm}@",
                        "let n = Count; vector(n, Bits, |i| { let from = " # p.Pick #
                        "; if from < n { lane(rn, Bits, from % n) } else { lane(rm, Bits, from % n) } })",
                        [{ 01001110 size 0 rm 0 opcode 10 rn rd }]> {
  bits<3> opcode = p.Opcode;
}
