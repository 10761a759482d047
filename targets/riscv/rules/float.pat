// The F and D extensions. An instruction needs the features of its registers' classes.

// Out of range, a conversion gives the nearest bound; a NaN counts as too large.
def saturated : Fn<(ops $x, $low, $high), [{ if float_is_nan(x) { high } else { max(low, min(float_to_int(x), high)) } }]>;
def is_ordered : Fn<(ops $a, $b), [{ !float_is_nan(a) && !float_is_nan(b) }]>;
def negated : Fn<(ops $x), [{ wrap(x ^ sign_mask(x), width(x)) }]>;
def unless_both_nan : Fn<(ops $a, $b, $chosen), [{
  if float_is_nan(a) && float_is_nan(b) { if width(a) == 32 { 0x7fc << 20 } else { 0x7ff8 << 48 } } else { chosen }
}]>;

// The rounding mode that the control register holds.
defvar Dynamic = 0b111;

// The field `fmt`, which tells the precisions apart.
class InFormat<RegisterClass FPR> {
  bits<2> Format = !if(!eq(FPR, FPR64), 0b01, 0b00);
}

// Each of these is an instruction, and the rule that selects it. `second` stands where rs2 would.
multiclass FloatUnary<Op op, string mnemonic, bits<5> funct5, code second, bits<3> funct3, RegisterClass FPR, code semantics> {
  def "" : OneReg<mnemonic, [{ funct5 Format second }], funct3, semantics, OP_FP, FPR>, InFormat<FPR>;
  def : Pat<(op $a), (!cast<Instruction>(NAME) $a)>;
}
multiclass FloatBinary<Op op, string mnemonic, bits<5> funct5, bits<3> funct3, RegisterClass FPR, code semantics> {
  def "" : Instruction<(outs FPR:$rd), (ins FPR:$rs1, FPR:$rs2), mnemonic # " $rd, $rs1, $rs2", semantics>,
           Encoded<[{ funct5 Format rs2 rs1 funct3 rd OP_FP }]>, InFormat<FPR>;
  def : Pat<(op $a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
multiclass FloatCompare<CondCode p, string mnemonic, bits<3> funct3, RegisterClass FPR> {
  def "" : Instruction<(outs GPR:$rd), (ins FPR:$rs1, FPR:$rs2), mnemonic # " $rd, $rs1, $rs2",
                       [{ int(is_ordered(rs1, rs2) && compare_holds(p, float_rank(rs1), float_rank(rs2))) }]>,
           Encoded<[{ 10100 Format rs2 rs1 funct3 rd OP_FP }]>, InFormat<FPR>;
  def : Pat<(fcmp p, $a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
multiclass FloatFused<dag from, string mnemonic, bits<7> opcode, RegisterClass FPR, code semantics> {
  def "" : Instruction<(outs FPR:$rd), (ins FPR:$rs1, FPR:$rs2, FPR:$rs3), mnemonic # " $rd, $rs1, $rs2, $rs3", semantics>,
           Encoded<[{ rs3 Format rs2 rs1 Dynamic rd opcode }]>, InFormat<FPR>;
  def : Pat<from, (!cast<Instruction>(NAME) $a, $b, $c)>;
}

class ToInteger<string mnemonic, RegisterClass FPR, bit is_long, bit is_unsigned, code semantics>
    : Instruction<(outs GPR:$rd), (ins FPR:$rs1), mnemonic # " $rd, $rs1, rtz", semantics>,
      Encoded<[{ 11000 Format 000 is_long is_unsigned rs1 001 rd OP_FP }]>, InFormat<FPR>;
// Every word is exactly a double, so that conversion names no rounding mode.
class FromInteger<string mnemonic, RegisterClass FPR, bit is_long, bit is_unsigned, code semantics>
    : OneReg<mnemonic, [{ 11010 Format 000 is_long is_unsigned }], !if(!or(is_long, !eq(FPR, FPR32)), Dynamic, 0b000),
             semantics, OP_FP, FPR, GPR>, InFormat<FPR>;

// To and from the integer type that the manual calls `w`.
multiclass Conversions<string s, RegisterClass FPR, string w, ValueType Int> {
  defvar n = Int.Width;
  defvar long = !eq(n, 64);
  def _TO : ToInteger<"fcvt." # w # "." # s, FPR, long, false, [{ saturated(rs1, -(1 << n - 1), (1 << n - 1) - 1) }]>;
  def U_TO : ToInteger<"fcvt." # w # "u." # s, FPR, long, true, [{ signed(saturated(rs1, 0, (1 << n) - 1), n) }]>;
  def _FROM : FromInteger<"fcvt." # s # "." # w, FPR, long, false, [{ float_from_int(signed(rs1, n), width(rd)) }]>;
  def U_FROM : FromInteger<"fcvt." # s # "." # w # "u", FPR, long, true, [{ float_from_int(wrap(rs1, n), width(rd)) }]>;

  def : Pat<(Int (fptosi $a)), (!cast<Instruction>(NAME # "_TO") $a)>;
  def : Pat<(Int (fptoui $a)), (!cast<Instruction>(NAME # "U_TO") $a)>;
  def : Pat<(sitofp Int:$a), (!cast<Instruction>(NAME # "_FROM") $a)>;
  def : Pat<(uitofp Int:$a), (!cast<Instruction>(NAME # "U_FROM") $a)>;
}

// One precision: `s` is its letter in arithmetic, and `w` in loads, stores and moves.
multiclass Precision<ValueType Float, RegisterClass FPR, string s, string w> {
  defm _ADD : FloatBinary<fadd, "fadd." # s, 0b00000, Dynamic, FPR, [{ float_add(rs1, rs2) }]>;
  defm _SUB : FloatBinary<fsub, "fsub." # s, 0b00001, Dynamic, FPR, [{ float_sub(rs1, rs2) }]>;
  defm _MUL : FloatBinary<fmul, "fmul." # s, 0b00010, Dynamic, FPR, [{ float_mul(rs1, rs2) }]>;
  defm _DIV : FloatBinary<fdiv, "fdiv." # s, 0b00011, Dynamic, FPR, [{ float_div(rs1, rs2) }]>;
  defm _SQRT : FloatUnary<sqrt, "fsqrt." # s, 0b01011, "00000", Dynamic, FPR, [{ float_sqrt(rs1) }]>;
  defm _NEG : FloatUnary<fneg, "fneg." # s, 0b00100, "rs1", 0b001, FPR, [{ negated(rs1) }]>;
  defm _ABS : FloatUnary<fabs, "fabs." # s, 0b00100, "rs1", 0b010, FPR, [{ rs1 & !sign_mask(rs1) }]>;
  defm _SGNJ : FloatBinary<copysign, "fsgnj." # s, 0b00100, 0b000, FPR, [{ rs1 & !sign_mask(rs1) | rs2 & sign_mask(rs2) }]>;
  defm _MIN : FloatBinary<minnum, "fmin." # s, 0b00101, 0b000, FPR, [{
    unless_both_nan(rs1, rs2, if float_is_nan(rs2) || !float_is_nan(rs1) && float_precedes(rs1, rs2) { rs1 } else { rs2 })
  }]>;
  defm _MAX : FloatBinary<maxnum, "fmax." # s, 0b00101, 0b001, FPR, [{
    unless_both_nan(rs1, rs2, if float_is_nan(rs2) || !float_is_nan(rs1) && float_precedes(rs2, rs1) { rs1 } else { rs2 })
  }]>;

  defm _MADD : FloatFused<(fma $a, $b, $c), "fmadd." # s, 0b1000011, FPR, [{ float_fma(rs1, rs2, rs3) }]>;
  defm _MSUB : FloatFused<(fma $a, $b, (fneg $c)), "fmsub." # s, 0b1000111, FPR, [{ float_fma(rs1, rs2, negated(rs3)) }]>;
  defm _NMSUB : FloatFused<(fma (fneg $a), $b, $c), "fnmsub." # s, 0b1001011, FPR, [{ float_fma(negated(rs1), rs2, rs3) }]>;

  defm _EQ : FloatCompare<oeq, "feq." # s, 0b010, FPR>;
  defm _LT : FloatCompare<olt, "flt." # s, 0b001, FPR>;
  defm _LE : FloatCompare<ole, "fle." # s, 0b000, FPR>;

  defm _W : Conversions<s, FPR, "w", i32>;
  let Predicates = [RV64] in defm _L : Conversions<s, FPR, "l", i64>;

  let isAlias = true in
  def _MV : OneReg<"fmv." # s, [{ 00100 Format rs1 }], 0b000, [{ rs1 }], OP_FP, FPR>, InFormat<FPR>;
  def _KEEP : KeepIf<FPR, "fmv." # s, "00100 " # !if(!eq(s, "d"), "01", "00") # " other other 000 rd 1010011">;
  def _LOAD : Load<"fl" # w, !logtwo(!div(Float.Width, 8)), [{ load(address, width(rd)) }], FPR, LOAD_FP>;
  def _STORE : Store<"fs" # w, Float.Width, FPR, STORE_FP>;
  defvar read = !cast<Instruction>(NAME # "_LOAD");
  defvar write = !cast<Instruction>(NAME # "_STORE");

  def : Copy<FPR, FPR, (!cast<Instruction>(NAME # "_MV") $source)>;
  def : Pat<(freeze FPR:$a), (value $a)>;
  def : SelectPat<!cast<Instruction>(NAME # "_KEEP")>;
  def : LoadPat<(Float Loaded), read>;
  def : StorePat<(Float $a), write>;
  defm : Spills<FPR, write, read>;
}
defm FS : Precision<f32, FPR32, "s", "w">;
defm FD : Precision<f64, FPR64, "d", "d">;

def FCVT_S_D : OneReg<"fcvt.s.d", "0x401", Dynamic, [{ float_convert(rs1, 32) }], OP_FP, FPR32, FPR64>;
def FCVT_D_S : OneReg<"fcvt.d.s", "0x420", 0b000, [{ float_convert(rs1, 64) }], OP_FP, FPR64, FPR32>;
def : Pat<(fptrunc $a), (FCVT_S_D $a)>;
def : Pat<(fpext $a), (FCVT_D_S $a)>;

def FMV_X_W : OneReg<"fmv.x.w", "0xe00", 0b000, [{ signed(rs1) }], OP_FP, GPR, FPR32>;
def FMV_W_X : OneReg<"fmv.w.x", "0xf00", 0b000, [{ rs1 }], OP_FP, FPR32, GPR>;
let Predicates = [RV64] in {
  def FMV_X_D : OneReg<"fmv.x.d", "0xe20", 0b000, [{ rs1 }], OP_FP, GPR, FPR64>;
  def FMV_D_X : OneReg<"fmv.d.x", "0xf20", 0b000, [{ rs1 }], OP_FP, FPR64, GPR>;
}
def : Pat<(i32 (bitcast f32:$a)), (FMV_X_W $a)>;
def : Pat<(i64 (bitcast f64:$a)), (FMV_X_D $a)>;
def : Pat<(f32 (bitcast i32:$a)), (FMV_W_X $a)>;
def : Pat<(f64 (bitcast i64:$a)), (FMV_D_X $a)>;

// Other constants are loaded.
def : Pat<(f32 imm:$c), (FMV_W_X (i32 [{ c }]))> { let When = [{ lower12(c) == 0 }]; }
def : Pat<(f64 0), (FMV_D_X X0)>;
