// The general registers, immediates, memory operands, and the shape of an integer instruction.

def : InstructionWords<[8, 16, 32, 64]>;

class GeneralRegister<int number, string name, string name32, string name16, string name8>
    : Register<"%" # name>, RegisterNumber<number> {
  string Name32 = "%" # name32;
  string Name16 = "%" # name16;
  string Name8 = "%" # name8;
}
class Lettered<int number, string name, string name8> : GeneralRegister<number, "r" # name, "e" # name, name, name8>;

def RAX : Lettered<0, "ax", "al">;
def RCX : Lettered<1, "cx", "cl">;
def RDX : Lettered<2, "dx", "dl">;
def RBX : Lettered<3, "bx", "bl">;
def RSP : Lettered<4, "sp", "spl">;
def RBP : Lettered<5, "bp", "bpl">;
def RSI : Lettered<6, "si", "sil">;
def RDI : Lettered<7, "di", "dil">;
foreach i = 8...15 in def R#i : GeneralRegister<i, "r" # i, "r" # i # "d", "r" # i # "w", "r" # i # "b">;

// Those that need no prefix come first. As bases, the last three need a longer encoding.
defvar CallerSaved = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10];
defvar Allocatable = !listconcat(CallerSaved, [R11, RBX, R14, R15, R12, R13, RBP]);
defvar GeneralRegisters = !listconcat(Allocatable, [RSP]);

// The bits above a narrow value are unknown, so `trunc` costs nothing.
def GPR : RegisterClass<[i64, i1, i8, i16, i32], GeneralRegisters>;
// What survives the epilogue before a tail call.
def GPRTail : RegisterClass<[i64], CallerSaved>;

def GR64 : SubRegister<GPR, 64, !foreach(r, GeneralRegisters, r.AsmName)>;
def GR32 : SubRegister<GPR, 32, !foreach(r, GeneralRegisters, r.Name32)> { let clearsRest = true; }
def GR16 : SubRegister<GPR, 16, !foreach(r, GeneralRegisters, r.Name16)>;
def GR8 : SubRegister<GPR, 8, !foreach(r, GeneralRegisters, r.Name8)>;

def simm8 : SImm<8>;
def simm16 : SImm<16>;
def simm32 : SImm<32>;
def simm64 : SImm<64>;
def uimm8 : UImm<8>;

// An operand size. `held` are the types that it serves where the bits above them do not matter.
class OperandSize<ValueType ty, string suffix, SubRegister part, Immediate immediate, list<TypeSpec> held = [ty]> {
  ValueType Type = ty;
  int Bits = ty.Width;
  string Suffix = suffix;
  SubRegister Part = part;
  Immediate Imm = immediate;
  list<TypeSpec> Held = held;
}
def Byte : OperandSize<i8, "b", GR8, simm8>;
def Word : OperandSize<i16, "w", GR16, simm16>;
def Long : OperandSize<i32, "l", GR32, simm32, [i1, i8, i16, i32]>;
def Quad : OperandSize<i64, "q", GR64, simm32>;
defvar AllSizes = [Byte, Word, Long, Quad];
defvar WideSizes = [Long, Quad];

//===----------------------------------------------------------------------===//
// Memory operands
//===----------------------------------------------------------------------===//

// A displacement from RIP is written as the address that it reaches, so RIP adds nothing to it.
let Constant = 0 in {
  def NoReg : Register<"">;
  def RIP : Register<"%rip">, RegisterNumber<16>;
}
def Base : RegisterClass<GPR.Types, !listconcat(GeneralRegisters, [NoReg, RIP])>;
def Index : RegisterClass<GPR.Types, !listconcat(Allocatable, [NoReg])>;
def Scale : UImm<2> { let Names = ["1", "2", "4", "8"]; }

def Mem : AddressMode<(ins Base:$base, Index:$index, Scale:$scale, simm32:$disp), (ops NoReg, NoReg, 0, 0),
                      [{ base + (index << scale) + signed(disp) }],
                      ["$disp", "($base)", "$disp($base)", "($base,$index)", "($base,$index,$scale)",
                       "$disp($base,$index)", "$disp($base,$index,$scale)"]> {
  let BaseOffset = (ops $base, $disp);
}

// The small code model assumes that every symbol is within 2 GiB of the code, and in static code, of address 0.
let Assumes = [{ fits_signed(signed(symbol), 32) }] in {
  def relative : Relocation<"$symbol", [{ signed(symbol) }]>;
  def absolute : Relocation<"$symbol", [{ signed(symbol) }]>;
}
def R_PC32 : Fixup<2, "symbol", "end"> { let Of = relative; }
def R_32S : Fixup<11, "symbol", "absolute"> { let Of = absolute; }

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

// Where an instruction finds a value: its operand, the text and the meaning of that, and the ModRM bytes that name it.
// In those, `reg` is the instruction's other register, or a digit of its opcode.
class Source<dag operand, string text, code number, code modrm = ""> {
  dag Operand = operand;
  string Text = text;
  code Value = number;
  code ModRM = modrm;
}
class InRegister<SubRegister part, string name>
    : Source<!dag(ins, [part], [name]), "$" # name, name, "modrm(reg, " # name # ")">;
class InMemory<int size> : Source<(ins Mem:$addr), "$addr", "load(addr, " # size # ")", "modrm(reg, addr) @R_PC32 @R_32S">;
class InImmediate<OperandSize s> : Source<(ins s.Imm:$imm), "$$$imm", "wrap(signed(imm), " # s.Bits # ")">;

// `Prefixes` give the operand size, and so does the bit `w` of many opcodes.
class Integer<OperandSize s, dag outputs, dag inputs, string asm, code semantics, code encoding>
    : Instruction<outputs, inputs, asm, semantics>, Encoded<encoding> {
  int n = s.Bits;
  bit w = !ne(s.Bits, 8);
  bit is_quad = !eq(s.Bits, 64);
  code Prefixes = !if(!eq(s.Bits, 16), "0x66, rex(0)", "rex(is_quad)");
}

// It computes `$dst` from `y`, which is `source`, and from `inputs`. `more` are further outputs.
class FromSource<OperandSize s, Source source, string mnemonic, code semantics, code opcode, dag inputs = (ins),
                 dag more = (outs)>
    : Integer<s, !con((outs s.Part:$dst), more), !con(inputs, source.Operand), mnemonic # " " # source.Text # ", $dst",
              semantics, opcode # ", " # source.ModRM> {
  code y = source.Value;
  code reg = "dst";
}
// That, with a register of size `from` as its source, and with memory.
multiclass FromEither<OperandSize s, OperandSize from, string mnemonic, code semantics, code opcode, dag inputs = (ins),
                      dag more = (outs)> {
  def rr : FromSource<s, InRegister<from.Part, "b">, mnemonic, semantics, opcode, inputs, more>;
  def rm : FromSource<s, InMemory<from.Bits>, mnemonic, semantics, opcode, inputs, more>,
           MemoryFormOf<!cast<Instruction>(NAME # "rr")>;
}

// The instruction whose name is pasted from these.
class Named<string stem, OperandSize s, string form> {
  Instruction I = !cast<Instruction>(stem # s.Bits # form);
}
