include "selector.pat"

def Kite : Selector<"kite", i32>;
def HasShifter : SubtargetFeature<"shifter">;
def : Processor<"small", []>;
def : Processor<"large", [HasShifter]>;

foreach i = 0...7 in def R#i : Register<"r"#i>;
def GPR : RegisterClass<[i32], [R0, R1, R2, R3, R4, R5, R6, R7]>;
def Below : FlagsClass<1>;
def imm8 : SImm<8>;
def imm32 : SImm<32>;

// The result takes the register of `$a`.
class Update<dag inputs, string asm, code meaning> : Instruction<(outs GPR:$d), !con((ins GPR:$a), inputs), asm, meaning> {
  let Constraints = "$d = $a";
}
def ADD : Update<(ins GPR:$b), "add $d, $b", [{ a + b }]>;
def ADDI : Update<(ins imm8:$n), "add $d, $n", [{ a + signed(n) }]>;
def ADDM : Update<(ins GPR:$p), "add $d, [$p]", [{ a + load(p, 32) }]>;
def XOR : Update<(ins GPR:$b), "xor $d, $b", [{ a ^ b }]>;
def NOT : Update<(ins), "not $d", [{ !a }]>;
let Predicates = [HasShifter] in def SHL2 : Update<(ins), "shl $d, 2", [{ a << 2 }]>;

def SET : Instruction<(outs GPR:$d), (ins imm32:$n), "set $d, $n", [{ n }]>;
def LOAD : Instruction<(outs GPR:$d), (ins GPR:$p), "load $d, [$p]", [{ load(p, 32) }]>;
def CMP : Instruction<(outs Below:$below), (ins GPR:$a, GPR:$b), "cmp $a, $b", [{ int(a < b) }]>;
def JB : Instruction<(outs), (ins Below:$below, block:$to), "jb $to", [{ if below == 1 { jump(to) } }]>;
def JMP : Instruction<(outs), (ins block:$to), "jmp $to", [{ jump(to) }]>;
let isReturn = true in def RET : Instruction<(outs), (ins), "ret", [{ () }]>;

def : Pat<(value imm:$n), (SET $n)> { let Types = [i32]; }
def : Pat<(add $a, $b), (ADD $a, $b)>;
def : Pat<(add $a, imm8:$n), (ADDI $a, $n)>;
def : Pat<(xor $a, $b), (XOR $a, $b)>;
def : Pat<(not $a), (NOT $a)>;
def : Pat<(i32 (load $p)), (LOAD $p)>;
// The selector uses this only if nothing else reads the load, and nothing writes memory in between.
def : Pat<(add $a, (i32 (load $p))), (ADDM $a, $p)>;

// Flags are operands here, but not in `Inst`: the compare is emitted just before the branch.
def : Pat<(br_if (icmp ult, $a, $b), $to), (JB (CMP $a, $b), $to)>;
def : Pat<(br $to), (JMP $to)>;
def : Pat<(ret), (RET)>;

// No instruction subtracts. A `Lower` rule builds other IR, which is selected in its place.
def : Lower<(sub i32:$a, $b), (not (add (not $a), $b))>;

// A pseudo is selected once for all processors, and then expanded for each.
def QUADRUPLE : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ a * 4 }]>;
def : Pat<(mul $a, 4), (QUADRUPLE $a)>;
def : Expand<(QUADRUPLE $a), (SHL2 $a)>;
defvar Doubled = (ADD $a, $a);
def : Expand<(QUADRUPLE $a), (ADD Doubled, Doubled)>;

// What Kite claims to compile. A hole in the claim is a build error.
def : Supports<(ops imm, add, sub, load), [i32]>;
