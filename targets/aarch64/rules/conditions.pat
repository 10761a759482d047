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
defvar IsWordOrMore = [{ width(a) >= 32 }];
defvar Wide = [{ int(width(a) == 64) }];

defvar IntegerCompares = [
  Form<(icmp cond:$p, $a, $b), (ops IntegerCondition, (COMPARErr Wide, $a, $b)), IsWordOrMore>,
  Form<(icmp cond:$p, $a, comparand:$c), (ops IntegerCondition, (COMPAREri Wide, $a, $c)), IsWordOrMore>,
];

defvar MaskTests = !listflatten(!foreach(size, [W, X], [
  Form<(icmp cond:$p, (one_use (and size.Type:$a, $b)), 0), (ops IntegerCondition, (At<"TST", size, "rr">.I $a, $b)), IsEquality>,
  Form<(icmp cond:$p, (and size.Type:$a, size.Mask:$c), 0), (ops IntegerCondition, (At<"TST", size, "ri">.I $a, $c)), IsEquality>,
]));

defvar FloatCompares = !listflatten(!foreach(float, [S, D], [
  Form<(fcmp cond:$p, float.Type:$a, $b), (ops FloatCondition, (!cast<Instruction>("FCMP" # float) $a, $b)), IsOneCondition>,
  Form<(fcmp cond:$p, float.Type:$a, 0), (ops FloatCondition, (!cast<Instruction>("FCMP" # float # "z") $a)), IsOneCondition>,
]));

defvar Overflows = !listflatten(!foreach(size, [W, X], [
  Form<(uadd_overflow size.Type:$a, $b), (ops HS, (At<"CMN", size, "rr">.I $a, $b))>,
  Form<(sadd_overflow size.Type:$a, $b), (ops VS, (At<"CMN", size, "rr">.I $a, $b))>,
  Form<(ssub_overflow size.Type:$a, $b), (ops VS, (At<"CMP", size, "rr">.I $a, $b))>,
]));

// Two compares in a row. Where the first decides, the second sets flags that give the same answer.
def IntegerCompare : ComplexPattern<IntegerCompares>;
def both_hold : PatFrags<(ops $x, $y), [(and $x, $y), (select $x, $y, 0)]>;
def either_holds : PatFrags<(ops $x, $y), [(or $x, $y), (select $x, 1, $y)]>;
class Chain<PatFrags joins, int is_either, dag first, Instruction start, dag second, Instruction finish>
    : Form<(joins (one_use !con((icmp cond:$q, $d), first)), (one_use !con((icmp cond:$p, $a), second))),
           (ops IntegerCondition,
                (finish Wide, $a, $b, [{ failing(IntegerCondition ^ is_either) }], [{ integer_condition(q) ^ is_either }],
                        (start [{ int(width(d) == 64) }], $d, $e))),
           [{ width(a) >= 32 && width(d) >= 32 }]>;
class ChainsOf<PatFrags joins, int is_either> {
  list<Form> Forms = [
    Chain<joins, is_either, (icmp $e), COMPARErr, (icmp $b), COMPARE_IFrr>,
    Chain<joins, is_either, (icmp $e), COMPARErr, (icmp short_comparand:$b), COMPARE_IFri>,
    Chain<joins, is_either, (icmp comparand:$e), COMPAREri, (icmp $b), COMPARE_IFrr>,
    Chain<joins, is_either, (icmp comparand:$e), COMPAREri, (icmp short_comparand:$b), COMPARE_IFri>,
  ];
}
defvar Chains = !listconcat(ChainsOf<both_hold, 0>.Forms, ChainsOf<either_holds, 1>.Forms);

def Simple : ComplexPattern<!listconcat(IntegerCompares, MaskTests, FloatCompares)>;
def Made : ComplexPattern<!listconcat(Simple.Forms, Overflows, Chains)>;
def Any : ComplexPattern<!listconcat(Simple.Forms, Chains, [Form<(value $c), (ops NE, (TSTWri $c, 1))>])>;

let Reach = 0x100000 in
def Bcc : Inst<(outs), (ins condition:$cc, NZCV:$flags, block:$target), "b.$cc $target",
               [{ if passes(cc, flags) { jump(target) } }], [{ 01010100 target[20:2] 0 cc @R_CONDBR19 }]>;
def : Pat<(br_if (Made $cc, $flags), $target), (Bcc $cc, $flags, $target)>;
def : Invert<(Bcc $cc, $flags, $target), (Bcc [{ cc ^ 1 }], $flags, $target)>;

def : Pat<(Made $cc, $flags), (CSET $cc, $flags)>;
def : Pat<(select (Any $cc, $flags), $x, $y), (CSEL $x, $y, $cc, $flags)>;
def : Pat<(select (Simple $cc, $flags), $x, $y), (FCSEL $x, $y, $cc, $flags)> { let Types = [i32, i64, f32, f64]; }
def : Pat<(select $c, $x, $y), (FCSEL $x, $y, NE, (TSTWri $c, 1))> { let Types = [f16, f32, f64]; }

// A select can also add one to what it takes, invert it or negate it.
defvar Compared = (IntegerCompare $cc, $flags);
let Types = [i32, i64] in {
  def : Pat<(select Compared, $x, (one_use (add $y, 1))), (CSINC $x, $y, $cc, $flags)>;
  def : Pat<(select Compared, (one_use (add $y, 1)), $x), (CSINC $x, $y, [{ cc ^ 1 }], $flags)>;
  def : Pat<(select Compared, $x, 1), (CSINC $x, XZR, $cc, $flags)>;
  def : Pat<(select Compared, 1, $x), (CSINC $x, XZR, [{ cc ^ 1 }], $flags)>;
  def : Pat<(select Compared, $x, -1), (CSINV $x, XZR, $cc, $flags)>;
  def : Pat<(select Compared, -1, $x), (CSINV $x, XZR, [{ cc ^ 1 }], $flags)>;
  def : Pat<(add $x, (one_use (zext Compared))), (CSINC $x, $x, [{ cc ^ 1 }], $flags)>;
  def : Pat<(add $x, (one_use (zext (one_use (not Compared))))), (CSINC $x, $x, $cc, $flags)>;
  def : Pat<(sext Compared), (CSINV XZR, XZR, [{ cc ^ 1 }], $flags)>;
}
foreach size = [W, X] in def : Pat<(abs size.Type:$a), (CSNEG $a, $a, PL, (At<"CMP", size, "ri">.I $a, 0))>;

// Logic on a condition and a compare is a select, and a select of two conditions is logic: machine values have no
// poison to shield.
def : Pat<(and $x, (one_use Compared)), (CSEL $x, XZR, $cc, $flags)>;
def : Pat<(or $x, (one_use Compared)), (CSINC $x, XZR, [{ cc ^ 1 }], $flags)>;
def : Pat<(select $x, (one_use Compared), 0), (CSEL $x, XZR, $cc, $flags)>;
def : Pat<(select $x, 1, (one_use Compared)), (CSINC $x, XZR, [{ cc ^ 1 }], $flags)>;
def : Pat<(select $a, i1:$b, 0), (ANDWrr $a, $b)>;
def : Pat<(select $a, 1, i1:$b), (ORRWrr $a, $b)>;

// Whether a byte lies in a range: it is extended before the subtraction, where a load may have done so already.
let When = [{ c < offset && (p == ult || p == ule || p == ugt || p == uge) }] in
def : Lower<(icmp cond:$p, (one_use (add i8:$x, imm:$offset)), imm:$c),
            (icmp $p, (add (i32 (zext $x)), [{ offset - 256 }]), [{ c }])>;
