// Scalar floats in SSE2, AVX and FMA. An fp128 is only moved; its arithmetic is the run-time library's.

class Precision<ValueType ty, string letter, string prefix, SubRegister part, OperandSize bits_size> {
  ValueType Type = ty;
  int Bits = ty.Width;
  string Suffix = "s" # letter;
  string S = !toupper(Suffix);  // ends the names of records
  string Prefix = prefix;
  SubRegister Part = part;
  OperandSize Whole = bits_size;  // the integer of its size
  string Move = !if(!eq(ty, f32), "MOVD", "MOVQ");
}
def Single : Precision<f32, "s", "f3", FR32, Long>;
def Double : Precision<f64, "d", "f2", FR64, Quad>;
defvar Precisions = [Single, Double];

// The bits of `$dst` above the result are those of `$a`.
multiclass Scalar<Flavour f, Precision p, string mnemonic, XmmOpcode opcode, SubRegister from, int size, code semantics> {
  def rr : XmmFromTwo<f, mnemonic, opcode, p.Part, InRegister<from, "b">, semantics>;
  def rm : XmmFromTwo<f, mnemonic, opcode, p.Part, InMemory<size>, semantics>, MemoryFormOf<!cast<Instruction>(NAME # "rr")>;
}
multiclass FloatBinary<Flavour f, Precision p, Op op, string stem, string byte, code semantics> {
  defm "" : Scalar<f, p, stem # p.Suffix, XmmOpcode<p.Prefix, "0f", byte>, p.Part, p.Bits, semantics>;
  def : Pat<(op p.Type:$a, $b), (!cast<Instruction>(NAME # "rr") $a, $b)>;
  def : Pat<(op p.Type:$a, (load $p)), (!cast<Instruction>(NAME # "rm") $a, $p)>;
}
// The operands may be exchanged, since that only changes which NaN comes out.
multiclass SymmetricBinary<Flavour f, Precision p, Op op, string stem, string byte, code semantics>
    : FloatBinary<f, p, op, stem, byte, semantics> {
  let AddedComplexity = -1 in def : Pat<(op (load $p), p.Type:$a), (!cast<Instruction>(NAME # "rm") $a, $p)>;
}

def is_ordered : Fn<(ops $a, $b), [{ !float_is_nan(a) && !float_is_nan(b) }]>;
def is_less : Fn<(ops $a, $b), [{ is_ordered(a, b) && float_rank(a) < float_rank(b) }]>;
def is_equal : Fn<(ops $a, $b), [{ is_ordered(a, b) && float_rank(a) == float_rank(b) }]>;

// What a float is converted to if no integer of `n` bits is near it is the least one.
def truncated : Fn<(ops $x, $n), [{ if !float_is_nan(x) && fits_signed(float_to_int(x), n) { float_to_int(x) } else { 1 << n - 1 } }]>;

// It sets the zero, parity and carry flags.
class UnorderedCompare<Flavour f, Precision p, Source source>
    : Xmm<f, (outs EFLAGS:$flags), !con((ins p.Part:$a), source.Operand), "ucomi" # p.Suffix # " " # source.Text # ", $a",
          [{ if !is_ordered(a, y) { 0b111 } else if is_equal(a, y) { 0b100 } else { int(is_less(a, y)) } }],
          !if(f.isVex, XmmOpcode<!if(!eq(p, Single), "", "66"), "0f", "0x2e">.Vex,
              XmmOpcode<!if(!eq(p, Single), "", "66"), "0f", "0x2e">.Legacy) # ", " # source.ModRM> {
  code y = source.Value;
  code reg = "a";
  let Clobbers = [CF];
}

// It gives all ones if its operands compare so.
class MaskCompare<Flavour f, Precision p, string name, string number, code holds>
    : XmmFromTwo<f, "cmp" # name # p.Suffix, XmmOpcode<p.Prefix, "0f", "0xc2">, p.Part, InRegister<p.Part, "b">, [{ -int(Holds) }]> {
  code Holds = holds;
  let Encoding = !if(f.isVex, XmmOpcode<p.Prefix, "0f", "0xc2">.VexWithSource, XmmOpcode<p.Prefix, "0f", "0xc2">.Legacy) #
                 ", modrm(dst, b), " # number;
}

foreach f = Flavours in {
  defvar Zero = (Flavoured<f, "ZERO">.I);
  foreach p = Precisions in {
    defvar FromBits = Flavoured<f, p.Move # "xr">.I;
    def : Pat<(p.Type (bitcast p.Whole.Type:$a)), (FromBits $a)>;
    def : Pat<(p.Whole.Type (bitcast p.Type:$a)), (Flavoured<f, p.Move # "rx">.I $a)>;
    def : Pat<(p.Type 0), Zero>;

    def f.V#MOV#p.S#rm : XmmFromOne<f, "mov" # p.Suffix, XmmOpcode<p.Prefix, "0f", "0x10">, VR128, InMemory<p.Bits>, [{ y }]>;
    def f.V#MOV#p.S#mr : XmmStore<f, "mov" # p.Suffix, XmmOpcode<p.Prefix, "0f", "0x11">, p.Part>;
    def : Pat<(p.Type (load $p)), (Flavoured<f, "MOV" # p.S # "rm">.I $p)>;
    def : Pat<(store p.Type:$b, $p), (Flavoured<f, "MOV" # p.S # "mr">.I $p, $b)>;

    defm f.V#ADD#p.S : SymmetricBinary<f, p, fadd, "add", "0x58", [{ float_add(a, y) }]>;
    defm f.V#MUL#p.S : SymmetricBinary<f, p, fmul, "mul", "0x59", [{ float_mul(a, y) }]>;
    defm f.V#SUB#p.S : FloatBinary<f, p, fsub, "sub", "0x5c", [{ float_sub(a, y) }]>;
    defm f.V#DIV#p.S : FloatBinary<f, p, fdiv, "div", "0x5e", [{ float_div(a, y) }]>;

    defm f.V#SQRT#p.S : Scalar<f, p, "sqrt" # p.Suffix, XmmOpcode<p.Prefix, "0f", "0x51">, p.Part, p.Bits, [{ float_sqrt(y) }]>;
    def : Pat<(sqrt p.Type:$a), (Flavoured<f, "SQRT" # p.S # "rr">.I $a, $a)>;

    defm f.V#MIN#p.S : Scalar<f, p, "min" # p.Suffix, XmmOpcode<p.Prefix, "0f", "0x5d">, p.Part, p.Bits,
                              [{ if is_less(a, y) { a } else { y } }]>;
    defm f.V#MAX#p.S : Scalar<f, p, "max" # p.Suffix, XmmOpcode<p.Prefix, "0f", "0x5f">, p.Part, p.Bits,
                              [{ if is_less(y, a) { a } else { y } }]>;
    let AddedComplexity = 8 in {
      def : Pat<(select (fcmp olt, p.Type:$a, $b), $a, $b), (Flavoured<f, "MIN" # p.S # "rr">.I $a, $b)>;
      def : Pat<(select (fcmp ogt, p.Type:$a, $b), $a, $b), (Flavoured<f, "MAX" # p.S # "rr">.I $a, $b)>;
    }

    defvar Sign = (FromBits (p.Whole.Type [{ sign_mask(a) }]));
    defvar Magnitude = (Flavoured<f, "ANDPSrr">.I $a, (FromBits (p.Whole.Type [{ sign_mask(a) - 1 }])));
    def : Pat<(fneg p.Type:$a), (Flavoured<f, "XORPSrr">.I $a, Sign)>;
    def : Pat<(fabs p.Type:$a), Magnitude>;
    def : Pat<(copysign p.Type:$a, $b), (Flavoured<f, "ORPSrr">.I Magnitude, (Flavoured<f, "ANDPSrr">.I $b, Sign))>;

    def f.V#UCOMI#p.S#rr : UnorderedCompare<f, p, InRegister<p.Part, "b">>;
    def f.V#UCOMI#p.S#rm : UnorderedCompare<f, p, InMemory<p.Bits>>, MemoryFormOf<Flavoured<f, "UCOMI" # p.S # "rr">.I>;

    // No one condition of the flags tells equal floats from unordered ones.
    def f.V#CMPEQ#p.S#rr : MaskCompare<f, p, "eq", "0x00", [{ is_equal(a, y) }]>;
    def f.V#CMPNEQ#p.S#rr : MaskCompare<f, p, "neq", "0x04", [{ !is_equal(a, y) }]>;
    def : Pat<(fcmp oeq, p.Type:$a, $b), (Flavoured<f, "MOVDrx">.I (Flavoured<f, "CMPEQ" # p.S # "rr">.I $a, $b))>;
    def : Pat<(fcmp une, p.Type:$a, $b), (Flavoured<f, "MOVDrx">.I (Flavoured<f, "CMPNEQ" # p.S # "rr">.I $a, $b))>;

    foreach s = WideSizes in {
      def f.V#CVTT#p.S#2SI#s.Bits#rr : XmmFromOne<f, "cvtt" # p.Suffix # "2si", XmmOpcode<p.Prefix, "0f", "0x2c", !eq(s, Quad)>,
                                                  s.Part, InRegister<p.Part, "b">, [{ truncated(y, width(dst)) }]>;
      def : Pat<(s.Type (fptosi p.Type:$a)), (Flavoured<f, "CVTT" # p.S # "2SI" # s.Bits # "rr">.I $a)>;

      // It starts from zero, so as not to wait for what its destination held.
      defm f.V#CVTSI#s.Bits#TO#p.S : Scalar<f, p, "cvtsi2" # p.Suffix # s.Suffix, XmmOpcode<p.Prefix, "0f", "0x2a", !eq(s, Quad)>,
                                            s.Part, s.Bits, [{ float_from_int(signed(y), width(dst)) }]>;
      def : Pat<(p.Type (sitofp s.Type:$a)), (Flavoured<f, "CVTSI" # s.Bits # "TO" # p.S # "rr">.I Zero, $a)>;
      def : Pat<(p.Type (sitofp (s.Type (load $p)))), (Flavoured<f, "CVTSI" # s.Bits # "TO" # p.S # "rm">.I Zero, $p)>;
    }
  }

  defm f.V#CVTSS2SD : Scalar<f, Double, "cvtss2sd", XmmOpcode<"f3", "0f", "0x5a">, FR32, 32, [{ float_convert(y, 64) }]>;
  defm f.V#CVTSD2SS : Scalar<f, Single, "cvtsd2ss", XmmOpcode<"f2", "0f", "0x5a">, FR64, 64, [{ float_convert(y, 32) }]>;
  def : Pat<(f64 (fpext f32:$a)), (Flavoured<f, "CVTSS2SDrr">.I $a, $a)>;
  def : Pat<(f32 (fptrunc f64:$a)), (Flavoured<f, "CVTSD2SSrr">.I $a, $a)>;

  defvar ToXmm = Flavoured<f, "MOVQxr">.I;
  defvar FromXmm = Flavoured<f, "MOVQrx">.I;
  def : Pat<(f128 (load $p)), (Flavoured<f, "MOVUPSrm">.I $p)>;
  def : Pat<(store f128:$b, $p), (Flavoured<f, "MOVUPSmr">.I $p, $b)>;
  def : Pat<(f128 (bitcast (i128 SplitA))), (Flavoured<f, "MOVLHPSrr">.I (ToXmm $a0), (ToXmm $a1))>;
  def : Pat<(i128 (bitcast f128:$a)), (pair (FromXmm $a), (FromXmm (Flavoured<f, "MOVHLPSrr">.I $a, $a)))>;
}

// Bit 2 of the immediate asks for the processor's own way, and bit 3 that an inexact result be no exception.
class Round<Flavour f, Precision p, XmmOpcode opcode>
    : Xmm<f, (outs p.Part:$dst), (ins p.Part:$a, p.Part:$b, uimm8:$imm), "round" # p.Suffix # " $$$imm, $b, " # !if(f.isVex, "$a, $dst", "$dst"), [{
        let way = if bit(imm, 2) { 0 } else { imm & 3 };
        rounded(b, if way == 0 { ToEven } else if way == 1 { Downward } else if way == 2 { Upward } else { TowardZero })
      }], !if(f.isVex, opcode.VexWithSource, opcode.Legacy) # ", modrm(dst, b), imm", [HasSSE41]> {
  let Constraints = !if(f.isVex, "", "$dst = $a");
}
class RoundPat<Op op, ValueType ty, Instruction instruction, int control> : Pat<(op ty:$a), (instruction $a, $a, control)>;
foreach f = Flavours in
foreach p = Precisions in {
  def f.V#ROUND#p.S : Round<f, p, XmmOpcode<"66", "0f3a", !if(!eq(p, Single), "0x0a", "0x0b")>>;
  defvar I = Flavoured<f, "ROUND" # p.S>.I;
  def : RoundPat<roundeven, p.Type, I, 8>;
  def : RoundPat<floor, p.Type, I, 9>;
  def : RoundPat<ceil, p.Type, I, 10>;
  def : RoundPat<ftrunc, p.Type, I, 11>;
  def : RoundPat<rint, p.Type, I, 4>;
  def : RoundPat<nearbyint, p.Type, I, 12>;
}

// Only signed integers convert. One that is too large is halved, and keeps its lowest bit for the rounding.
foreach Float = [f32, f64] in {
  def : Lower<(Float (uitofp i64:$a)), (select (icmp slt, $a, 0), (fadd (sitofp:$half (or (lshr $a, 1), (and $a, 1))), $half), (sitofp $a))>;
  defvar TwoTo63 = [{ if width(a) == 32 { 0x5f << 24 } else { 0x43e << 52 } }];
  def : Lower<(i64 (fptoui Float:$a)),
              (select (fcmp olt, $a, TwoTo63), (fptosi $a), (xor (fptosi (fsub $a, TwoTo63)), [{ sign_mask(result) }]))>;
}

//===----------------------------------------------------------------------===//
// FMA, in the forms that add to their destination
//===----------------------------------------------------------------------===//

def negated : Fn<(ops $x), [{ wrap(x ^ sign_mask(x), width(x)) }]>;

class Fused<Precision p, string stem, string byte, Source source, code semantics>
    : Xmm<Avx, (outs p.Part:$dst), !con((ins p.Part:$c, p.Part:$a), source.Operand),
          stem # "231" # p.Suffix # " " # source.Text # ", $a, $dst", semantics,
          XmmOpcode<"66", "0f38", byte, !eq(p, Double)>.VexWithSource # ", " # source.ModRM, [HasFMA]> {
  code y = source.Value;
  code reg = "dst";
  let Constraints = "$dst = $c";
}
multiclass FloatFused<Precision p, dag from, string stem, string byte, code semantics> {
  def rr : Fused<p, stem, byte, InRegister<p.Part, "b">, semantics>;
  def rm : Fused<p, stem, byte, InMemory<p.Bits>, semantics>, MemoryFormOf<!cast<Instruction>(NAME # "rr")>;
  def : Pat<(p.Type from), (!cast<Instruction>(NAME # "rr") $c, $a, $b)>;
}
foreach p = Precisions in {
  defm VFMADD#p.S : FloatFused<p, (fma $a, $b, $c), "fmadd", "0xb9", [{ float_fma(a, y, c) }]>;
  defm VFMSUB#p.S : FloatFused<p, (fma $a, $b, (fneg $c)), "fmsub", "0xbb", [{ float_fma(a, y, negated(c)) }]>;
  defm VFNMADD#p.S : FloatFused<p, (fma (fneg $a), $b, $c), "fnmadd", "0xbd", [{ float_fma(negated(a), y, c) }]>;
}
