// Registers, immediates, and the shapes of instructions.

defvar IntegerNames = ["zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
                       "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"];
defvar FloatNames = ["ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",
                     "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11",
                     "ft8", "ft9", "ft10", "ft11"];

let Constant = 0 in def X0 : Register<"zero">, RegisterNumber<0>;
foreach i = 1...31 in def X#i : Register<IntegerNames[i]>, RegisterNumber<i>;
foreach i = 0...31 in def F#i : Register<FloatNames[i]>, RegisterNumber<i>;

class Numbered<string prefix, list<int> numbers> {
  list<Register> Registers = !foreach(i, numbers, !cast<Register>(prefix # i));
}

// Argument registers come first, since most of them compress. An i32 is kept as the W instructions leave it,
// so compares and widening are free; an i8 or i16 has unknown bits above it.
class IntegerClass<list<int> numbers> : RegisterClass<[XLenVT, i1, i8, i16, i32], Numbered<"X", numbers>.Registers> {
  let ZeroExtended = [i1];
  let SignExtended = [i32];
}
def GPR : IntegerClass<!listconcat(!range(10, 18), [5, 6, 7, 28, 29, 30, 31, 8, 9], !range(18, 28), [1, 2, 3, 4, 0])>;
// What survives the epilogue before a tail call.
def GPRTail : IntegerClass<!listconcat([6, 7], !range(10, 18), [28, 29, 30])>;

defvar FloatOrder = Numbered<"F", !listconcat(!range(10, 18), !range(0, 8), !range(28, 32), [8, 9], !range(18, 28))>.Registers;
let Predicates = [HasF] in def FPR32 : RegisterClass<[f32], FloatOrder>;
let Predicates = [HasD] in def FPR64 : RegisterClass<[f64], FloatOrder>;

def simm12 : SImm<12>;
def uimm20 : UImm<20>;
def uimm5 : UImm<5>;
def shamt : UImm<6> { let Valid = [{ imm < XLEN }]; }

// The types whose upper bits an instruction may leave as it likes, and those that can be compared as they are.
defvar Loose = [XLenVT, i8, i16];
defvar Comparable = [XLenVT, i32];

// The major opcodes, as the manual names them.
defvar LOAD = 0b0000011;
defvar LOAD_FP = 0b0000111;
defvar OP_IMM = 0b0010011;
defvar AUIPC = 0b0010111;
defvar OP_IMM_32 = 0b0011011;
defvar STORE = 0b0100011;
defvar STORE_FP = 0b0100111;
defvar AMO = 0b0101111;
defvar OP = 0b0110011;
defvar OP_32 = 0b0111011;
defvar OP_FP = 0b1010011;
defvar BRANCH = 0b1100011;

class RegReg<string mnemonic, bits<7> funct7, bits<3> funct3, code semantics, bits<7> opcode = OP>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), mnemonic # " $rd, $rs1, $rs2", semantics>,
      Encoded<[{ funct7 rs2 rs1 funct3 rd opcode }]>;
class RegImm<string mnemonic, bits<3> funct3, code semantics, bits<7> opcode = OP_IMM>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, simm12:$imm), mnemonic # " $rd, $rs1, $imm", semantics>,
      Encoded<[{ imm rs1 funct3 rd opcode @R_RISCV_LO12_I }]>;
class RegShift<string mnemonic, bits<7> funct7, bits<3> funct3, code semantics, bits<7> opcode = OP_IMM,
               Immediate operand = shamt>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, operand:$imm), mnemonic # " $rd, $rs1, $imm", semantics>,
      Encoded<[{ funct7[6:1] imm[5:0] rs1 funct3 rd opcode }]>;
class OneReg<string mnemonic, code funct12, bits<3> funct3, code semantics, bits<7> opcode = OP_IMM,
             RegisterClass to = GPR, RegisterClass from = to>
    : Instruction<(outs to:$rd), (ins from:$rs1), mnemonic # " $rd, $rs1", semantics>,
      Encoded<[{ funct12 rs1 funct3 rd opcode }]>;

// The low 32 bits, sign-extended.
def word : Fn<(ops $v), [{ signed(v, 32) }]>;

// An operand of which only the low 32 bits are read.
def Low32 : ComplexPattern<[
  Form<(trunc i64:$v), (ops $v)>,
  Form<(value $v), (ops $v)>,
]>;

// A shift amount. The hardware reads five or six bits of it, so what leaves those alone can go.
def Amount : ComplexPattern<[
  Form<(and $n, imm:$mask), (ops $n), [{ !mask & (if width(result) == 32 { 31 } else { XLEN - 1 }) == 0 }]>,
  Form<(zext $n), (ops $n), [{ width(n) >= 8 }]>,
  Form<(sext $n), (ops $n), [{ width(n) >= 8 }]>,
  Form<(trunc XLenVT:$n), (ops $n)>,
  Form<(value $n), (ops $n)>,
]>;
