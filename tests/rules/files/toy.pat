// A machine with a little of everything that selection must handle: flags, pairs, pseudos and a hook.

include "addressing.pat"
include "selector.pat"
include "subregisters.pat"

def Fast : SubtargetFeature<"fast">;
def Pairs : SubtargetFeature<"pairs">;
def : Processor<"plain", []> { let Options = [[Fast], [Pairs]]; }
def Toy : Selector<"toy", i32>;

let Constant = 0 in def ZERO : Register<"zero">;
foreach i = 0...3 in def R#i : Register<"r"#i>;
def D0 : Register<"d0", [R0, R1]>;
def D1 : Register<"d1", [R2, R3]>;
def GPR : RegisterClass<[i32, i8], [R0, R1, R2, R3, ZERO]>;
let Halves = GPR, Predicates = [Pairs] in def DPR : RegisterClass<[i64], [D0, D1]>;
def Carry : FlagsClass<1>;
def uimm16 : UImm<16>;

class Binary<string name, code semantics> : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), name # " $d, $a, $b", semantics>;
def ADD : Binary<"add", [{ a + b }]>;
def OR : Binary<"or", [{ a | b }]>;
let Constraints = "$d = $a" in def XOR : Binary<"xor", [{ a ^ b }]>;
def MAD : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b, GPR:$c), "mad $d, $a, $b, $c", [{ a * b + c }]>;
def MOV : Instruction<(outs GPR:$d), (ins GPR:$a), "mov $d, $a", [{ a }]>;
def LOW : Instruction<(outs GPR:$d), (ins uimm16:$n), "low $d, $n", [{ n }]>;
def HIGH : Instruction<(outs GPR:$d), (ins uimm16:$n), "high $d, $n", [{ n << 16 }]>;
def ADDRESS : Instruction<(outs GPR:$d), (ins symbol:$s), "address $d, $s", [{ s }]>;
def ADDS : Instruction<(outs GPR:$d, Carry:$c), (ins GPR:$a, GPR:$b), "adds $d, $a, $b", [{ (a + b, a + b >> 32) }]>;
def ADC : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b, Carry:$c), "adc $d, $a, $b", [{ a + b + c }]>;
def CMP : Instruction<(outs Carry:$c), (ins GPR:$a, GPR:$b), "cmp $a, $b", [{ int(a < b) }]>;
def BCS : Instruction<(outs), (ins Carry:$c, block:$to), "bcs $to", [{ if c == 1 { jump(to) } }]>;
def BCC : Instruction<(outs), (ins Carry:$c, block:$to), "bcc $to", [{ if c == 0 { jump(to) } }]>;
def B : Instruction<(outs), (ins block:$to), "b $to", [{ jump(to) }]>;
let isCall = true in def CALL : Instruction<(outs), (ins symbol:$f), "call $f", [{ jump(f) }]>;
let isReturn = true in def RET : Instruction<(outs), (ins), "ret", [{ () }]>;
let BaseOffset = (ops $base, $n) in {
  def LD : Instruction<(outs GPR:$d), (ins GPR:$base, uimm16:$n), "ld $d, $base, $n", [{ load(base + n, 32) }]>;
  def ST : Instruction<(outs), (ins GPR:$a, GPR:$base, uimm16:$n), "st $a, $base, $n", [{ store(base + n, 32, a) }]>;
}
def ADDM : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$base), "addm $d, $a, $base", [{ a + load(base, 32) }]>;

def Byte : SubRegister<GPR, 8, ["b0", "b1", "b2", "b3", "zero"]>;
def Mem : AddressMode<(ins GPR:$base, GPR:$index, uimm16:$n), (ops ?, ZERO, 0), [{ base + index + n }], ["[$base]", "[$base+$index+$$$n]"]>;
def LDB : Instruction<(outs Byte:$d), (ins Mem:$at), "ldb $d, $at", [{ load(at, 8) }]>;
def SXB : Instruction<(outs GPR:$d), (ins FixedRegister<Byte, R1>:$a), "sxb $d", [{ signed(a) }]>;
def : AddressPat<(add $base, $index), (Mem $base, $index, 0)>;
def : AddressPat<(add (add $base, $index), uimm16:$n), (Mem $base, $index, $n)>;
def : Pat<(i32 (sext (i8 (load $p)))), (SXB (LDB $p))>;

let Predicates = [Fast] in def LSL : Instruction<(outs GPR:$d), (ins GPR:$a, uimm16:$n), "lsl $d, $a, $n", [{ a << min(n, 32) }]>;
def QUADRUPLE : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ a * 4 }]>;
def DOUBLE : Pseudo<(outs GPR:$d), (ins GPR:$a), [{ a * 2 }]> { let Hook = "double"; let Trusted = "it adds a to itself"; }
def : Expand<(QUADRUPLE $a), (LSL $a, 2)>;
def : Expand<(QUADRUPLE $a), (DOUBLE (DOUBLE $a))>;

let Types = [i32] in {
  def : Pat<(value uimm16:$n), (LOW $n)>;
  def : Pat<(value imm:$n), (OR (HIGH [{ n >> 16 }]), (i32 [{ n & 0xffff }]))>;
  def : Pat<(value symbol:$s), (ADDRESS $s)>;
  def : Pat<(add $a, $b), (ADD $a, $b)>;
  def : Pat<(xor $a, $b), (XOR $a, $b)>;
  def or_as_sum : Lower<(disjoint (or $a, $b)), (add $a, $b)>;
  def : Lower<(sub $a, $b), (add (add $a, (xor $b, -1)), 1)>;
  def : Lower<(usub_sat $a, 0), (sub $a, 0)>;
  def : Pat<(mul $a, $b), (MAD $a, $b, ZERO)>;
  def fused : Pat<(add (mul $a, $b), $c), (MAD $a, $b, $c)>;
  def : Pat<(add $a, (load $base)), (ADDM $a, $base)>;
  def : Pat<(shl $a, 2), (QUADRUPLE $a)>;
  def : Pat<(load $base), (LD $base, 0)>;
  def : Pat<(store $a, $base), (ST $a, $base, 0)>;
  def : Pat<(br_if (icmp ult, $a, $b), $to), (BCS (CMP $a, $b), $to)>;
}
def : Pat<(i8 (trunc i32:$a)), (value $a)>;
def : Pat<(call symbol:$f), (CALL $f)>;
def : Pat<(br $to), (B $to)>;
def : Pat<(ret), (RET)>;

defvar LowSum = (ADDS $a0, $b0);
def : Pat<(i64 (add (halves $a0, $a1), (halves $b0, $b1))), (pair LowSum, (ADC $a1, $b1, (output 1, LowSum)))>;
def : Pat<(i64 (zext i32:$a)), (pair $a, ZERO)>;
def : Pat<(i32 (trunc (i64 (lshr $a, 32)))), (high_half $a)>;

def : Invert<(BCS $c, $to), (BCC $c, $to)>;
def : Copy<GPR, GPR, (MOV $source)>;
def : Spill<GPR, (ST $source, $slot, 0)>;
def : Reload<GPR, (LD $slot, 0)>;
