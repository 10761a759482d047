// Wren: an imaginary 32-bit processor with sixteen registers and an optional multiplier.

include "target.pat"
include "lowerings.pat"

def Wren : Target<"wren", i32>;
def HasMul : SubtargetFeature<"mul">;
def : Processor<"w1", []>;
def : Processor<"w2", [HasMul]>;

let Constant = 0 in def ZERO : Register<"zero">;
foreach i = 1...12 in def R#i : Register<"r"#i>;
def FP : Register<"fp">;
def LR : Register<"lr">;
def SP : Register<"sp">;

// A register holds any integer up to 32 bits. The bits above an i8 or an i16 are unknown.
def GPR : RegisterClass<[i32, i16, i8, i1], [R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, FP, LR, SP, ZERO]> {
  let ZeroExtended = [i1];
}

def simm16 : SImm<16>;
def uimm16 : UImm<16>;
def uimm5 : UImm<5>;

class RegReg<string name, code meaning>
    : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), name # " $d, $a, $b", meaning>;
class RegImm<string name, Immediate kind, code meaning>
    : Instruction<(outs GPR:$d), (ins GPR:$a, kind:$n), name # " $d, $a, $n", meaning>;

def MOV : Instruction<(outs GPR:$d), (ins GPR:$a), "mov $d, $a", [{ a }]>;
let BaseOffset = (ops $a, $n) in {
  def ADDI : RegImm<"addi", simm16, [{ a + signed(n) }]>;
  class Load<string name, int Bits>
      : Instruction<(outs GPR:$d), (ins GPR:$a, simm16:$n), name # " $d, [$a, $n]", [{ load(a + signed(n), Bits) }]>;
  class Store<string name, int Bits>
      : Instruction<(outs), (ins GPR:$v, GPR:$a, simm16:$n), name # " $v, [$a, $n]", [{ store(a + signed(n), Bits, v) }]>;
}
def LDW : Load<"ldw", 32>;
def STW : Store<"stw", 32>;

// What the register allocator needs.
def : Copy<GPR, GPR, (MOV $source)>;
def : Spill<GPR, (STW $source, $slot, 0)>;
def : Reload<GPR, (LDW $slot, 0)>;

// Arithmetic.

def ADD : RegReg<"add", [{ a + b }]>;
def SUB : RegReg<"sub", [{ a - b }]>;
def AND : RegReg<"and", [{ a & b }]>;
def OR : RegReg<"or", [{ a | b }]>;
def XOR : RegReg<"xor", [{ a ^ b }]>;
def SHL : RegReg<"shl", [{ a << b % 32 }]>;
def SHR : RegReg<"shr", [{ a >> b % 32 }]>;
def SAR : RegReg<"sar", [{ signed(a) >> b % 32 }]>;
def SHLI : RegImm<"shli", uimm5, [{ a << n }]>;

let Types = [i8, i16, i32] in {
  def : Pat<(add $a, $b), (ADD $a, $b)>;
  def : Pat<(add $a, simm16:$n), (ADDI $a, $n)>;
  def : Pat<(sub $a, $b), (SUB $a, $b)>;
}
def : Pat<(and $a, $b), (AND $a, $b)>;
def : Pat<(or $a, $b), (OR $a, $b)>;
def : Pat<(xor $a, $b), (XOR $a, $b)>;
def : Pat<(shl i32:$a, $b), (SHL $a, $b)>;
def : Pat<(shl i32:$a, uimm5:$n), (SHLI $a, $n)>;
def : Pat<(lshr i32:$a, $b), (SHR $a, $b)>;
def : Pat<(ashr i32:$a, $b), (SAR $a, $b)>;

// Constants, addresses and casts.

def LUI : Instruction<(outs GPR:$d), (ins uimm16:$n), "lui $d, $n", [{ n << 16 }]>;
def ORI : RegImm<"ori", uimm16, [{ a | n }]>;
def hi16 : Relocation<"%hi($symbol)", [{ symbol >> 16 }]>;
def lo16 : Relocation<"%lo($symbol)", [{ symbol & 0xffff }]>;

def : Pat<(i1 imm:$c), (ORI ZERO, [{ c }])>;
let Types = [i8, i16] in def : Pat<(value imm:$c), (ADDI ZERO, $c)>;
def : Pat<(i32 simm16:$c), (ADDI ZERO, $c)>;
def : Pat<(i32 imm:$c), (ORI (LUI [{ c >> 16 }]), [{ c & 0xffff }])>;
def : Pat<(value symbol:$s), (ORI (LUI (hi16 $s)), (lo16 $s))>;
def : Pat<(value frame_slot:$slot), (ADDI $slot, 0)>;

def : Pat<(freeze GPR:$a), (value $a)>;
def : Pat<(i1 (trunc $a)), (AND $a, (i32 1))>;
def : Pat<(zext i1:$a), (value $a)> { let Types = [i8, i16, i32]; }
def : Pat<(sext i1:$a), (SUB ZERO, $a)>;
foreach Narrow = [i8, i16] in {
  def : Pat<(Narrow (trunc GPR:$a)), (value $a)>;
  def : Pat<(zext Narrow:$a), (AND $a, (i32 [{ ones(a) }]))>;
  def : Pat<(sext Narrow:$a), (SAR (SHLI $a, [{ 32 - width(a) }]), (i32 [{ 32 - width(a) }]))>;
}

// Memory.

def LDB : Load<"ldb", 8>;
def LDH : Load<"ldh", 16>;
def STB : Store<"stb", 8>;
def STH : Store<"sth", 16>;

def Address : ComplexPattern<[
  Form<(add $base, simm16:$offset), (ops $base, $offset)>,
  Form<(value $base), (ops $base, 0)>,
]>;

multiclass Access<ValueType type, Instruction read, Instruction write> {
  def : Pat<(type (load (Address $base, $offset))), (read $base, $offset)>;
  def : Pat<(store type:$v, (Address $base, $offset)), (write $v, $base, $offset)>;
}
defm : Access<i8, LDB, STB>;
defm : Access<i16, LDH, STH>;
defm : Access<i32, LDW, STW>;

// Compares, branches and calls.

def SEQ : RegReg<"seq", [{ int(a == b) }]>;
def SLT : RegReg<"slt", [{ int(signed(a) < signed(b)) }]>;
def SLTU : RegReg<"sltu", [{ int(a < b) }]>;
let Constraints = "$d = $old" in
def MOVNZ : Instruction<(outs GPR:$d), (ins GPR:$old, GPR:$c, GPR:$a), "movnz $d, $c, $a", [{ if c != 0 { a } else { old } }]>;

def BZ : Instruction<(outs), (ins GPR:$c, block:$to), "bz $c, $to", [{ if c == 0 { jump(to) } }]>;
def BNZ : Instruction<(outs), (ins GPR:$c, block:$to), "bnz $c, $to", [{ if c != 0 { jump(to) } }]>;
class Jump<string name, dag target> : Instruction<(outs), target, name # " $to", [{ jump(to) }]>;
def JMP : Jump<"jmp", (ins block:$to)>;
def JMPR : Jump<"jmp", (ins GPR:$to)>;
let isCall = true, Defs = [LR] in {
  def CALL : Jump<"call", (ins symbol:$to)>;
  def CALLR : Jump<"call", (ins GPR:$to)>;
}
let isReturn = true in def RET : Instruction<(outs), (ins), "ret", [{ () }]>;
let hasSideEffects = true, isTrap = true in def HALT : Instruction<(outs), (ins), "halt", [{ () }]>;

def : Pat<(icmp eq, i32:$a, $b), (SEQ $a, $b)>;
def : Pat<(icmp slt, i32:$a, $b), (SLT $a, $b)>;
def : Pat<(icmp ult, i32:$a, $b), (SLTU $a, $b)>;
def : Pat<(select $c, $a, $b), (MOVNZ $b, $c, $a)>;

def : Pat<(br_if $c, $to), (BNZ $c, $to)>;
def : Pat<(br_if (icmp eq, i32:$a, 0), $to), (BZ $a, $to)>;
def : Invert<(BZ $c, $to), (BNZ $c, $to)>;
def : Invert<(BNZ $c, $to), (BZ $c, $to)>;
def : Pat<(br $to), (JMP $to)>;
def : Pat<(br_indirect $to), (JMPR $to)>;
def : Pat<(call symbol:$f), (CALL $f)>;
def : Pat<(call $f), (CALLR $f)>;
def : Pat<(ret), (RET)>;
def : Pat<(trap), (HALT)>;

// What Wren claims to compile. The build checks it, for each processor.
def : Supports<IntegerOps, [i1, i8, i16, i32, i64]>;
def : Supports<ControlOps, [i1]>;
def : Supports<(ops imm, load, store), [i8, i16, i32]>;

// Multiplication.

let Predicates = [HasMul], Cost = 3 in def MUL : RegReg<"mul", [{ a * b }]>;
def : Pat<(mul i32:$a, $b), (MUL $a, $b)>;

// Every processor multiplies by a small constant, each in its own way.
def uimm8 : UImm<8>;
def TIMES : Pseudo<(outs GPR:$d), (ins GPR:$a, uimm8:$n), [{ a * n }]> { let Hook = "shift_and_add"; }
def scale : Pat<(mul i32:$a, uimm8:$n), (TIMES $a, $n)>;
def : Expand<(TIMES $a, $n), (MUL $a, (ORI ZERO, [{ n }]))>;
