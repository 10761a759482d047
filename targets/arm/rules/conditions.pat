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
];
defvar OtherWordCompares = [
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
class LongBound<CondCode p, int cc> : Form<(icmp p, (i64 SplitA), modified:$c), (ops cc, (SBCSri (CMPri $a0, $c), $a1, 0))>;
class LongEquality<CondCode p, int cc> : Form<(icmp p, (i64 SplitA), SplitB), (ops cc, (IF_CMPrr EQ, (CMPrr $a0, $b0), $a1, $b1))>;
defvar LongCompares = [
  LongOrder<ult, LO>, LongOrder<uge, HS>, LongOrder<slt, LT>, LongOrder<sge, GE>,
  LongBound<ult, LO>, LongBound<slt, LT>,
  LongEquality<eq, EQ>, LongEquality<ne, NE>,
];

// Two compares in a row. Where the first decides, the second does not run, so its condition must agree on those flags.
def implies : Fn<(ops $p, $q), [{
  p == q || q == ne && (p == ult || p == ugt || p == slt || p == sgt) || p == eq && (q == ule || q == uge || q == sle || q == sge)
}]>;
def both_hold : PatFrags<(ops $x, $y), [(and $x, $y), (select $x, $y, 0)]>;
def either_holds : PatFrags<(ops $x, $y), [(or $x, $y), (select $x, 1, $y)]>;
class Chain<PatFrags joins, int is_either, dag first, Instruction start, dag second, Instruction finish>
    : Form<(joins (one_use !con((icmp cond:$q, i32:$d), first)), (one_use !con((icmp cond:$p, i32:$a), second))),
           (ops IntegerCondition, (finish [{ integer_condition(q) ^ is_either }], (start $d, $e), $a, $b)),
           [{ if is_either == 1 { implies(q, p) } else { implies(p, q) } }]>;
class ChainsOf<PatFrags joins, int is_either> {
  list<Form> Forms = [
    Chain<joins, is_either, (icmp $e), CMPrr, (icmp $b), IF_CMPrr>,
    Chain<joins, is_either, (icmp $e), CMPrr, (icmp modified:$b), IF_CMPri>,
    Chain<joins, is_either, (icmp modified:$e), CMPri, (icmp $b), IF_CMPrr>,
    Chain<joins, is_either, (icmp modified:$e), CMPri, (icmp modified:$b), IF_CMPri>,
  ];
}
def Chained : ComplexPattern<!listconcat(ChainsOf<both_hold, 0>.Forms, ChainsOf<either_holds, 1>.Forms)>;

defvar FloatCompares = [
  Form<(fcmp cond:$p, f32:$a, $b), (ops FloatCondition, (VS_CMP $a, $b)), IsOneCondition>,
  Form<(fcmp cond:$p, f64:$a, $b), (ops FloatCondition, (VD_CMP $a, $b)), IsOneCondition>,
  Form<(fcmp cond:$p, f32:$a, 0), (ops FloatCondition, (VS_CMPZ $a)), IsOneCondition>,
  Form<(fcmp cond:$p, f64:$a, 0), (ops FloatCondition, (VD_CMPZ $a)), IsOneCondition>,
];

defvar WordTests = [
  Form<(icmp cond:$p, i32:$a, 0), (ops IntegerCondition, (CMPZ $a)), IsEquality>,
  Form<(icmp slt, i32:$a, 0), (ops MI, (CMPZ $a))>,
  Form<(icmp cond:$p, (and $a, modified:$c), 0), (ops IntegerCondition, (TSTri $a, $c)), IsEquality>,
];
defvar OtherTests = [
  Form<(icmp sgt, i32:$a, -1), (ops PL, (CMPZ $a))>,
  Form<(icmp cond:$p, (one_use (and i32:$a, $b)), 0), (ops IntegerCondition, (TSTrr $a, $b)), IsEquality>,
  Form<(icmp cond:$p, i8:$a, 0), (ops IntegerCondition, (TSTri $a, 255)), IsEquality>,
  Form<(icmp cond:$p, (i64 SplitA), 0), (ops IntegerCondition, (CMPZ (ORRrr $a0, $a1))), IsEquality>,
];
// Of an i1 that has reached a register, only the lowest bit can be trusted.
defvar RegisterTests = [
  Form<(not $c), (ops EQ, (TSTri $c, 1))>,
  Form<(value $c), (ops NE, (TSTri $c, 1))>,
];

class Arm<dag does, string name> {
  dag Does = does;
  string Name = name;
}
class Own<string prefix, string name> {
  Instruction I = !cast<Instruction>(prefix # name);
}

// `common` and `rare` are the operations that make an i1, and `found` the forms of one that is already there.
multiclass UsersOf<string If, list<Form> common, list<Form> rare, list<Form> found> {
  defvar Made = ComplexPattern<!listconcat(common, rare)>;
  defvar Any = ComplexPattern<!listconcat(common, rare, found)>;
  defvar SetIf = Own<If, "_MOVi">.I;

  def : Pat<(br_if (Any $cc, $flags), $target), (Own<If, "_B">.I $cc, $flags, $target)>;

  foreach move = ["_MOVr", "_MOVSPR", "_MOVDPR"] in
  def : Pat<(select (Any $cc, $flags), $x, $y), (Own<If, move>.I $cc, $flags, $y, $x)>;
  def : Pat<(select (Any $cc, $flags), modified:$k, $y), (SetIf $cc, $flags, $y, $k)>;
  def : Pat<(select (Any $cc, $flags), $x, modified:$k), (SetIf [{ cc ^ 1 }], $flags, $x, $k)>;

  def : Pat<(Made $cc, $flags), (SetIf $cc, $flags, (MOVi 0), 1)>;
  def : Pat<(zext (Made $cc, $flags)), (SetIf $cc, $flags, (MOVi 0), 1)>;

  // After the commonest compares, other instructions run under the condition too.
  defvar Common = ComplexPattern<common>;
  defvar Holds = (Common $cc, $flags);
  def : Pat<(and $x, (one_use Holds)), (SetIf [{ cc ^ 1 }], $flags, $x, 0)>;
  def : Pat<(or $x, (one_use Holds)), (SetIf $cc, $flags, $x, 1)>;
  let Types = [i32] in {
    def : Pat<(sext Holds), (Own<If, "_MVNi">.I $cc, $flags, (MOVi 0), 0)>;
    def : Pat<(add $x, (one_use (zext Holds))), (Own<If, "_ADDri">.I $cc, $flags, $x, 1)>;
    def : Pat<(select Holds, inverted_modified:$k, $z), (Own<If, "_MVNi">.I $cc, $flags, $z, [{ inverse(k) }])>;
    foreach arm = [Arm<(add $x, $y), "_ADDrr">, Arm<(add $x, modified:$y), "_ADDri">, Arm<(sub $x, $y), "_SUBrr">,
                   Arm<(or $x, modified:$y), "_ORRri">, Arm<(xor $x, $y), "_EORrr">, Arm<(xor $x, modified:$y), "_EORri">] in {
      def : Pat<(select Holds, (one_use arm.Does), $x), (Own<If, arm.Name>.I $cc, $flags, $x, $y)>;
      def : Pat<(select Holds, $x, (one_use arm.Does)), (Own<If, arm.Name>.I [{ cc ^ 1 }], $flags, $x, $y)>;
    }
    def : Pat<(select Holds, (one_use (add $x, negated_modified:$k)), $z),
              (Own<If, "_SUBri">.I $cc, $flags, $z, $x, [{ negative(k) }])>;
  }
}
defm IF : UsersOf<"IF", WordCompares, !listconcat(OtherWordCompares, LongCompares, FloatCompares), []>;
defm IF_NZ : UsersOf<"IF_NZ", WordTests, OtherTests, RegisterTests>;

// A branch on two conditions becomes a branch on each, which costs no more than a chain.
def : Pat<(Chained $cc, $flags), (IF_MOVi $cc, $flags, (MOVi 0), 1)>;
def : Pat<(select (Chained $cc, $flags), $x, $y), (IF_MOVr $cc, $flags, $y, $x)>;

// A byte that is loaded only to be tested has zeros above it, so the branch may become a `cbz`.
let When = IsEquality in
def : Pat<(br_if (one_use (icmp cond:$p, (i8 (load (FarAddress $base, $offset))), 0)), $target),
          (IF_NZ_B IntegerCondition, (CMPZ (LDRBi $base, $offset)), $target)>;

// A select of conditions is logic: machine values have no poison to shield.
def : Pat<(select $a, i1:$b, 0), (ANDrr $a, $b)>;
def : Pat<(select $a, 1, i1:$b), (ORRrr $a, $b)>;
