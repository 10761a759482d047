// HVX's registers and types, and the forms of its instructions. One set of rules serves both lengths.

// `lane` repeated to fill `count` vectors; or as many truth values.
class HvxType<ValueType lane, int count = 1, ValueType element = lane>
    : ModeType<[Hvx64, Hvx128], !foreach(size, [512, 1024], VectorType<!div(!mul(count, size), lane.Width), element>)>;

foreach lane = [i8, i16, i32] in {
  def VecI#lane.Width : HvxType<lane>;
  def VecPI#lane.Width : HvxType<lane, 2>;
  def VecQ#lane.Width : HvxType<lane, element = i1>;
}
foreach lane = [f16, f32] in {
  def VecF#lane.Width : HvxType<lane>;
  def VecPF#lane.Width : HvxType<lane, 2>;
}
def VecQuadI32 : HvxType<i32, 4>;
def VecQuadF32 : HvxType<f32, 4>;

defvar HvxIntegers = [VecI8, VecI16, VecI32];
defvar HvxIntegerPairs = [VecPI8, VecPI16, VecPI32];
defvar HvxVectors = !listconcat(HvxIntegers, [VecF16, VecF32]);
defvar HvxMasks = [VecQ8, VecQ16, VecQ32];

foreach i = 0...31 in def V#i : Register<"v" # i>, RegisterNumber<i>;
foreach i = 0...15 in def W#i : RegisterPair<"V", !mul(i, 2)>;
foreach i = 0...3 in def Q#i : Register<"q" # i>, RegisterNumber<i>;

let Predicates = [UseHVX] in {
  // A bit for each byte of a vector.
  def HvxQR : RegisterClass<HvxMasks, Numbered<"Q", !range(4)>.Registers>;
  // It holds a mask only on the way to memory and back.
  def HvxVR : RegisterClass<!listconcat(HvxVectors, HvxMasks), Numbered<"V", !range(32)>.Registers>;
  def HvxWR : RegisterClass<HvxIntegerPairs, Numbered<"W", !range(16)>.Registers> { let Halves = HvxVR; }
}

def LoVec : OutPatFrag<(ops $Vss), (low_half $Vss)>;
def HiVec : OutPatFrag<(ops $Vss), (high_half $Vss)>;
def Combinev : OutPatFrag<(ops $high, $low), (pair $low, $high)>;

class Vector<IType type, dag inputs, string asm, code semantics> : HInst<type, (outs HvxVR:$Vd), inputs, asm, semantics>;
class VectorPair<IType type, dag inputs, string asm, code semantics> : HInst<type, (outs HvxWR:$Vd), inputs, asm, semantics>;
defvar V = (ins HvxVR:$Vu);
defvar VV = (ins HvxVR:$Vu, HvxVR:$Vv);
defvar VR = (ins HvxVR:$Vu, IntRegs:$Rt);

// The words of most instructions differ only in these bits.
class OfTwoVectors<bits<8> opcode> : Encoded<[{ 0001 11 opcode[7:3] Vv 11 0 Vu opcode[2:0] Vd }]>;
class OfVectorAndWord<bits<6> opcode> : Encoded<[{ 0001 1001 opcode[5:3] Rt 11 0 Vu opcode[2:0] Vd }]>;
class OfOneVector<bits<5> opcode> : Encoded<[{ 0001 1110 000 000 opcode[4:3] 11 0 Vu opcode[2:0] Vd }]>;

// A size of lane, and how the assembly spells it when signed.
class Lane<string name, ValueType scalar, TypeSpec vector, TypeSpec mask> {
  string Name = name;
  int Width = scalar.Width;
  ValueType Scalar = scalar;
  TypeSpec Vector = vector;
  TypeSpec Mask = mask;
}
def B : Lane<"b", i8, VecI8, VecQ8>;
def H : Lane<"h", i16, VecI16, VecQ16>;
def W : Lane<"w", i32, VecI32, VecQ32>;

def V6_vassign : Vector<CVI_VA, V, "$Vd = $Vu", [{ Vu }]>, Encoded<[{ 0001 1110 000 00011 11 1 Vu 111 Vd }]>;
def V6_vcombine : VectorPair<CVI_VA_DV, VV, "$Vd = vcombine($Vu,$Vv)", [{ vector(2, 8 * VLEN, |i| if i == 0 { Vv } else { Vu }) }]>,
    Encoded<[{ 0001 1111 010 Vv 11 0 Vu 111 Vd }]>;
let Constraints = "$Vd = $Vx" in
def V6_vcmov : Vector<CVI_VA, (ins PredRegs:$Ps, HvxVR:$Vu, HvxVR:$Vx), "if ($Ps) $Vd = $Vu", [{ if bit(Ps, 0) { Vu } else { Vx } }]>,
    Encoded<[{ 0001 1010 000 00000 11 0 Vu 0 Ps Vd }]>;

def : Copy<HvxVR, HvxVR, (V6_vassign $source)>;
def : Copy<HvxWR, HvxWR, (V6_vcombine (HiVec $source), (LoVec $source))>;

let Predicates = [UseHVX] in {
  let Types = HvxVectors in {
    def : Pat<(bitcast $a), (value $a)>;
    def : Pat<(select_whole $c, $a, $b), (V6_vcmov $c, $a, $b)>;
  }
  let Types = HvxIntegerPairs in def : Pat<(bitcast $a), (value $a)>;
  foreach Pair = HvxIntegerPairs in {
    def : Pat<(Pair (pair $low, $high)), (Combinev $high, $low)>;
    def : Pat<(low_half Pair:$a), (LoVec $a)>;
    def : Pat<(high_half Pair:$a), (HiVec $a)>;
  }
}
