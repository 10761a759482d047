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

// The processor has six of the conditions, and the others exchange its operands.
defvar BranchForms = [{
  Distance[12|10:5] rs2 rs1 000 Distance[4:1|11] BRANCH Then where cc == eq Also;
  Distance[12|10:5] rs2 rs1 001 Distance[4:1|11] BRANCH Then where cc == ne Also;
  Distance[12|10:5] rs2 rs1 100 Distance[4:1|11] BRANCH Then where cc == slt Also;
  Distance[12|10:5] rs2 rs1 101 Distance[4:1|11] BRANCH Then where cc == sge Also;
  Distance[12|10:5] rs2 rs1 110 Distance[4:1|11] BRANCH Then where cc == ult Also;
  Distance[12|10:5] rs2 rs1 111 Distance[4:1|11] BRANCH Then where cc == uge Also;
  Distance[12|10:5] rs1 rs2 100 Distance[4:1|11] BRANCH Then where cc == sgt Also;
  Distance[12|10:5] rs1 rs2 101 Distance[4:1|11] BRANCH Then where cc == sle Also;
  Distance[12|10:5] rs1 rs2 110 Distance[4:1|11] BRANCH Then where cc == ugt Also;
  Distance[12|10:5] rs1 rs2 111 Distance[4:1|11] BRANCH Then where cc == ule Also
}];
// The rest of their text: how far they go, what follows the word, and any further tests.
class Branching<code distance, code after, code also = ""> {
  code Distance = distance;
  code Then = after;
  code Also = also;
}

let Reach = 4096 in
def Bcc : Instruction<(outs), (ins condition:$cc, GPR:$rs1, GPR:$rs2, block:$target), "b$cc $rs1, $rs2, $target",
                      [{ if holds(cc, rs1, rs2) { jump(target) } }]>,
          Encoded<BranchForms>, Branching<"target", "@R_RISCV_BRANCH">;
def : Pat<(br_if (Test $cc, $x, $y), $target), (Bcc $cc, $x, $y, $target)>;
def : Invert<(Bcc $cc, $a, $b, $target), (Bcc [{ opposite(cc) }], $a, $b, $target)>;

// A truth value in memory is 0 or 1.
def : Pat<(br_if (one_use (nuw (trunc (i8 Loaded)))), $target), (Bcc ne, (LBU $base, $offset), X0, $target)>;

// A bit that `andi` cannot reach is moved to the sign.
let When = [{ is_power_of_two(mask) && mask >= 2048 }] in
foreach p = [eq, ne] in
def : Pat<(br_if (icmp p, (one_use (and $a, imm:$mask)), 0), $target),
          (Bcc [{ if p == eq { sge } else { slt } }], (SLLI $a, [{ XLEN - 1 - log2(mask) }]), X0, $target)>;

class Jump<string asm, dag operands, code encoding>
    : Instruction<(outs), operands, asm, [{ jump(target) }]>, Encoded<encoding>;
class JumpToRegister<string asm, RegisterClass from, bits<5> link>
    : Jump<asm, (ins from:$target), [{ 0x000 target 000 link 1100111 }]>;
// An `auipc` of the register `through`, and a `jalr`.
class JumpFar<string asm, dag operands, bits<5> through, bits<5> link>
    : Jump<asm, operands, [{ target[31:12] through AUIPC @R_RISCV_CALL_PLT, target[11:0] through 000 link 1100111 }]>;

let Reach = 0x100000 in
def J : Jump<"j $target", (ins block:$target), [{ target[20|10:1|11|19:12] 00000 1101111 @R_RISCV_JAL }]>;
let Defs = [X31] in def FarJump : JumpFar<"jump $target, t6", (ins block:$target), 31, 0>;
def JR : JumpToRegister<"jr $target", GPR, 0>;
let isCall = true in {
  let Defs = [X1] in {
    def CALL : JumpFar<"call $target", (ins symbol:$target), 1, 1>;
    def JALR : JumpToRegister<"jalr $target", GPR, 1>;
  }
  let isReturn = true in {
    let Defs = [X6] in def TAIL : JumpFar<"tail $target", (ins symbol:$target), 6, 0>;
    def TailJR : JumpToRegister<"jr $target", GPRTail, 0>;
  }
}

class NoOperands<string asm, bits<32> word> : Instruction<(outs), (ins), asm, [{ () }]>, Encoded<[{ word }]>;
let isReturn = true, isAlias = true in def RET : NoOperands<"ret", 0x00008067>;
let hasSideEffects = true, isTrap = true in def UNIMP : NoOperands<"unimp", 0xc0001073>;
let hasSideEffects = true in def EBREAK : NoOperands<"ebreak", 0x00100073>;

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
class KeepIf<RegisterClass values, string move, code encoding, dag moved = (ins values:$other),
             code otherwise = [{ other }]>
    : Instruction<(outs values:$rd), !con((ins condition:$cc, GPR:$rs1, GPR:$rs2, values:$kept), moved),
                  "b$cc $rs1, $rs2, 1f\n\t" # move # " $rd, $other\n1:",
                  [{ if holds(cc, rs1, rs2) { kept } else { Otherwise } }]>,
      Encoded<BranchForms>, Branching<"{8}", [{ , encoding }]> {
  code Otherwise = otherwise;
  let Constraints = "$rd = $kept";
  let isAlias = true;
  let Cost = 2;
}
class SelectPat<Instruction keep> : Pat<(select (Test $cc, $x, $y), $a, $b), (keep [{ opposite(cc) }], $x, $y, $b, $a)>;

def KeepOrMove : KeepIf<GPR, "mv", [{ 0x000 other 000 rd OP_IMM }]>;
def KeepOrSet : KeepIf<GPR, "li", [{ other 00000 000 rd OP_IMM }], (ins simm12:$other), [{ signed(other) }]>;
def : SelectPat<KeepOrMove>;
def : Retie<(KeepOrMove $cc, $x, $y, $a, $b), (KeepOrMove [{ opposite(cc) }], $x, $y, $b, $a)>;
let When = [{ width(c) > 1 }] in {
  def : Pat<(select (Test $cc, $x, $y), $a, simm12:$c), (KeepOrSet $cc, $x, $y, $a, $c)>;
  def : Pat<(select (Test $cc, $x, $y), simm12:$c, $b), (KeepOrSet [{ opposite(cc) }], $x, $y, $b, $c)>;
}

// A select of conditions is logic: machine values have no poison to shield.
let AddedComplexity = 8 in {
  def : Pat<(select $a, i1:$b, 0), (AND $a, $b)>;
  def : Pat<(select $a, 1, i1:$b), (OR $a, $b)>;
}

// Whether a byte lies in a range: it is extended before the subtraction, where a load may have done so already.
let When = [{ c < offset && (p == ult || p == ule || p == ugt || p == uge) }] in
def : Lower<(icmp cond:$p, (one_use (add i8:$x, imm:$offset)), imm:$c),
            (icmp $p, (add (i32 (zext $x)), [{ offset - 256 }]), [{ c }])>;
