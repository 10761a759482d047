// The F and D extensions. An instruction needs the features of its registers' classes.

// Out of range, a conversion gives the nearest bound; a NaN counts as too large.
def saturated : Fn<(ops $x, $low, $high), [{ if float_is_nan(x) { high } else { max(low, min(float_to_int(x), high)) } }]>;
def is_ordered : Fn<(ops $a, $b), [{ !float_is_nan(a) && !float_is_nan(b) }]>;
def negated : Fn<(ops $x), [{ wrap(x ^ sign_mask(x), width(x)) }]>;
def unless_both_nan : Fn<(ops $a, $b, $chosen), [{
  if float_is_nan(a) && float_is_nan(b) { if width(a) == 32 { 0x7fc << 20 } else { 0x7ff8 << 48 } } else { chosen }
}]>;

// Each of these is an instruction, and the rule that selects it.
multiclass FloatUnary<Op op, string mnemonic, RegisterClass FPR, code semantics> {
  def "" : OneReg<mnemonic, semantics, FPR>;
  def : Pat<(op $a), (!cast<Instruction>(NAME) $a)>;
}
multiclass FloatBinary<Op op, string mnemonic, RegisterClass FPR, code semantics> {
  def "" : Instruction<(outs FPR:$rd), (ins FPR:$rs1, FPR:$rs2), mnemonic # " $rd, $rs1, $rs2", semantics>;
  def : Pat<(op $a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
multiclass FloatCompare<CondCode p, string mnemonic, RegisterClass FPR> {
  def "" : Instruction<(outs GPR:$rd), (ins FPR:$rs1, FPR:$rs2), mnemonic # " $rd, $rs1, $rs2",
                       [{ int(is_ordered(rs1, rs2) && compare_holds(p, float_rank(rs1), float_rank(rs2))) }]>;
  def : Pat<(fcmp p, $a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
multiclass FloatFused<dag from, string mnemonic, RegisterClass FPR, code semantics> {
  def "" : Instruction<(outs FPR:$rd), (ins FPR:$rs1, FPR:$rs2, FPR:$rs3), mnemonic # " $rd, $rs1, $rs2, $rs3", semantics>;
  def : Pat<from, (!cast<Instruction>(NAME) $a, $b, $c)>;
}

// To and from the integer type that the manual calls `w`.
multiclass Conversions<string s, RegisterClass FPR, string w, ValueType Int> {
  defvar n = Int.Width;
  def _TO : Instruction<(outs GPR:$rd), (ins FPR:$rs1), "fcvt." # w # "." # s # " $rd, $rs1, rtz",
                        [{ saturated(rs1, -(1 << n - 1), (1 << n - 1) - 1) }]>;
  def U_TO : Instruction<(outs GPR:$rd), (ins FPR:$rs1), "fcvt." # w # "u." # s # " $rd, $rs1, rtz",
                         [{ signed(saturated(rs1, 0, (1 << n) - 1), n) }]>;
  def _FROM : OneReg<"fcvt." # s # "." # w, [{ float_from_int(signed(rs1, n), width(rd)) }], FPR, GPR>;
  def U_FROM : OneReg<"fcvt." # s # "." # w # "u", [{ float_from_int(wrap(rs1, n), width(rd)) }], FPR, GPR>;

  def : Pat<(Int (fptosi $a)), (!cast<Instruction>(NAME # "_TO") $a)>;
  def : Pat<(Int (fptoui $a)), (!cast<Instruction>(NAME # "U_TO") $a)>;
  def : Pat<(sitofp Int:$a), (!cast<Instruction>(NAME # "_FROM") $a)>;
  def : Pat<(uitofp Int:$a), (!cast<Instruction>(NAME # "U_FROM") $a)>;
}

// One precision: `s` is its letter in arithmetic, and `w` in loads, stores and moves.
multiclass Precision<ValueType Float, RegisterClass FPR, string s, string w> {
  defm _ADD : FloatBinary<fadd, "fadd." # s, FPR, [{ float_add(rs1, rs2) }]>;
  defm _SUB : FloatBinary<fsub, "fsub." # s, FPR, [{ float_sub(rs1, rs2) }]>;
  defm _MUL : FloatBinary<fmul, "fmul." # s, FPR, [{ float_mul(rs1, rs2) }]>;
  defm _DIV : FloatBinary<fdiv, "fdiv." # s, FPR, [{ float_div(rs1, rs2) }]>;
  defm _SQRT : FloatUnary<sqrt, "fsqrt." # s, FPR, [{ float_sqrt(rs1) }]>;
  defm _NEG : FloatUnary<fneg, "fneg." # s, FPR, [{ negated(rs1) }]>;
  defm _ABS : FloatUnary<fabs, "fabs." # s, FPR, [{ rs1 & !sign_mask(rs1) }]>;
  defm _SGNJ : FloatBinary<copysign, "fsgnj." # s, FPR, [{ rs1 & !sign_mask(rs1) | rs2 & sign_mask(rs2) }]>;
  defm _MIN : FloatBinary<minnum, "fmin." # s, FPR, [{
    unless_both_nan(rs1, rs2, if float_is_nan(rs2) || !float_is_nan(rs1) && float_precedes(rs1, rs2) { rs1 } else { rs2 })
  }]>;
  defm _MAX : FloatBinary<maxnum, "fmax." # s, FPR, [{
    unless_both_nan(rs1, rs2, if float_is_nan(rs2) || !float_is_nan(rs1) && float_precedes(rs2, rs1) { rs1 } else { rs2 })
  }]>;

  defm _MADD : FloatFused<(fma $a, $b, $c), "fmadd." # s, FPR, [{ float_fma(rs1, rs2, rs3) }]>;
  defm _MSUB : FloatFused<(fma $a, $b, (fneg $c)), "fmsub." # s, FPR, [{ float_fma(rs1, rs2, negated(rs3)) }]>;
  defm _NMSUB : FloatFused<(fma (fneg $a), $b, $c), "fnmsub." # s, FPR, [{ float_fma(negated(rs1), rs2, rs3) }]>;

  defm _EQ : FloatCompare<oeq, "feq." # s, FPR>;
  defm _LT : FloatCompare<olt, "flt." # s, FPR>;
  defm _LE : FloatCompare<ole, "fle." # s, FPR>;

  defm _W : Conversions<s, FPR, "w", i32>;
  let Predicates = [RV64] in defm _L : Conversions<s, FPR, "l", i64>;

  def _MV : OneReg<"fmv." # s, [{ rs1 }], FPR>;
  def _KEEP : KeepIf<FPR, "fmv." # s>;
  def _LOAD : Load<"fl" # w, [{ load(address, width(rd)) }], FPR>;
  def _STORE : Store<"fs" # w, Float.Width, FPR>;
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

def FCVT_S_D : OneReg<"fcvt.s.d", [{ float_convert(rs1, 32) }], FPR32, FPR64>;
def FCVT_D_S : OneReg<"fcvt.d.s", [{ float_convert(rs1, 64) }], FPR64, FPR32>;
def : Pat<(fptrunc $a), (FCVT_S_D $a)>;
def : Pat<(fpext $a), (FCVT_D_S $a)>;

def FMV_X_W : OneReg<"fmv.x.w", [{ signed(rs1) }], GPR, FPR32>;
def FMV_W_X : OneReg<"fmv.w.x", [{ rs1 }], FPR32, GPR>;
let Predicates = [RV64] in {
  def FMV_X_D : OneReg<"fmv.x.d", [{ rs1 }], GPR, FPR64>;
  def FMV_D_X : OneReg<"fmv.d.x", [{ rs1 }], FPR64, GPR>;
}
def : Pat<(i32 (bitcast f32:$a)), (FMV_X_W $a)>;
def : Pat<(i64 (bitcast f64:$a)), (FMV_X_D $a)>;
def : Pat<(f32 (bitcast i32:$a)), (FMV_W_X $a)>;
def : Pat<(f64 (bitcast i64:$a)), (FMV_D_X $a)>;

// Other constants are loaded.
def : Pat<(f32 imm:$c), (FMV_W_X (i32 [{ c }]))> { let When = [{ lower12(c) == 0 }]; }
def : Pat<(f64 0), (FMV_D_X X0)>;
