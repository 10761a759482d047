// Branches, calls, and selects, which are short branches.

// An IR condition is its own operand: the assembler has a mnemonic for each.
defvar Conditions = [eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge];
defvar Suffixes = ["eq", "ne", "lt", "le", "gt", "ge", "ltu", "leu", "gtu", "geu"];
def condition : UImm<5> {
  let Valid = [{ imm >= ugt && imm <= ule || imm >= eq && imm <= ne }];
  let Names = !foreach(number, !range(32), !foldl("", !range(Conditions), name, i,
                                                  !if(!eq(Conditions[i].Outcomes, number), Suffixes[i], name)));
}
def holds : Fn<(ops $cc, $a, $b), [{
  if bit(cc, 4) { compare_holds(cc, signed(a), signed(b)) } else { compare_holds(cc, a, b) }
}]>;
def opposite : Fn<(ops $cc), [{ cc ^ 7 }]>;

// The condition and the two registers that test an i1.
def Test : ComplexPattern<[
  Form<(icmp cond:$p, $a, $b), (ops $p, $a, $b), [{ width(a) >= 32 }]>,
  Form<(icmp sgt, $a, -1), (ops sge, $a, X0), [{ width(a) >= 32 }]>,
  Form<(icmp slt, $a, 1), (ops sle, $a, X0), [{ width(a) >= 32 }]>,
  Form<(not $c), (ops eq, $c, X0)>,
  Form<(value $c), (ops ne, $c, X0)>,
]>;

let Reach = 4096 in
def Bcc : Instruction<(outs), (ins condition:$cc, GPR:$rs1, GPR:$rs2, block:$target), "b$cc $rs1, $rs2, $target",
                      [{ if holds(cc, rs1, rs2) { jump(target) } }]>;
def : Pat<(br_if (Test $cc, $x, $y), $target), (Bcc $cc, $x, $y, $target)>;
def : Invert<(Bcc $cc, $a, $b, $target), (Bcc [{ opposite(cc) }], $a, $b, $target)>;

// A bit that `andi` cannot reach is moved to the sign.
let When = [{ is_power_of_two(mask) && mask >= 2048 }] in
foreach p = [eq, ne] in
def : Pat<(br_if (icmp p, (one_use (and $a, imm:$mask)), 0), $target),
          (Bcc [{ if p == eq { sge } else { slt } }], (SLLI $a, [{ XLEN - 1 - log2(mask) }]), X0, $target)>;

class Jump<string asm, dag operands> : Instruction<(outs), operands, asm, [{ jump(target) }]>;
let Reach = 0x100000 in def J : Jump<"j $target", (ins block:$target)>;
let Size = 8, Defs = [X31] in def FarJump : Jump<"jump $target, t6", (ins block:$target)>;
def JR : Jump<"jr $target", (ins GPR:$target)>;
let isCall = true in {
  let Defs = [X1] in {
    let Size = 8 in def CALL : Jump<"call $target", (ins symbol:$target)>;
    def JALR : Jump<"jalr $target", (ins GPR:$target)>;
  }
  let isReturn = true in {
    let Size = 8, Defs = [X6] in def TAIL : Jump<"tail $target", (ins symbol:$target)>;
    def TailJR : Jump<"jr $target", (ins GPRTail:$target)>;
  }
}
let isReturn = true in def RET : Instruction<(outs), (ins), "ret", [{ () }]>;
let hasSideEffects = true, isTrap = true in def UNIMP : Instruction<(outs), (ins), "unimp", [{ () }]>;
let hasSideEffects = true in def EBREAK : Instruction<(outs), (ins), "ebreak", [{ () }]>;

def : Pat<(br $target), (J $target)>;
def : Pat<(br_indirect $target), (JR $target)>;
def : Pat<(call symbol:$f), (CALL $f)>;
def : Pat<(call $f), (JALR $f)>;
def : Pat<(tail_call symbol:$f), (TAIL $f)>;
def : Pat<(tail_call $f), (TailJR $f)>;
def : Pat<(ret), (RET)>;
def : Pat<(trap), (UNIMP)>;
def : Pat<(debugtrap), (EBREAK)>;

// A branch over one move.
class KeepIf<RegisterClass values, string move, dag moved = (ins values:$other), code otherwise = [{ other }]>
    : Instruction<(outs values:$rd), !con((ins condition:$cc, GPR:$rs1, GPR:$rs2, values:$kept), moved),
                  "b$cc $rs1, $rs2, 1f\n\t" # move # " $rd, $other\n1:",
                  [{ if holds(cc, rs1, rs2) { kept } else { Otherwise } }]> {
  code Otherwise = otherwise;
  let Constraints = "$rd = $kept";
  let Size = 8;
  let Cost = 2;
}
class SelectPat<Instruction keep> : Pat<(select (Test $cc, $x, $y), $a, $b), (keep [{ opposite(cc) }], $x, $y, $b, $a)>;

def KeepOrMove : KeepIf<GPR, "mv">;
def KeepOrSet : KeepIf<GPR, "li", (ins simm12:$other), [{ signed(other) }]>;
def : SelectPat<KeepOrMove>;
let When = [{ width(c) > 1 }] in {
  def : Pat<(select (Test $cc, $x, $y), $a, simm12:$c), (KeepOrSet $cc, $x, $y, $a, $c)>;
  def : Pat<(select (Test $cc, $x, $y), simm12:$c, $b), (KeepOrSet [{ opposite(cc) }], $x, $y, $b, $c)>;
}

// A select of conditions is logic: machine values have no poison to shield.
let AddedComplexity = 8 in {
  def : Pat<(select $a, i1:$b, 0), (AND $a, $b)>;
  def : Pat<(select $a, 1, i1:$b), (OR $a, $b)>;
}
