// Floats, which live in the integers' registers. No instruction divides, takes a root or multiplies doubles.

def is_unordered : Fn<(ops $a, $b), [{ float_is_nan(a) || float_is_nan(b) }]>;

multiclass FloatArithmetic<Op op, ValueType ty, string name, code semantics, code encoding> {
  defvar regs = !if(!eq(ty, f64), DoubleRegs, IntRegs);
  def "" : HInst<XTYPE, (outs regs:$Rd), (ins regs:$Rs, regs:$Rt), "$Rd = " # name # "($Rs,$Rt)", semantics>,
      Encoded<encoding>;
  def : Pat<(op ty:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
defvar Sum = [{ float_add(Rs, Rt) }];
defvar Difference = [{ float_sub(Rs, Rt) }];
// A NaN loses to a number. The processor's own NaN has every bit set.
def extreme : Fn<(ops $a, $b, $is_first), [{
  if float_is_nan(a) { if float_is_nan(b) { ones(a) } else { b } } else if float_is_nan(b) || is_first { a } else { b }
}]>;
defvar Least = [{ extreme(Rs, Rt, float_precedes(Rs, Rt)) }];
defvar Greatest = [{ extreme(Rs, Rt, float_precedes(Rt, Rs)) }];

defm F2_sfadd : FloatArithmetic<fadd, f32, "sfadd", Sum, [{ 1110 1011 000 Rs 11 0 Rt 000 Rd }]>;
defm F2_sfsub : FloatArithmetic<fsub, f32, "sfsub", Difference, [{ 1110 1011 000 Rs 11 0 Rt 001 Rd }]>;
defm F2_sfmpy : FloatArithmetic<fmul, f32, "sfmpy", [{ float_mul(Rs, Rt) }], [{ 1110 1011 010 Rs 11 0 Rt 000 Rd }]>;
defm F2_sfmin : FloatArithmetic<minnum, f32, "sfmin", Least, [{ 1110 1011 100 Rs 11 0 Rt 001 Rd }]>;
defm F2_sfmax : FloatArithmetic<maxnum, f32, "sfmax", Greatest, [{ 1110 1011 100 Rs 11 0 Rt 000 Rd }]>;
let Predicates = [HasV66] in {
  defm F2_dfadd : FloatArithmetic<fadd, f64, "dfadd", Sum, [{ 1110 1000 000 Rs 11 0 Rt 011 Rd }]>;
  defm F2_dfsub : FloatArithmetic<fsub, f64, "dfsub", Difference, [{ 1110 1000 100 Rs 11 0 Rt 011 Rd }]>;
}
let Predicates = [HasV68] in {
  defm F2_dfmin : FloatArithmetic<minnum, f64, "dfmin", Least, [{ 1110 1000 110 Rs 11 0 Rt 011 Rd }]>;
  defm F2_dfmax : FloatArithmetic<maxnum, f64, "dfmax", Greatest, [{ 1110 1000 001 Rs 11 0 Rt 011 Rd }]>;
}

def F2_sffma : Accumulate<IntRegs, "+", RR, "sfmpy($Rs,$Rt)", [{ float_fma(Rs, Rt, Rx) }]>,
    Encoded<[{ 1110 1111 000 Rs 11 0 Rt 100 Rd }]>;
def : Pat<(fma f32:$a, $b, $c), (F2_sffma $c, $a, $b)>;

//===----------------------------------------------------------------------===//
// Compares
//===----------------------------------------------------------------------===//

multiclass FloatCompare<CondCode p, string name, bits<3> of_floats, bits<3> of_doubles> {
  defvar holds = [{ if is_unordered(Rs, Rt) { bit(p, 3) } else { compare_holds(p, float_rank(Rs), float_rank(Rt)) } }];
  def sfcmp#name : Test<XTYPE, RR, "sfcmp." # name # "($Rs,$Rt)", holds>,
      Encoded<[{ 1100 0111 111 Rs 11 0 Rt of_floats 000 Pd }]>;
  def dfcmp#name : Test<XTYPE, DD, "dfcmp." # name # "($Rs,$Rt)", holds>,
      Encoded<[{ 1101 0010 111 Rs 11 0 Rt of_doubles 000 Pd }]>;
  def : Pat<(fcmp p, f32:$a, $b), (!cast<Instruction>(NAME # "sfcmp" # name) $a, $b)>;
  def : Pat<(fcmp p, f64:$a, $b), (!cast<Instruction>(NAME # "dfcmp" # name) $a, $b)>;
}
defm F2_ : FloatCompare<oeq, "eq", 0b011, 0b000>;
defm F2_ : FloatCompare<ogt, "gt", 0b100, 0b001>;
defm F2_ : FloatCompare<oge, "ge", 0b000, 0b010>;
defm F2_ : FloatCompare<uno, "uo", 0b001, 0b011>;

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

// `from` and `to` are the assembly's names for the types. The operands' sizes decide the second four bits.
multiclass Convert<Op op, ValueType From, string from, ValueType To, string to, bits<3> major, bits<3> minor,
                   code semantics, string suffix = ""> {
  defvar source = !if(!eq(From.Width, 64), DoubleRegs, IntRegs);
  defvar result = !if(!eq(To.Width, 64), DoubleRegs, IntRegs);
  defvar sizes = !if(!eq(To.Width, 64), !if(!eq(From.Width, 64), "0000", "0100"), !if(!eq(From.Width, 64), "1000", "1011"));
  def from#"2"#to : HInst<XTYPE, (outs result:$Rd), (ins source:$Rs), "$Rd = convert_" # from # "2" # to # "($Rs)" # suffix,
                          semantics>, Encoded<[{ 1000 sizes major Rs 11 0 00000 minor Rd }]>;
  def : Pat<(To (op From:$a)), (!cast<Instruction>(NAME # from # "2" # to) $a)>;
}
defvar Resized = [{ float_convert(Rs, width(Rd)) }];
defm F2_conv_ : Convert<fpext, f32, "sf", f64, "df", 0b100, 0b000, Resized>;
defm F2_conv_ : Convert<fptrunc, f64, "df", f32, "sf", 0b000, 0b001, Resized>;

defvar OfSigned = [{ float_from_int(signed(Rs), width(Rd)) }];
defm F2_conv_ : Convert<sitofp, i32, "w", f32, "sf", 0b010, 0b000, OfSigned>;
defm F2_conv_ : Convert<sitofp, i64, "d", f32, "sf", 0b010, 0b001, OfSigned>;
defm F2_conv_ : Convert<sitofp, i32, "w", f64, "df", 0b100, 0b010, OfSigned>;
defm F2_conv_ : Convert<sitofp, i64, "d", f64, "df", 0b111, 0b011, OfSigned>;

defvar OfUnsigned = [{ float_from_int(Rs, width(Rd)) }];
defm F2_conv_ : Convert<uitofp, i32, "uw", f32, "sf", 0b001, 0b000, OfUnsigned>;
defm F2_conv_ : Convert<uitofp, i64, "ud", f32, "sf", 0b001, 0b001, OfUnsigned>;
defm F2_conv_ : Convert<uitofp, i32, "uw", f64, "df", 0b100, 0b001, OfUnsigned>;
defm F2_conv_ : Convert<uitofp, i64, "ud", f64, "df", 0b111, 0b010, OfUnsigned>;

// Out of range, these give the nearest bound.
defvar ToSigned = [{ if float_is_nan(Rs) { -1 } else { clamp_signed(float_to_int(Rs), width(Rd)) } }];
defm F2_conv_ : Convert<fptosi, f32, "sf", i32, "w", 0b100, 0b001, ToSigned, ":chop">;
defm F2_conv_ : Convert<fptosi, f32, "sf", i64, "d", 0b100, 0b110, ToSigned, ":chop">;
defm F2_conv_ : Convert<fptosi, f64, "df", i32, "w", 0b111, 0b001, ToSigned, ":chop">;
defm F2_conv_ : Convert<fptosi, f64, "df", i64, "d", 0b111, 0b110, ToSigned, ":chop">;

defvar ToUnsigned = [{ if float_is_nan(Rs) { -1 } else { clamp_unsigned(float_to_int(Rs), width(Rd)) } }];
defm F2_conv_ : Convert<fptoui, f32, "sf", i32, "uw", 0b011, 0b001, ToUnsigned, ":chop">;
defm F2_conv_ : Convert<fptoui, f32, "sf", i64, "ud", 0b100, 0b101, ToUnsigned, ":chop">;
defm F2_conv_ : Convert<fptoui, f64, "df", i32, "uw", 0b101, 0b001, ToUnsigned, ":chop">;
defm F2_conv_ : Convert<fptoui, f64, "df", i64, "ud", 0b111, 0b111, ToUnsigned, ":chop">;
