// VFP arithmetic, conversions, loads and stores. Compares are in flags.pat.

def VMOVRS : Unary<"vmov", [{ rm }], GPR, SPR>, Encoded<[{ 1110 1110 0001 rm[4:1] rd 1010 rm[0] 001 0000 }]>;
def VMOVSR : Unary<"vmov", [{ rm }], SPR, GPR>, Encoded<[{ 1110 1110 0000 rd[4:1] rm 1010 rd[0] 001 0000 }]>;
def VMOVRRD : Instruction<(outs GPR:$low, GPR:$high), (ins DPR:$rm), "vmov $low, $high, $rm", [{ (rm, rm >> 32) }]>,
    Encoded<[{ 1110 1100 0101 high low 1011 0001 rm[3:0] }]>;
def VMOVDRR : Instruction<(outs DPR:$rd), (ins GPR:$low, GPR:$high), "vmov $rd, $low, $high", [{ high << 32 | low }]>,
    Encoded<[{ 1110 1100 0100 high low 1011 0001 rd[3:0] }]>;
def : Pat<(i32 (bitcast f32:$a)), (VMOVRS $a)>;
def : Pat<(f32 (bitcast i32:$a)), (VMOVSR $a)>;
def : Pat<(i64 (bitcast f64:$a)), (BothOutputs (VMOVRRD $a))>;
def : Pat<(f64 (bitcast (i64 SplitA))), (VMOVDRR $a0, $a1)>;

// Other constants are loaded.
def : Pat<(f32 imm:$c), (VMOVSR [{ c }])>;
def : Pat<(f64 0), (VMOVDRR 0, 0)>;

class VfpBinary<bits<4> opcode, RegisterClass FPR> : Encoded<!if(!eq(FPR, SPR),
    [{ 1110 1110 opcode[3] rd[0] opcode[2:1] rn[4:1] rd[4:1] 1010 rn[0] opcode[0] rm[0] 0 rm[4:1] }],
    [{ 1110 1110 opcode[3] 0 opcode[2:1] rn[3:0] rd[3:0] 1011 0 opcode[0] 0 0 rm[3:0] }])>;
class VfpAccess<bit is_load, RegisterClass FPR> : Encoded<!if(!eq(FPR, SPR),
    [{ 1110 1101 IsUpward rt[0] 0 is_load rn rt[4:1] 1010 {abs(signed(imm)) / 4}[7:0] }],
    [{ 1110 1101 IsUpward 0 0 is_load rn rt[3:0] 1011 {abs(signed(imm)) / 4}[7:0] }])>;

// Each of these is an instruction, and the rule that selects it.
multiclass FloatUnary<Op op, string mnemonic, bits<4> major, bits<2> minor, RegisterClass FPR, code semantics> {
  def "" : Unary<mnemonic, semantics, FPR>, VfpUnary<major, minor, FPR>;
  def : Pat<(op $a), (!cast<Instruction>(NAME) $a)>;
}
multiclass FloatBinary<Op op, string mnemonic, bits<4> opcode, RegisterClass FPR, code semantics> {
  def "" : Binary<mnemonic, semantics, FPR>, VfpBinary<opcode, FPR>;
  def : Pat<(op $a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
// The product is rounded before it is added.
multiclass FloatAccumulate<Op op, string mnemonic, bits<4> opcode, RegisterClass FPR, code semantics> {
  let Constraints = "$rd = $ra" in
  def "" : Instruction<(outs FPR:$rd), (ins FPR:$ra, FPR:$rn, FPR:$rm), mnemonic # " $rd, $rn, $rm", semantics>,
      VfpBinary<opcode, FPR>;
  def : Pat<(op $c, (one_use (fmul $a, $b))), (!cast<Instruction>(NAME) $c, $a, $b)>;
}
// The integer is in a single register. Out of range a conversion gives the nearest bound, and of a NaN, zero.
multiclass Conversion<Op to_int, Op from_int, string i, string f, RegisterClass FPR, code clamped, code number> {
  defvar is_signed = !eq(i, "s32");
  def _TO : Unary<"vcvt." # i # "." # f, clamped, SPR, FPR>, VfpUnary<{1, 1, 0, is_signed}, 0b11, SPR, FPR>;
  def _FROM : Unary<"vcvt." # f # "." # i, [{ float_from_int(Number, width(rd)) }], FPR, SPR>,
      VfpUnary<0b1000, {is_signed, 1}, FPR, SPR, FPR> { code Number = number; }
  def : Pat<(i32 (to_int $a)), (VMOVRS (!cast<Instruction>(NAME # "_TO") $a))>;
  def : Pat<(from_int i32:$a), (!cast<Instruction>(NAME # "_FROM") (VMOVSR $a))>;
}

multiclass Arithmetic<RegisterClass FPR, string f> {
  defm _ADD : FloatBinary<fadd, "vadd." # f, 0b0110, FPR, [{ float_add(rn, rm) }]>;
  defm _SUB : FloatBinary<fsub, "vsub." # f, 0b0111, FPR, [{ float_sub(rn, rm) }]>;
  defm _MUL : FloatBinary<fmul, "vmul." # f, 0b0100, FPR, [{ float_mul(rn, rm) }]>;
  defm _DIV : FloatBinary<fdiv, "vdiv." # f, 0b1000, FPR, [{ float_div(rn, rm) }]>;
  defm _MLA : FloatAccumulate<fadd, "vmla." # f, 0b0000, FPR, [{ float_add(ra, float_mul(rn, rm)) }]>;
  defm _MLS : FloatAccumulate<fsub, "vmls." # f, 0b0001, FPR, [{ float_sub(ra, float_mul(rn, rm)) }]>;
  defm _SQRT : FloatUnary<sqrt, "vsqrt." # f, 0b0001, 0b11, FPR, [{ float_sqrt(rm) }]>;
  defm _NEG : FloatUnary<fneg, "vneg." # f, 0b0001, 0b01, FPR, [{ rm ^ sign_mask(rm) }]>;
  defm _ABS : FloatUnary<fabs, "vabs." # f, 0b0000, 0b11, FPR, [{ rm & !sign_mask(rm) }]>;
  defm _S32 : Conversion<fptosi, sitofp, "s32", f, FPR, [{ clamp_signed(float_to_int(rm), 32) }], [{ signed(rm) }]>;
  defm _U32 : Conversion<fptoui, uitofp, "u32", f, FPR, [{ clamp_unsigned(float_to_int(rm), 32) }], [{ rm }]>;

  def _MOV : Unary<"vmov." # f, [{ rm }], FPR>, VfpUnary<0b0000, 0b01, FPR>;
  def : Copy<FPR, FPR, (!cast<Instruction>(NAME # "_MOV") $source)>;
}
defm VS : Arithmetic<SPR, "f32">;
let Predicates = [UsesDoubles] in defm VD : Arithmetic<DPR, "f64">;

// A unit for single precision has the double registers too, and can load and store them.
multiclass Accesses<ValueType Float, RegisterClass FPR> {
  def _LDR : Load<WordOffset, "vldr", [{ load(address, width(rt)) }], FPR>, VfpAccess<true, FPR>;
  def _STR : Store<WordOffset, "vstr", Float.Width, FPR>, VfpAccess<false, FPR>;
  defvar read = !cast<Instruction>(NAME # "_LDR");
  defvar write = !cast<Instruction>(NAME # "_STR");

  def : Pat<(freeze FPR:$a), (value $a)>;
  def : Pat<(load (WordAddress $base, $offset)), (read $base, $offset)>;
  def : Pat<(store $a, (WordAddress $base, $offset)), (write $a, $base, $offset)>;
  def : Spill<FPR, (write $source, $slot, 0)>;
  def : Reload<FPR, (read $slot, 0)>;
}
defm VS : Accesses<f32, SPR>;
defm VD : Accesses<f64, DPR>;

let Predicates = [UsesDoubles] in {
  def VCVT_SD : Unary<"vcvt.f32.f64", [{ float_convert(rm, 32) }], SPR, DPR>, VfpUnary<0b0111, 0b11, SPR, DPR>;
  def VCVT_DS : Unary<"vcvt.f64.f32", [{ float_convert(rm, 64) }], DPR, SPR>, VfpUnary<0b0111, 0b11, DPR, SPR>;
}
def : Pat<(fptrunc $a), (VCVT_SD $a)>;
def : Pat<(fpext $a), (VCVT_DS $a)>;

// The libraries disagree on how the usual names for these take their floats, but not the EABI's names.
let AddedComplexity = 1 in
foreach Float = [f32, f64] in {
  defvar f = !if(!eq(Float, f32), "f", "d");
  def : LowerCastToCall<fptosi, i64, Float, "__aeabi_" # f # "2lz">;
  def : LowerCastToCall<fptoui, i64, Float, "__aeabi_" # f # "2ulz">;
  def : LowerCastToCall<sitofp, Float, i64, "__aeabi_l2" # f>;
  def : LowerCastToCall<uitofp, Float, i64, "__aeabi_ul2" # f>;
}
class LowerTestToCall<CondCode wanted, string name, code test> : LowerCompareToCall<
    wanted, f64, "__aeabi_dcmp" # name, ne, [{ if float_is_nan(a) || float_is_nan(b) { int(wanted == uno) } else { int(test) } }]>;
let AddedComplexity = 1, Predicates = [UsesOnlySingles] in {
  def : LowerToCall<fadd, f64, "__aeabi_dadd">;
  def : LowerToCall<fsub, f64, "__aeabi_dsub">;
  def : LowerToCall<fmul, f64, "__aeabi_dmul">;
  def : LowerToCall<fdiv, f64, "__aeabi_ddiv">;
  def : LowerCastToCall<fpext, f64, f32, "__aeabi_f2d">;
  def : LowerCastToCall<fptrunc, f32, f64, "__aeabi_d2f">;
  def : LowerCastToCall<fptosi, i32, f64, "__aeabi_d2iz">;
  def : LowerCastToCall<fptoui, i32, f64, "__aeabi_d2uiz">;
  def : LowerCastToCall<sitofp, f64, i32, "__aeabi_i2d">;
  def : LowerCastToCall<uitofp, f64, i32, "__aeabi_ui2d">;
  def : LowerTestToCall<oeq, "eq", [{ float_rank(a) == float_rank(b) }]>;
  def : LowerTestToCall<olt, "lt", [{ float_rank(a) < float_rank(b) }]>;
  def : LowerTestToCall<ole, "le", [{ float_rank(a) <= float_rank(b) }]>;
  def : LowerTestToCall<uno, "un", [{ false }]>;
}
