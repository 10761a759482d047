// A target for the bundled back end that has both kinds of method.

include "target.pat"

def : Target<"hooked", i32>;
foreach i = 0...1 in def R#i : Register<"r"#i>;
def GPR : RegisterClass<[i32], [R0, R1]>;

def ADD : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), "add $d, $a, $b", [{ a + b }]>;
def JMP : Instruction<(outs), (ins block:$to), "jmp $to", [{ jump(to) }]>;
def DOUBLE : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ a * 2 }]> {
  let Hook = "double";
  let Trusted = "the hook adds the operand to itself";
}

def : Pat<(br $to), (JMP $to)>;
def : Pat<(shl $a, 1), (DOUBLE $a)> { let RustGuard = "has_argument"; }
def : Combine<(mul $x, 3), (add (add $x, $x), $x)> { let RustGuard = "has_argument"; }
