// Bool folding: an i1 lives in the flags. Each form below says how to get one there, as a condition and the
// instruction that sets the flags, and each user of an i1 is written once for all the forms.

def integer_condition : Fn<(ops $p), [{
  if p == eq { IfE } else if p == ne { IfNE } else if p == uge { IfAE } else if p == ult { IfB } else if p == ugt { IfA }
  else if p == ule { IfBE } else if p == sge { IfGE } else if p == slt { IfL } else if p == sgt { IfG } else { IfLE }
}]>;
// Unordered floats compare as both less and equal. The other orders have their operands exchanged.
def float_condition : Fn<(ops $p), [{
  if p == ogt { IfA } else if p == oge { IfAE } else if p == ult { IfB } else if p == ule { IfBE } else if p == ueq { IfE }
  else if p == one { IfNE } else if p == uno { IfP } else { IfNP }
}]>;
defvar IntegerCondition = [{ integer_condition(p) }];
defvar IsEquality = [{ p == eq || p == ne }];
defvar IsFloatCondition = [{ p == ogt || p == oge || p == ult || p == ule || p == ueq || p == one || p == uno || p == ord }];

class Compares<OperandSize s> {
  list<Form> Forms = [
    Form<(icmp cond:$p, s.Type:$a, $b), (ops IntegerCondition, (Named<"CMP", s, "rr">.I $a, $b))>,
    Form<(icmp cond:$p, s.Type:$a, s.Imm:$c), (ops IntegerCondition, (Named<"CMP", s, "ri">.I $a, $c))>,
    Form<(icmp cond:$p, s.Type:$a, 0), (ops IntegerCondition, (Named<"TEST", s, "rr">.I $a, $a))>,
    Form<(icmp cond:$p, s.Type:$a, (load $q)), (ops IntegerCondition, (Named<"CMP", s, "rm">.I $a, $q))>,
    Form<(icmp cond:$p, (s.Type (load $q)), s.Imm:$c), (ops IntegerCondition, (Named<"CMP", s, "mi">.I $q, $c))>,
    Form<(icmp cond:$p, (one_use (and s.Type:$a, $b)), 0), (ops IntegerCondition, (Named<"TEST", s, "rr">.I $a, $b))>,
    Form<(icmp cond:$p, (one_use (and s.Type:$a, s.Imm:$c)), 0), (ops IntegerCondition, (Named<"TEST", s, "ri">.I $a, $c))>,
    Form<(icmp cond:$p, (one_use (and (s.Type (load $q)), s.Imm:$c)), 0), (ops IntegerCondition, (Named<"TEST", s, "mi">.I $q, $c))>,
  ];
}

// The instruction that computes the value sets the flags too, and one such instruction serves both.
class FlagsOfArithmetic<OperandSize s> {
  list<Form> Forms = [
    Form<(icmp cond:$p, (add s.Type:$a, simm32:$c), 0), (ops IntegerCondition, (Named<"ADD", s, "ri">.I $a, $c)), IsEquality>,
    Form<(icmp cond:$p, (one_use (or s.Type:$a, $b)), 0), (ops IntegerCondition, (Named<"OR", s, "rr">.I $a, $b))>,
    Form<(uadd_overflow s.Type:$a, $b), (ops IfB, (Named<"ADD", s, "rr">.I $a, $b))>,
    Form<(sadd_overflow s.Type:$a, $b), (ops IfO, (Named<"ADD", s, "rr">.I $a, $b))>,
    Form<(usub_overflow s.Type:$a, $b), (ops IfB, (Named<"SUB", s, "rr">.I $a, $b))>,
    Form<(ssub_overflow s.Type:$a, $b), (ops IfO, (Named<"SUB", s, "rr">.I $a, $b))>,
  ];
}

// After a subtraction with borrow the zero flag speaks of the high halves only, which rules out `gt` and `le`.
// Those match with their operands exchanged.
class LongOrder<CondCode p, int cc> : Form<(icmp p, (i128 SplitA), SplitB), (ops cc, (SBB64rr (CMP64rr $a0, $b0), $a1, $b1))>;

class FloatCompares<Flavour f, Precision of> {
  defvar Compare = Flavoured<f, "UCOMI" # of.S # "rr">.I;
  list<Form> Forms = [
    Form<(fcmp cond:$p, of.Type:$a, $b), (ops [{ float_condition(p) }], (Compare $a, $b)), IsFloatCondition>,
    Form<(fcmp cond:$p, of.Type:$a, $b), (ops [{ float_condition(p ^ 6) }], (Compare $b, $a)),
         [{ p == olt || p == ole || p == ugt || p == uge }]>,
  ];
}

defvar FlagForms = !listconcat(
    !listflatten(!foreach(s, AllSizes, Compares<s>.Forms)), FlagsOfArithmetic<Long>.Forms, FlagsOfArithmetic<Quad>.Forms,
    [LongOrder<ult, IfB>, LongOrder<uge, IfAE>, LongOrder<slt, IfL>, LongOrder<sge, IfGE>],
    !listflatten(!foreach(f, Flavours, FloatCompares<f, Single>.Forms # FloatCompares<f, Double>.Forms)));

defvar BitCondition = [{ if p == ne { IfB } else { IfAE } }];
class CarryForms<OperandSize s> {
  list<Form> Forms = [
    Form<(icmp cond:$p, (one_use (and (lshr s.Type:$a, $n), 1)), 0), (ops BitCondition, (Named<"BT", s, "rr">.I $a, $n)), IsEquality>,
    Form<(icmp cond:$p, (one_use (and s.Type:$a, (shl 1, $n))), 0), (ops BitCondition, (Named<"BT", s, "rr">.I $a, $n)), IsEquality>,
    Form<(umul_overflow s.Type:$a, $b), (ops IfB, (Named<"MUL", s, "r">.I $a, $b))>,
    Form<(smul_overflow s.Type:$a, $b), (ops IfB, (Named<"IMUL", s, "rr">.I $a, $b))>,
  ];
}
defvar HighBit = Form<(icmp cond:$p, (one_use (and i64:$a, imm:$c)), 0), (ops BitCondition, (BT64ri $a, [{ log2(c) }])),
                      [{ IsEquality && is_power_of_two(c) && c >= 1 << 31 }]>;

// Of an i1 that has reached a register, only the lowest bit can be trusted.
defvar RegisterTests = [
  Form<(not $c), (ops IfE, (TEST8ri $c, 1))>,
  Form<(value $c), (ops IfNE, (TEST8ri $c, 1))>,
];

def R_PC8 : Fixup<0, "symbol", "end">;
def R_BRANCH32 : Fixup<2, "symbol", "end">;

// `made` are the operations that make an i1, and `found` the forms of one that is already there.
multiclass UsersOf<FlagsClass Flags, Immediate cc, list<Form> made, list<Form> found> {
  defvar Made = ComplexPattern<made>;
  defvar Any = ComplexPattern<!listconcat(made, found)>;
  defvar Condition = (ins cc:$cc, Flags:$flags);

  def _J : Instruction<(outs), !con(Condition, (ins block:$target)), "j$cc $target", [{ if passes(cc, flags) { jump(target) } }]>,
           Encoded<[{ 0x7 cc, target[7:0] @R_PC8; 0x0f, 0x8 cc, target[31:0] @R_BRANCH32 }]>;
  defvar J = !cast<Instruction>(NAME # "_J");
  def : Pat<(br_if (Any $cc, $flags), $target), (J $cc, $flags, $target)>;
  def : Invert<(J $cc, $flags, $target), (J [{ cc ^ 1 }], $flags, $target)>;

  def _SET : Integer<Byte, (outs GR8:$dst), Condition, "set$cc $dst", [{ int(passes(cc, flags)) }],
                     [{ Prefixes, 0x0f, 0x9 cc, modrm(0, dst) }]>;
  def : Pat<(Made $cc, $flags), (!cast<Instruction>(NAME # "_SET") $cc, $flags)>;

  foreach s = WideSizes in {
    let Constraints = "$dst = $a" in
    defm _CMOV#s.Bits : FromEither<s, s, "cmov${cc}" # s.Suffix, [{ let source = y; if passes(cc, flags) { source } else { a } }],
                                   [{ Prefixes, 0x0f, 0x4 cc }], !con(Condition, (ins s.Part:$a))>;
    defvar Move = Named<NAME # "_CMOV", s, "rr">.I;
    def : Pat<(select (Any $cc, $flags), $x, $y), (Move $cc, $flags, $y, $x)> { let Types = s.Held; }
    def : Retie<(Move $cc, $flags, $a, $b), (Move [{ cc ^ 1 }], $flags, $b, $a)>;
  }

  // There is no such move of an XMM register, so this is a branch over a plain one.
  let Constraints = "$dst = $a", Cost = 2, isAlias = true in
  def _KEEP : Instruction<(outs VR128:$dst), !con(Condition, (ins VR128:$a, VR128:$b)), "j$cc 1f\n\tmovaps $b, $dst\n1:",
                          [{ if passes(cc, flags) { a } else { b } }]>, Encoded<[{
    0x7 cc, 0x03, 0x0f, 0x28, 11 dst[2:0] b[2:0] where dst[3] == 0b0 && b[3] == 0b0;
    0x7 cc, 0x04, 0100 0 dst[3] 0 b[3], 0x0f, 0x28, 11 dst[2:0] b[2:0]
  }]>;
  defvar Keep = !cast<Instruction>(NAME # "_KEEP");
  def : Pat<(select (Any $cc, $flags), $x, $y), (Keep $cc, $flags, $x, $y)> { let Types = [f32, f64, f128]; }
  def : Retie<(Keep $cc, $flags, $a, $b), (Keep [{ cc ^ 1 }], $flags, $b, $a)>;
}
defm IF : UsersOf<EFLAGS, condition, FlagForms, RegisterTests>;
defm IF_CARRY : UsersOf<CF, carry_condition, !listconcat(CarryForms<Long>.Forms, CarryForms<Quad>.Forms, [HighBit]), []>;

// Two moves are fewer instructions than two conditions in registers.
def both_hold : PatFrags<(ops $x, $y), [(and $x, $y), (select $x, $y, 0)]>;
def either_holds : PatFrags<(ops $x, $y), [(or $x, $y), (select $x, 1, $y)]>;
def select_on_both : Combine<(select (one_use (both_hold (icmp cond:$p, $w, $x):$a, (icmp cond:$q, $y, $z):$b)), AnyInt:$t, $f),
                             (select $a, (select $b, $t, $f), $f)>;
def select_on_either : Combine<
    (select (one_use (either_holds (icmp cond:$p, $w, $x):$a, (icmp cond:$q, $y, $z):$b)), AnyInt:$t, $f),
    (select $a, $t, (select $b, $t, $f))>;

// A select of conditions is logic: machine values have no poison to shield.
let AddedComplexity = 24 in {
  def : Pat<(select $a, i1:$b, 0), (AND32rr $a, $b)>;
  def : Pat<(select $a, 1, i1:$b), (OR32rr $a, $b)>;
}

foreach s = WideSizes in {
  defvar Negated = (Named<"NEG", s, "r">.I $a);
  def : Pat<(abs s.Type:$a), (Named<"IF_CMOV", s, "rr">.I IfS, (output 1, Negated), Negated, $a)>;
}
