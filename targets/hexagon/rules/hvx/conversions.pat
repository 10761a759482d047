// Conversions between integer and float lanes. They use only integer instructions, and the pseudos for splats, so one
// set of rules serves every version.

// A float format, with the instructions on integer lanes of its width.
class LaneFormat<Lane size, TypeSpec vector, int fraction> {
  TypeSpec Integers = size.Vector;
  TypeSpec Floats = vector;
  int Top = !sub(size.Width, 1);
  int Fraction = fraction;
  int ExponentBits = !sub(Top, fraction);
  int Bias = !sub(!shl(1, !sub(ExponentBits, 1)), 1);
  int Sign = !shl(-1, Top);

  defvar s = size.Name;
  Instruction Splat = !cast<Instruction>("PS_vsplati" # s);
  Instruction Add = !cast<Instruction>("V6_vadd" # s);
  Instruction Sub = !cast<Instruction>("V6_vsub" # s);
  Instruction Abs = !cast<Instruction>("V6_vabs" # s);
  Instruction LeadingZeros = !cast<Instruction>("V6_vcl0" # s);
  Instruction Above = !cast<Instruction>("V6_vgtu" # s);
  Instruction Left = !cast<Instruction>("V6_vasl" # s);
  Instruction Right = !cast<Instruction>("V6_vlsr" # s);
  Instruction SignedRight = !cast<Instruction>("V6_vasr" # s);
  Instruction EachLeft = !cast<Instruction>("V6_vasl" # s # "v");
  Instruction EachRight = !cast<Instruction>("V6_vlsr" # s # "v");
}

// The leading one is moved to the top, and as many bits as the exponent has are rounded off, to even. That one and any
// carry from the rounding then add themselves to the exponent.
class FloatOfMagnitude<LaneFormat f> {
  defvar lost = f.ExponentBits;
  defvar zeros = (f.LeadingZeros $n);
  defvar normal = (f.EachLeft $n, zeros);
  defvar kept = (f.Right normal, (A2_tfrsi lost));
  defvar rest = (V6_vor (V6_vand normal, (f.Splat !sub(!shl(1, lost), 1))), (V6_vand kept, (f.Splat 1)));
  defvar carry = (f.Right (f.Add rest, (f.Splat f.Bias)), (A2_tfrsi lost));
  defvar exponent = (f.Left (f.Sub (f.Splat !add(f.Bias, f.Top, -1)), zeros), (A2_tfrsi f.Fraction));
  OutPatFrag Of = OutPatFrag<(ops $n), (V6_vmux (f.Above (f.Splat 1), $n), $n, (f.Add (f.Add exponent, kept), carry))>;
}

// The significand is moved to the top, and then down by what the exponent lacks. Less than one gives zero.
class MagnitudeOfFloat<LaneFormat f> {
  defvar exponent = (f.Right (f.Add $x, $x), (A2_tfrsi !add(f.Fraction, 1)));
  defvar significand = (V6_vor (f.Left $x, (A2_tfrsi f.ExponentBits)), (f.Splat f.Sign));
  defvar whole = (f.EachRight significand, (f.Sub (f.Splat !add(f.Bias, f.Top)), exponent));
  OutPatFrag Of = OutPatFrag<(ops $x), (V6_vmux (f.Above (f.Splat f.Bias), exponent), (f.Splat 0), whole)>;
}

multiclass SameWidth<LaneFormat f> {
  defvar to_float = FloatOfMagnitude<f>.Of;
  defvar to_integer = MagnitudeOfFloat<f>.Of;
  defvar sign = (f.SignedRight $a, (A2_tfrsi f.Top));
  def _uitofp : Pat<(f.Floats (uitofp f.Integers:$a)), (to_float $a)>;
  def _sitofp : Pat<(f.Floats (sitofp f.Integers:$a)), (V6_vor (to_float (f.Abs $a)), (V6_vand $a, (f.Splat f.Sign)))>;
  def _fptoui : Pat<(f.Integers (fptoui f.Floats:$a)), (to_integer $a)>;
  def _fptosi : Pat<(f.Integers (fptosi f.Floats:$a)), (f.Sub (V6_vxor (to_integer $a), sign), sign)>;
}
defm hvx_half : SameWidth<LaneFormat<H, VecF16, 10>>;
defm hvx_float : SameWidth<LaneFormat<W, VecF32, 23>>;

//===----------------------------------------------------------------------===//
// Between widths
//===----------------------------------------------------------------------===//

// A narrower integer goes through one as wide as the float. A pair is then done half by half.
multiclass ThroughWider<TypeSpec Narrow, TypeSpec Wide, TypeSpec Floats> {
  def _uitofp : Lower<(Floats (uitofp Narrow:$a)), (uitofp (Wide (zext $a)))>;
  def _sitofp : Lower<(Floats (sitofp Narrow:$a)), (sitofp (Wide (sext $a)))>;
  def _fptoui : Lower<(Narrow (fptoui Floats:$a)), (trunc (Wide (fptoui $a)))>;
  def _fptosi : Lower<(Narrow (fptosi Floats:$a)), (trunc (Wide (fptosi $a)))>;
}
defm hvx_byte_half : ThroughWider<VecI8, VecPI16, VecPF16>;
defm hvx_byte_float : ThroughWider<VecI8, VecQuadI32, VecQuadF32>;
defm hvx_halfword_float : ThroughWider<VecI16, VecPI32, VecPF32>;

// Every finite half has a magnitude that fits a halfword, and 65,535 already rounds to infinity.
def half_of_word : OutPatFrag<(ops $n), (VecF16 (uitofp (VecI16 (trunc (umin $n, 0xffff)))))>;
def word_of_half : OutPatFrag<(ops $x), (VecPI32 (zext (VecI16 (fptoui $x))))>;
defvar HalfBits = (VecI16 (bitcast $a));
defvar HalfSign = (VecPI32 (sext (ashr HalfBits, 15)));

def hvx_word_half_uitofp : Lower<(VecF16 (uitofp VecPI32:$a)), (half_of_word $a)>;
def hvx_word_half_sitofp : Lower<
    (VecF16 (sitofp VecPI32:$a)),
    (bitcast (or (VecI16 (bitcast (half_of_word (abs $a)))), (and (trunc (lshr $a, 16)), 0x8000)))>;
def hvx_word_half_fptoui : Lower<(VecPI32 (fptoui VecF16:$a)), (word_of_half $a)>;
def hvx_word_half_fptosi : Lower<
    (VecPI32 (fptosi VecF16:$a)),
    (sub (xor (word_of_half (VecF16 (bitcast (and HalfBits, 0x7fff)))), HalfSign), HalfSign)>;
