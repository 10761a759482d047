// Scalar floats. Compares and selects are with those of integers.

// `type` is its two bits in an encoding.
class Precision<ValueType float, SubRegister register, bits<2> type, DataSize as_bits> {
  ValueType Type = float;
  SubRegister Reg = register;
  bits<2> Code = type;
  DataSize Integer = as_bits;
}
def H : Precision<f16, FPR16, 0b11, W>;
def S : Precision<f32, FPR32, 0b00, W>;
def D : Precision<f64, FPR64, 0b01, X>;

class FloatInst<Precision p, dag outputs, dag inputs, string asm, code semantics, code encoding>
    : Inst<outputs, inputs, asm, semantics, encoding> {
  bits<2> type = p.Code;
}
class FloatUnary<Precision p, string mnemonic, bits<6> opcode, code semantics, Precision to = p>
    : FloatInst<p, (outs to.Reg:$rd), (ins p.Reg:$rn), mnemonic # " $rd, $rn", semantics,
                [{ 00011110 type 1 opcode 10000 rn rd }]>;
class FloatBinary<Precision p, string mnemonic, bits<4> opcode, code semantics>
    : FloatInst<p, (outs p.Reg:$rd), (ins p.Reg:$rn, p.Reg:$rm), mnemonic # " $rd, $rn, $rm", semantics,
                [{ 00011110 type 1 rm opcode 10 rn rd }]>;
// To or from a general register.
class Transfer<Precision p, DataSize size, SubRegister to, SubRegister from, string mnemonic, bits<5> opcode, code semantics>
    : FloatInst<p, (outs to:$rd), (ins from:$rn), mnemonic # " $rd, $rn", semantics,
                [{ sf 0011110 type 1 opcode 000000 rn rd }]> {
  bit sf = size.sf;
}

def negated : Fn<(ops $x), [{ wrap(x ^ sign_mask(x), width(x)) }]>;
def is_signalling : Fn<(ops $x), [{ quieted(x) != x }]>;

// A quiet NaN loses to a number, but a signalling one wins.
def number_or : Fn<(ops $a, $b, $takes_a), [{
  if is_signalling(a) { quieted(a) } else if is_signalling(b) { quieted(b) }
  else if float_is_nan(b) || !float_is_nan(a) && takes_a { a } else { b }
}]>;

// LLVM's intrinsics of these names, which the back end looks for.
def fptosi_sat : Op<(AnyInt AnyFloat:$a), [{ clamp_signed(float_to_int(a), width(result)) }]>;
def fptoui_sat : Op<(AnyInt AnyFloat:$a), [{ clamp_unsigned(float_to_int(a), width(result)) }]>;

// `fmov` takes a sign, an exponent from -3 to 4 and four bits of a fraction. These are their values in 128ths.
defvar SmallFloats = !foreach(i, !range(128), !shl(!add(16, !and(i, 15)), !xor(!srl(i, 4), 4)));
defvar SmallFloatNames = !foreach(v, SmallFloats, !srl(v, 7) # "." # !substr(!cast<string>(!add(10000000, !mul(!and(v, 127), 78125))), 1));
def small_float : UImm<8> { let Names = !listconcat(SmallFloatNames, !foreach(name, SmallFloatNames, "-" # name)); }
def small_float_bits : Fn<(ops $imm, $x), [{
  let fraction = fraction_bits(x);
  let least = (1 << width(x) - 2 - fraction) - 4 << fraction;
  imm >> 7 << width(x) - 1 | least + ((imm & 127 ^ 64) << fraction - 4)
}]>;
def as_small_float : Fn<(ops $c), [{ c >> width(c) - 1 << 7 | wrap(c >> fraction_bits(c) - 4, 7) }]>;

// Each of these is an instruction, and the rules that select it.
multiclass UnaryFor<list<Op> ops, Precision p, string mnemonic, bits<6> opcode, code semantics> {
  def "" : FloatUnary<p, mnemonic, opcode, semantics>;
  foreach op = ops in def : Pat<(op p.Type:$a), (!cast<Instruction>(NAME) $a)>;
}
multiclass BinaryFor<Op op, Precision p, string mnemonic, bits<4> opcode, code semantics> {
  def "" : FloatBinary<p, mnemonic, opcode, semantics>;
  def : Pat<(op p.Type:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
multiclass FusedFor<dag from, Precision p, string mnemonic, bits<2> opcode, code semantics> {
  def "" : FloatInst<p, (outs p.Reg:$rd), (ins p.Reg:$rn, p.Reg:$rm, p.Reg:$ra), mnemonic # " $rd, $rn, $rm, $ra", semantics,
                     [{ 00011111 type opcode[1] rm opcode[0] ra rn rd }]>;
  def : Pat<(p.Type from), (!cast<Instruction>(NAME) $a, $b, $c)>;
}
// Against itself, a signalling NaN becomes quiet, and so loses as it should.
multiclass ExtremeFor<Op op, Precision p, string mnemonic, bits<4> opcode, code takes_first> {
  def "" : FloatBinary<p, mnemonic, opcode, [{ number_or(rn, rm, takes_first) }]>;
  defvar Extreme = !cast<Instruction>(NAME);
  def : Pat<(op p.Type:$a, $b), (Extreme (Extreme $a, $a), (Extreme $b, $b))>;
}
// Out of range, a conversion gives the nearest bound, and of a NaN, zero.
multiclass Conversions<Precision p, DataSize size> {
  def FCVTZS#NAME : Transfer<p, size, size.Reg, p.Reg, "fcvtzs", 0b11000, [{ clamp_signed(float_to_int(rn), width(rd)) }]>;
  def FCVTZU#NAME : Transfer<p, size, size.Reg, p.Reg, "fcvtzu", 0b11001, [{ clamp_unsigned(float_to_int(rn), width(rd)) }]>;
  def SCVTF#NAME : Transfer<p, size, p.Reg, size.Reg, "scvtf", 0b00010, [{ float_from_int(signed(rn), width(rd)) }]>;
  def UCVTF#NAME : Transfer<p, size, p.Reg, size.Reg, "ucvtf", 0b00011, [{ float_from_int(rn, width(rd)) }]>;
  foreach op = [fptosi, fptosi_sat] in def : Pat<(size.Type (op p.Type:$a)), (!cast<Instruction>("FCVTZS" # NAME) $a)>;
  foreach op = [fptoui, fptoui_sat] in def : Pat<(size.Type (op p.Type:$a)), (!cast<Instruction>("FCVTZU" # NAME) $a)>;
  def : Pat<(p.Type (sitofp size.Type:$a)), (!cast<Instruction>("SCVTF" # NAME) $a)>;
  def : Pat<(p.Type (uitofp size.Type:$a)), (!cast<Instruction>("UCVTF" # NAME) $a)>;
}

foreach p = [S, D] in {
  defm FMUL#p : BinaryFor<fmul, p, "fmul", 0b0000, [{ float_mul(rn, rm) }]>;
  defm FDIV#p : BinaryFor<fdiv, p, "fdiv", 0b0001, [{ float_div(rn, rm) }]>;
  defm FADD#p : BinaryFor<fadd, p, "fadd", 0b0010, [{ float_add(rn, rm) }]>;
  defm FSUB#p : BinaryFor<fsub, p, "fsub", 0b0011, [{ float_sub(rn, rm) }]>;
  defm FMAXNM#p : ExtremeFor<maxnum, p, "fmaxnm", 0b0110, [{ float_precedes(rm, rn) }]>;
  defm FMINNM#p : ExtremeFor<minnum, p, "fminnm", 0b0111, [{ float_precedes(rn, rm) }]>;

  defm FABS#p : UnaryFor<[fabs], p, "fabs", 0b000001, [{ rn & !sign_mask(rn) }]>;
  defm FNEG#p : UnaryFor<[fneg], p, "fneg", 0b000010, [{ negated(rn) }]>;
  defm FSQRT#p : UnaryFor<[sqrt], p, "fsqrt", 0b000011, [{ float_sqrt(rn) }]>;
  defm FRINTN#p : UnaryFor<[roundeven], p, "frintn", 0b001000, [{ rounded(rn, ToEven) }]>;
  defm FRINTP#p : UnaryFor<[ceil], p, "frintp", 0b001001, [{ rounded(rn, Upward) }]>;
  defm FRINTM#p : UnaryFor<[floor], p, "frintm", 0b001010, [{ rounded(rn, Downward) }]>;
  defm FRINTZ#p : UnaryFor<[ftrunc], p, "frintz", 0b001011, [{ rounded(rn, TowardZero) }]>;
  defm FRINTA#p : UnaryFor<[round], p, "frinta", 0b001100, [{ rounded(rn, TiesAway) }]>;
  defm FRINTX#p : UnaryFor<[rint], p, "frintx", 0b001110, [{ rounded(rn, ToEven) }]>;
  defm FRINTI#p : UnaryFor<[nearbyint], p, "frinti", 0b001111, [{ rounded(rn, ToEven) }]>;

  defm FMADD#p : FusedFor<(fma $a, $b, $c), p, "fmadd", 0b00, [{ float_fma(rn, rm, ra) }]>;
  defm FMSUB#p : FusedFor<(fma (fneg $a), $b, $c), p, "fmsub", 0b01, [{ float_fma(negated(rn), rm, ra) }]>;
  defm FNMSUB#p : FusedFor<(fma $a, $b, (fneg $c)), p, "fnmsub", 0b11, [{ float_fma(rn, rm, negated(ra)) }]>;

  foreach size = [W, X] in defm "" # p # size : Conversions<p, size>;

  defvar size = p.Integer;
  def FMOV#size#p : Transfer<p, size, size.Reg, p.Reg, "fmov", 0b00110, [{ rn }]>;
  def FMOV#p#size : Transfer<p, size, p.Reg, size.Reg, "fmov", 0b00111, [{ rn }]>;
  def FMOV#p#i : FloatInst<p, (outs p.Reg:$rd), (ins small_float:$imm), "fmov $rd, #$imm", [{ small_float_bits(imm, rd) }],
                           [{ 00011110 type 1 imm 100 00000 rd }]>;
  let When = [{ small_float_bits(as_small_float(c), c) == c }] in
  def : Pat<(p.Type imm:$c), (!cast<Instruction>("FMOV" # p # "i") [{ as_small_float(c) }])> {
    let Examples = [(ops !if(size.sf, 0x3ff0000000000000, 0x3f800000):$c)];
  }
}

multiclass Convert<Op op, Precision to, Precision from> {
  def "" : FloatUnary<from, "fcvt", {0, 0, 0, 1, to.Code{1}, to.Code{0}}, [{ float_convert(rn, width(rd)) }], to>;
  def : Pat<(to.Type (op from.Type:$a)), (!cast<Instruction>(NAME) $a)>;
}
defm FCVTSH : Convert<fpext, S, H>;
defm FCVTDH : Convert<fpext, D, H>;
defm FCVTDS : Convert<fpext, D, S>;
defm FCVTHS : Convert<fptrunc, H, S>;
defm FCVTHD : Convert<fptrunc, H, D>;
defm FCVTSD : Convert<fptrunc, S, D>;

def FMOVD : FloatUnary<D, "fmov", 0b000000, [{ rn }]>;
def MOVID : Inst<(outs FPR64:$rd), (ins), "movi $rd, #0", [{ 0 }], [{ 0010111100000 000 1110 01 00000 rd }]>;

def : Copy<FPR, FPR, (FMOVD $source)>;
def : Pat<(freeze FPR:$a), (value $a)>;
def : Pat<(value 0), (MOVID)> { let Types = FPR.Types; }

def : Pat<(i16 (bitcast f16:$a)), (FMOVWS $a)>;
def : Pat<(i32 (bitcast f32:$a)), (FMOVWS $a)>;
def : Pat<(f16 (bitcast i16:$a)), (FMOVSW $a)>;
def : Pat<(f32 (bitcast i32:$a)), (FMOVSW $a)>;
let Types = DoubleWords in {
  def : Pat<(i64 (bitcast $a)), (FMOVXD $a)>;
  def : Pat<(bitcast i64:$a), (FMOVDX $a)>;
}
