// The part of x86-64 that Cranelift's integer operations need, and the rules that select it.

include "selector.pat"
include "clif.pat"

def X64 : Selector<"x64", i64>;
def HasCounts : SubtargetFeature<"counts">;  // POPCNT, LZCNT and TZCNT
def HasBMI2 : SubtargetFeature<"bmi2">;
def : Processor<"x86-64", []>;
def : Processor<"x86-64-v3", [HasCounts, HasBMI2]>;

// Registers go by number, so that a suffix names a part of any: r0d is eax.
foreach i = 0...15 in def R#i : Register<"r"#i>;
class Integers<list<Register> members> : RegisterClass<[i64, i32, i16, i8, i1], members> { let ZeroExtended = [i1]; }
def GPR : Integers<[R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, R13, R14, R15]>;
def RAX : Integers<[R0]>;
def RCX : Integers<[R1]>;
def RDX : Integers<[R2]>;

def simm32 : SImm<32>;
def imm64 : SImm<64>;
def uimm6 : UImm<6>;

// What a register holds once `w` bits of it are written.
def written : Fn<(ops $old, $new, $w), [{ if w >= 32 { wrap(new, w) } else { old >> w << w | wrap(new, w) } }]>;

//===----------------------------------------------------------------------===//
// Moves and memory
//===----------------------------------------------------------------------===//

def MOV : Instruction<(outs GPR:$d), (ins GPR:$a), "mov $d, $a", [{ a }]>;
def MOVI : Instruction<(outs GPR:$d), (ins imm64:$n), "mov $d, $n", [{ n }]>;
let BaseOffset = (ops $base, $n) in
def LEA : Instruction<(outs GPR:$d), (ins GPR:$base, simm32:$n), "lea $d, [$base + $n]", [{ base + signed(n) }]>;

def : Pat<(value imm:$n), (MOVI [{ signed(n, 64) }])> { let Types = [i1, i8, i16, i32, i64]; }
def : Pat<(add $a, simm32:$n), (LEA $a, $n)> { let Types = [i8, i16, i32, i64]; }
def : Pat<(trunc $a), (value $a)> { let Types = [i8, i16, i32, i64]; }

def Address : ComplexPattern<[
  Form<(add $base, simm32:$offset), (ops $base, $offset)>,
  Form<(value $base), (ops $base, 0)>,
]>;

class Size<ValueType type, string suffix, string pointer> {
  ValueType Type = type;
  int Bits = type.Width;
  string Suffix = suffix;
  string Memory = pointer # " ptr [$base + $n]";
}
def Byte : Size<i8, "b", "byte">;
def Word : Size<i16, "w", "word">;
def Dword : Size<i32, "d", "dword">;
def Qword : Size<i64, "", "qword">;
defvar Sizes = [Byte, Word, Dword, Qword];

class Load<string asm, code value> : Instruction<(outs GPR:$d), (ins GPR:$base, simm32:$n), asm, value> {
  let BaseOffset = (ops $base, $n);
}

foreach size = Sizes in {
  defvar W = size.Bits;
  defvar Ty = size.Type;
  defvar ZeroExtend = !cond(!lt(W, 32) : "movzx $d, ", !eq(W, 32) : "mov ${d}d, ", true : "mov $d, ");
  defvar SignExtend = !if(!eq(W, 32), "movsxd $d, ", "movsx $d, ");

  def LOAD#W : Load<ZeroExtend # size.Memory, [{ load(base + signed(n), W) }]>;
  let BaseOffset = (ops $base, $n) in
  def STORE#W : Instruction<(outs), (ins GPR:$a, GPR:$base, simm32:$n), "mov " # size.Memory # ", ${a}" # size.Suffix,
                            [{ store(base + signed(n), W, a) }]>;
  defvar Loaded = (Ty (load (Address $base, $n)));
  def : Pat<Loaded, (!cast<Instruction>("LOAD"#W) $base, $n)>;
  def : Pat<(store Ty:$a, (Address $base, $n)), (!cast<Instruction>("STORE"#W) $a, $base, $n)>;

  if !lt(W, 64) then {
    def LOADSX#W : Load<SignExtend # size.Memory, [{ signed(load(base + signed(n), W)) }]>;
    def MOVZX#W : Instruction<(outs GPR:$d), (ins GPR:$a), ZeroExtend # "${a}" # size.Suffix, [{ wrap(a, W) }]>;
    def MOVSX#W : Instruction<(outs GPR:$d), (ins GPR:$a), SignExtend # "${a}" # size.Suffix, [{ signed(a, W) }]>;
    def : Pat<(zext Loaded), (!cast<Instruction>("LOAD"#W) $base, $n)>;
    def : Pat<(sext Loaded), (!cast<Instruction>("LOADSX"#W) $base, $n)>;
    def : Pat<(zext Ty:$a), (!cast<Instruction>("MOVZX"#W) $a)>;
    def : Pat<(sext Ty:$a), (!cast<Instruction>("MOVSX"#W) $a)>;
  }
}

def : Copy<GPR, GPR, (MOV $source)>;
def : Spill<GPR, (STORE64 $source, $slot, 0)>;
def : Reload<GPR, (LOAD64 $slot, 0)>;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

// Sign, zero, carry and overflow, from the top.
def EFLAGS : FlagsClass<4>;

class Update<dag inputs, string asm, code meaning> : Instruction<(outs GPR:$d), !con((ins GPR:$a), inputs), asm, meaning> {
  let Constraints = "$d = $a";
  let Clobbers = [EFLAGS];
}

// The low bits of these do not depend on the high ones, so one size serves every type.
multiclass Binary<Op op, string name, list<TypeSpec> types> {
  defvar Meaning = op.Semantics;
  def "" : Update<(ins GPR:$b), name # " $d, $b", Meaning>;
  let BaseOffset = (ops $base, $n) in
  def M : Update<(ins GPR:$base, simm32:$n), name # " $d, qword ptr [$base + $n]", "let b = load(base + signed(n), 64); " # Meaning>;
  def : Pat<(op $a, $b), (!cast<Instruction>(NAME) $a, $b)> { let Types = types; }
  def : Pat<(op $a, (i64 (load (Address $base, $n)))), (!cast<Instruction>(NAME # "M") $a, $base, $n)>;
}
defm ADD : Binary<add, "add", [i8, i16, i32, i64]>;
defm SUB : Binary<sub, "sub", [i8, i16, i32, i64]>;
defm IMUL : Binary<mul, "imul", [i8, i16, i32, i64]>;
defm AND : Binary<and, "and", [i1, i8, i16, i32, i64]>;
defm OR : Binary<or, "or", [i1, i8, i16, i32, i64]>;
defm XOR : Binary<xor, "xor", [i1, i8, i16, i32, i64]>;

def ANDI : Update<(ins simm32:$n), "and $d, $n", [{ a & signed(n) }]>;
def NEG : Update<(ins), "neg $d", [{ -a }]>;
def NOT : Update<(ins), "not $d", [{ !a }]>;
def BSWAP : Update<(ins), "bswap $d", [{ swap_bytes(a) }]>;
let Types = [i8, i16, i32, i64] in {
  def : Pat<(and $a, simm32:$n), (ANDI $a, $n)>;
  def : Pat<(sub 0, $a), (NEG $a)>;
  def : Pat<(not $a), (NOT $a)>;
}
def : Pat<(zext i1:$c), (value $c)>;
def : Pat<(sext i1:$c), (NEG $c)>;
def : Pat<(bswap i64:$a), (BSWAP $a)>;

let Predicates = [HasCounts], Clobbers = [EFLAGS] in {
  def POPCNT : Instruction<(outs GPR:$d), (ins GPR:$a), "popcnt $d, $a", [{ popcount(a) }]>;
  def LZCNT : Instruction<(outs GPR:$d), (ins GPR:$a), "lzcnt $d, $a", [{ leading_zeros(a) }]>;
  def TZCNT : Instruction<(outs GPR:$d), (ins GPR:$a), "tzcnt $d, $a", [{ trailing_zeros(a) }]>;
}
def : Pat<(ctpop i64:$a), (POPCNT $a)>;
def : Pat<(ctlz i64:$a), (LZCNT $a)>;
def : Pat<(cttz i64:$a), (TZCNT $a)>;

// The processor takes five bits of a count, or six for a quadword. Narrower types must wrap it themselves.
multiclass Shift<Op op, string name, Size size, code meaning> {
  defvar W = size.Bits;
  defvar Ty = size.Type;
  defvar Result = "let w = " # W # "; let (x, n) = (wrap(a, w), count & if w == 64 { 63 } else { 31 }); "
                  # "written(a, " # meaning # ", w)";
  defvar Start = name # " ${d}" # size.Suffix;
  def "" : Update<(ins RCX:$count), Start # ", cl", Result>;
  def I : Update<(ins uimm6:$count), Start # ", $count", Result>;
  defvar ByRegister = !cast<Instruction>(NAME);
  def : Pat<(op Ty:$a, imm:$n), (!cast<Instruction>(NAME # "I") $a, [{ n % W }])>;

  if !or(!eq(op, rotl), !eq(op, rotr)) then
  def : Pat<(op Ty:$a, $n), (ByRegister $a, $n)> { let Types = [i8, i16, i32, i64]; }
  else if !lt(W, 32) then
  def : Pat<(op Ty:$a, $n), (ByRegister $a, (ANDI $n, [{ W - 1 }]))>;
  else {
    // BMI2 takes the count in any register, and keeps its operand.
    let Predicates = [HasBMI2] in
    def X : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$count),
                        name # "x ${d}" # size.Suffix # ", ${a}" # size.Suffix # ", ${count}" # size.Suffix, Result>;
    let Clobbers = [EFLAGS] in def _ANY : Pseudo<(outs GPR:$d), (ins GPR:$a, GPR:$count), Result>;
    defvar Any = !cast<Instruction>(NAME # "_ANY");
    def : Pat<(op Ty:$a, $n), (Any $a, $n)>;
    def : Expand<(Any $a, $n), (!cast<Instruction>(NAME # "X") $a, $n)> { let AddedComplexity = 1; }
    def : Expand<(Any $a, $n), (ByRegister $a, $n)>;
  }
}
foreach size = Sizes in {
  defm SHL#size.Bits : Shift<shl, "shl", size, [{ x << n }]>;
  defm SHR#size.Bits : Shift<lshr, "shr", size, [{ x >> n }]>;
  defm SAR#size.Bits : Shift<ashr, "sar", size, [{ signed(x) >> n }]>;
  defm ROL#size.Bits : Shift<rotl, "rol", size, [{ x << n % w | x >> w - n % w }]>;
  defm ROR#size.Bits : Shift<rotr, "ror", size, [{ x >> n % w | x << w - n % w }]>;
}

//===----------------------------------------------------------------------===//
// Flags and control
//===----------------------------------------------------------------------===//

// The odd one of each pair is the opposite of the even one. Parity, 10 and 11, is not described.
let Names = ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"] in
def cc : UImm<4> { let Valid = [{ imm >> 1 != 5 }]; }
defvar Equal = 4;
defvar NotEqual = 5;
def holds : Fn<(ops $cc, $flags), [{
  let (s, z, c, o) = (bit(flags, 3), bit(flags, 2), bit(flags, 1), bit(flags, 0));
  let even = cc & 14;
  let met = if even == 0 { o } else if even == 2 { c } else if even == 4 { z } else if even == 6 { c || z }
            else if even == 8 { s } else if even == 12 { s != o } else { z || s != o };
  met != bit(cc, 0)
}]>;
def flags_of_difference : Fn<(ops $a, $b), [{
  let overflows = !fits_signed(signed(a) - signed(b), width(a));
  int(bit(a - b, width(a) - 1)) << 3 | int(a == b) << 2 | int(a < b) << 1 | int(overflows)
}]>;
defvar ConditionOfCompare = [{
  if p == ult { 2 } else if p == uge { 3 } else if p == eq { 4 } else if p == ne { 5 } else if p == ule { 6 }
  else if p == ugt { 7 } else if p == slt { 12 } else if p == sge { 13 } else if p == sle { 14 } else { 15 }
}];

foreach size = Sizes in {
  defvar W = size.Bits;
  def imm_of_#W : SImm<!if(!eq(W, 64), 32, W)>;
  def CMP#W : Instruction<(outs EFLAGS:$flags), (ins GPR:$a, GPR:$b), "cmp ${a}" # size.Suffix # ", ${b}" # size.Suffix,
                          [{ flags_of_difference(wrap(a, W), wrap(b, W)) }]>;
  def CMPI#W : Instruction<(outs EFLAGS:$flags), (ins GPR:$a, !cast<Immediate>("imm_of_"#W):$n),
                           "cmp ${a}" # size.Suffix # ", $n", [{ flags_of_difference(wrap(a, W), wrap(signed(n), W)) }]>;
}
def JCC : Instruction<(outs), (ins cc:$cc, EFLAGS:$flags, block:$to), "j$cc $to", [{ if holds(cc, flags) { jump(to) } }]>;
def JCC_TRAP : Instruction<(outs), (ins cc:$cc, EFLAGS:$flags), "j$cc .Ltrap", [{ () }]>, Traps<[{ holds(cc, flags) }]>;
let Constraints = "$d = $a" in {
  def SETCC : Instruction<(outs GPR:$d), (ins GPR:$a, cc:$cc, EFLAGS:$flags), "set$cc ${d}b",
                          [{ written(a, int(holds(cc, flags)), 8) }]>;
  def CMOV : Instruction<(outs GPR:$d), (ins GPR:$a, cc:$cc, EFLAGS:$flags, GPR:$b), "cmov$cc $d, $b",
                         [{ if holds(cc, flags) { b } else { a } }]>;
}
def JMP : Instruction<(outs), (ins block:$to), "jmp $to", [{ jump(to) }]>;
let isReturn = true in def RET : Instruction<(outs), (ins), "ret", [{ () }]>;
let hasSideEffects = true, isTrap = true in def UD2 : Instruction<(outs), (ins), "ud2", [{ () }]>;

// Each form gets an i1 into the flags, and each user of one is written once for all of them.
class Compares<int W, ValueType Ty, Immediate kind = !cast<Immediate>("imm_of_"#W)> {
  list<Form> Forms = [
    Form<(icmp cond:$p, Ty:$a, $b), (ops ConditionOfCompare, (!cast<Instruction>("CMP"#W) $a, $b))>,
    Form<(icmp cond:$p, Ty:$a, kind:$n), (ops ConditionOfCompare, (!cast<Instruction>("CMPI"#W) $a, $n))>,
  ];
}
def Compare : ComplexPattern<!listflatten(!foreach(size, Sizes, Compares<size.Bits, size.Type>.Forms))>;
def Condition : ComplexPattern<!listconcat(Compare.Forms, [Form<(value i1:$c), (ops NotEqual, (CMPI32 $c, 0))>])>;

def : Pat<(Compare $cc, $flags), (SETCC (MOVI 0), $cc, $flags)>;
def : Pat<(select (Condition $cc, $flags), $a, $b), (CMOV $b, $cc, $flags, $a)>;
def : Pat<(br_if (Condition $cc, $flags), $to), (JCC $cc, $flags, $to)>;
def : Pat<(trapnz (Condition $cc, $flags)), (JCC_TRAP $cc, $flags)>;
def : Pat<(br $to), (JMP $to)>;
def : Pat<(ret), (RET)>;
def : Pat<(trap), (UD2)>;

//===----------------------------------------------------------------------===//
// Long multiplication and division, in rdx:rax
//===----------------------------------------------------------------------===//

let Clobbers = [EFLAGS], Cost = 3 in {
  def MUL_WIDE : Instruction<(outs RAX:$low, RDX:$high), (ins RAX:$a, GPR:$b), "mul $b", [{ (a * b, a * b >> 64) }]>;
  def IMUL_WIDE : Instruction<(outs RAX:$low, RDX:$high), (ins RAX:$a, GPR:$b), "imul $b",
                              [{ (a * b, signed(a) * signed(b) >> 64) }]>;
}
def : Pat<(mulhu i64:$a, $b), (output 1, (MUL_WIDE $a, $b))>;
def : Pat<(mulhs i64:$a, $b), (output 1, (IMUL_WIDE $a, $b))>;

// `read` names the divisor `y`, the dividend `whole`, and its low half `x`. Where that is all of it, the meaning says so
// in words of its own, which spares the solver a division of twice the width.
class Division<string name, Size size, code read, code overflows> : Instruction<
    (outs RAX:$quotient, RDX:$remainder), (ins RAX:$low, RDX:$high, GPR:$b), name # " ${b}" # size.Suffix,
    read # [{
      let (q, r) = if whole == x { (x / y, x % y) } else { (whole / y, whole % y) };
      (written(low, q, W), written(high, r, W))
    }]>, Traps<read # "y == 0 || " # overflows> {
  int W = size.Bits;
  let Clobbers = [EFLAGS];
  let Cost = 20;
}
foreach size = [Word, Dword, Qword] in {
  defvar Ty = size.Type;
  defvar Bits = size.Bits;
  def DIV#Bits : Division<"div", size, [{ let (x, y) = (wrap(low, W), wrap(b, W)); let whole = wrap(high, W) << W | x; }],
                          [{ wrap(high, W) >= y }]>;
  def IDIV#Bits : Division<"idiv", size,
                           [{ let (x, y) = (signed(low, W), signed(b, W)); let whole = signed(high, W) << W | wrap(low, W); }],
                           [{ if whole == x { x == -(1 << W - 1) && y == -1 } else { !fits_signed(whole / y, W) } }]>;
  defvar Unsigned = (!cast<Instruction>("DIV"#Bits) $a, (MOVI 0), $b);
  defvar Signed = !cast<Instruction>("IDIV"#Bits);
  defvar SignOfA = (!cast<Instruction>("SAR"#Bits#"I") $a, [{ Bits - 1 }]);
  def : Pat<(udiv Ty:$a, $b), Unsigned>;
  def : Pat<(urem Ty:$a, $b), (output 1, Unsigned)>;
  def : Pat<(sdiv Ty:$a, $b), (Signed $a, SignOfA, $b)>;
  // The least number over -1 would trap. Over 1 it has the same remainder.
  def : Pat<(srem Ty:$a, $b),
            (output 1, (Signed $a, SignOfA, (CMOV $b, Equal, (!cast<Instruction>("CMPI"#Bits) $b, -1), (i64 1))))>;
}
// The library's promotion would lose the trap of -128 over -1.
def : Lower<(sdiv i8:$a, $b),
            (seq (trapnz (and (icmp eq, $a, -128), (icmp eq, $b, -1))), (trunc (sdiv (i16 (sext $a)), (sext $b))))>;

// The build checks that each of these compiles on each processor.
def : Supports<(ops imm, add, sub, mul, mulhu, mulhs, udiv, urem, sdiv, srem, and, or, xor, shl, lshr, ashr, smin, smax, umin,
                    umax, abs, ctlz, cttz, ctpop, bswap, bitreverse, icmp, select, trunc, zext, sext, load, store, bnot, ineg,
                    cls, bitselect, icmp_byte, bmask, brif, trapz, trapnz, uadd_overflow_trap, load_offset, store_offset),
               [i8, i16, i32, i64]>;
