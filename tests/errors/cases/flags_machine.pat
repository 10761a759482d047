// A machine that passes every check, for the cases that add one mistake to it.

include "target.pat"

def HasMin : SubtargetFeature<"min">;
def : Processor<"old", []>;
def : Processor<"new", [HasMin]>;
def Small : Target<"small", i32>;

foreach i = 0...1 in def R#i : Register<"r"#i>;
def GPR : RegisterClass<[i32, i8, i1], [R0, R1]>;
def NZCV : FlagsClass<4>;
def simm8 : SImm<8>;

class Unary<string name, code semantics> : Instruction<(outs GPR:$d), (ins GPR:$a), name # " $d, $a", semantics>;
class Binary<string name, code semantics> : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), name # " $d, $a, $b", semantics>;
def MOV : Unary<"mov", [{ a }]>;
def LSL : Binary<"lsl", [{ a << b % 32 }]>;
def MUL : Binary<"mul", [{ a * b }]>;
def ADDI : Instruction<(outs GPR:$d), (ins GPR:$a, simm8:$n), "addi $d, $a, $n", [{ a + signed(n) }]>;
let Predicates = [HasMin] in {
  def MIN : Binary<"min", [{ min(a, b) }]>;
  def SPLATB : Unary<"splatb", [{ (a & 0xff) * 0x01010101 }]>;
}

def CMN : Instruction<(outs NZCV:$f), (ins GPR:$a, GPR:$b), "cmn $a, $b", [{
  let sum = wrap(a + b, 32);
  sum >> 31 << 3 | int(sum == 0) << 2 | a + b >> 32 << 1 | int(!fits_signed(signed(a) + signed(b), 32))
}]>;
class Set<string name, code holds> : Instruction<(outs GPR:$d), (ins NZCV:$f), name # " $d", [{ int(holds) }]>;
def SETHI : Set<"sethi", [{ bit(f, 1) && !bit(f, 2) }]>;
def SETLT : Set<"setlt", [{ bit(f, 3) != bit(f, 0) }]>;
def SELNZ : Instruction<(outs GPR:$d), (ins GPR:$c, GPR:$a, GPR:$b), "selnz $d, $c, $a, $b", [{ if c != 0 { a } else { b } }]>;

def : Copy<GPR, GPR, (MOV $source)>;
