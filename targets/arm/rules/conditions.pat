// Bool folding: an i1 lives in the flags. Each form below says how to get one there, as a condition and the
// instruction that sets the flags, and each user of an i1 is written once for all the forms.

def integer_condition : Fn<(ops $p), [{
  if p == eq { EQ } else if p == ne { NE } else if p == uge { HS } else if p == ult { LO } else if p == ugt { HI }
  else if p == ule { LS } else if p == sge { GE } else if p == slt { LT } else if p == sgt { GT } else { LE }
}]>;
// `one` and `ueq` would need two conditions, and are lowered.
def float_condition : Fn<(ops $p), [{
  if p == oeq { EQ } else if p == une { NE } else if p == olt { MI } else if p == uge { PL } else if p == uno { VS }
  else if p == ord { VC } else if p == ugt { HI } else if p == ole { LS } else if p == oge { GE }
  else if p == ult { LT } else if p == ogt { GT } else { LE }
}]>;
defvar IntegerCondition = [{ integer_condition(p) }];
defvar FloatCondition = [{ float_condition(p) }];
defvar IsOneCondition = [{ p != one && p != ueq && p != fcmp_false && p != fcmp_true }];
defvar IsEquality = [{ p == eq || p == ne }];

defvar WordCompares = [
  Form<(icmp cond:$p, i32:$a, $b), (ops IntegerCondition, (CMPrr $a, $b))>,
  Form<(icmp cond:$p, i32:$a, modified:$c), (ops IntegerCondition, (CMPri $a, $c))>,
  Form<(icmp cond:$p, i32:$a, negated_modified:$c), (ops IntegerCondition, (CMNri $a, [{ negative(c) }]))>,
  // Adding does not carry as subtracting the negation would when that is zero, so only equality is safe.
  Form<(icmp cond:$p, i32:$a, (one_use (sub 0, $b))), (ops IntegerCondition, (CMNrr $a, $b)), IsEquality>,

  Form<(uadd_overflow i32:$a, $b), (ops HS, (CMNrr $a, $b))>,
  Form<(sadd_overflow i32:$a, $b), (ops VS, (CMNrr $a, $b))>,
  Form<(usub_overflow i32:$a, $b), (ops LO, (CMPrr $a, $b))>,
  Form<(ssub_overflow i32:$a, $b), (ops VS, (CMPrr $a, $b))>,
];

// After a subtraction with carry the zero flag speaks of the high halves only, which rules out `gt` and `le`.
// Those match with their operands exchanged.
class LongOrder<CondCode p, int cc> : Form<(icmp p, (i64 SplitA), SplitB), (ops cc, (SBCSrr (CMPrr $a0, $b0), $a1, $b1))>;
class LongEquality<CondCode p, int cc> : Form<(icmp p, (i64 SplitA), SplitB), (ops cc, (CMPEQ $a1, $b1, (CMPrr $a0, $b0)))>;
defvar LongCompares = [
  LongOrder<ult, LO>, LongOrder<uge, HS>, LongOrder<slt, LT>, LongOrder<sge, GE>,
  LongEquality<eq, EQ>, LongEquality<ne, NE>,
  Form<(icmp cond:$p, (i64 SplitA), 0), (ops IntegerCondition, (CMPri (ORRrr $a0, $a1), 0)), IsEquality>,
];

defvar FloatCompares = [
  Form<(fcmp cond:$p, f32:$a, $b), (ops FloatCondition, (VS_CMP $a, $b)), IsOneCondition>,
  Form<(fcmp cond:$p, f64:$a, $b), (ops FloatCondition, (VD_CMP $a, $b)), IsOneCondition>,
  Form<(fcmp cond:$p, f32:$a, 0), (ops FloatCondition, (VS_CMPZ $a)), IsOneCondition>,
  Form<(fcmp cond:$p, f64:$a, 0), (ops FloatCondition, (VD_CMPZ $a)), IsOneCondition>,
];

defvar MaskTests = [
  Form<(icmp cond:$p, (and i32:$a, $b), 0), (ops IntegerCondition, (TSTrr $a, $b)), IsEquality>,
  Form<(icmp cond:$p, (and $a, modified:$c), 0), (ops IntegerCondition, (TSTri $a, $c)), IsEquality>,
  Form<(icmp cond:$p, i8:$a, 0), (ops IntegerCondition, (TSTri $a, 255)), IsEquality>,
];
// Of an i1 that has reached a register, only the lowest bit can be trusted.
defvar RegisterTests = [
  Form<(not $c), (ops EQ, (TSTri $c, 1))>,
  Form<(value $c), (ops NE, (TSTri $c, 1))>,
];

// `made` are the operations that make an i1, and `found` the forms of one that is already there.
multiclass UsersOf<FlagsClass Flags, Immediate cc, list<Form> made, list<Form> found> {
  defvar Made = ComplexPattern<made>;
  defvar Any = ComplexPattern<!listconcat(made, found)>;
  defvar when = !if(!eq(cc.Width, 4), "cc", "0 cc");

  let Reach = 0x2000000 in
  def _B : Instruction<(outs), (ins cc:$cc, Flags:$flags, block:$target), "b$cc $target",
                       [{ if passes(cc, flags) { jump(target) } }]>,
      Encoded<[{ when 1010 target[25:2] @R_ARM_JUMP24 - 8 }]>;
  let Constraints = "$rd = $otherwise" in {
    def _MOVr : Flexible<PlainRegister, (outs GPR:$rd), (ins cc:$cc, Flags:$flags, GPR:$otherwise), "mov$cc $rd",
                         [{ 1101 0 0000 rd }], [{ if passes(cc, flags) { op2 } else { otherwise } }], when>;
    def _MOVi : Flexible<ModifiedImmediate, (outs GPR:$rd), (ins cc:$cc, Flags:$flags, GPR:$otherwise), "mov$cc $rd",
                         [{ 1101 0 0000 rd }], [{ if passes(cc, flags) { op2 } else { otherwise } }], when>;
    foreach FPR = [SPR, DPR] in
    def _MOV#FPR : Instruction<(outs FPR:$rd), (ins cc:$cc, Flags:$flags, FPR:$otherwise, FPR:$rm),
                               "vmov${cc}." # !if(!eq(FPR, SPR), "f32", "f64") # " $rd, $rm",
                               [{ if passes(cc, flags) { rm } else { otherwise } }]>,
        VfpUnary<0b0000, 0b01, FPR, when = when>;
  }
  defvar B = !cast<Instruction>(NAME # "_B");
  defvar SetIf = !cast<Instruction>(NAME # "_MOVi");

  def : Pat<(br_if (Any $cc, $flags), $target), (B $cc, $flags, $target)>;
  def : Invert<(B $cc, $flags, $target), (B [{ cc ^ 1 }], $flags, $target)>;

  foreach move = ["_MOVr", "_MOVSPR", "_MOVDPR"] in
  def : Pat<(select (Any $cc, $flags), $a, $b), (!cast<Instruction>(NAME # move) $cc, $flags, $b, $a)>;
  def : Pat<(select (Any $cc, $flags), modified:$k, $b), (SetIf $cc, $flags, $b, $k)>;
  def : Pat<(select (Any $cc, $flags), $a, modified:$k), (SetIf [{ cc ^ 1 }], $flags, $a, $k)>;

  def : Pat<(Made $cc, $flags), (SetIf $cc, $flags, (MOVi 0), 1)>;
  def : Pat<(zext (Made $cc, $flags)), (SetIf $cc, $flags, (MOVi 0), 1)>;
}
defm IF : UsersOf<NZCV, condition, !listconcat(WordCompares, LongCompares, FloatCompares), []>;
defm IF_NZ : UsersOf<NZ, nz_condition, MaskTests, RegisterTests>;

// A select of conditions is logic: machine values have no poison to shield.
let AddedComplexity = 8 in {
  def : Pat<(select $a, i1:$b, 0), (ANDrr $a, $b)>;
  def : Pat<(select $a, 1, i1:$b), (ORRrr $a, $b)>;
}
