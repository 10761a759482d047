// Registers, immediates, and the shapes of instructions.

foreach i = 0...12 in def R#i : Register<"r" # i>, RegisterNumber<i>;
def SP : Register<"sp">, RegisterNumber<13>;
def LR : Register<"lr">, RegisterNumber<14>;

// Each double register is two single ones.
foreach i = 0...31 in def S#i : Register<"s" # i>, RegisterNumber<i>;
foreach i = 0...15 in
def D#i : Register<"d" # i, [!cast<Register>("S" # !mul(i, 2)), !cast<Register>("S" # !add(!mul(i, 2), 1))]>,
    RegisterNumber<i>;

// The bits above an i1, i8 or i16 are unknown.
def GPR : RegisterClass<[i32, i1, i8, i16], [R0, R1, R2, R3, R12, LR, R4, R5, R6, R7, R8, R9, R10, R11, SP]>;
// What survives the epilogue before a tail call.
def GPRTail : RegisterClass<GPR.Types, [R0, R1, R2, R3, R12]>;
// Accesses to two words take an even register and the next. They get these, which spares the allocator pairs.
foreach i = 0...3 in def OnlyR#i : RegisterClass<GPR.Types, [!cast<Register>("R" # i)]>;
let Predicates = [UsesVFP] in {
  def SPR : RegisterClass<[f32], !foreach(i, !range(32), !cast<Register>("S" # i))>;
  let Alignment = 4 in def DPR : RegisterClass<[f64], !foreach(i, !range(16), !cast<Register>("D" # i))>;
}

// A modified immediate is a byte, rotated by an even number of bits.
def is_shifted_byte : Fn<(ops $v), [{ v >> (trailing_zeros(v, 32) & 30) < 256 }]>;
def is_modified : Fn<(ops $v), [{ is_shifted_byte(v) || is_shifted_byte(wrap(v << 8 | v >> 24, 32)) }]>;
def modified : UImm<32>, Decoded<12, [{ wrap(wrap(field, 8) * 0x100000001 >> 2 * (field >> 8), 32) }]> {
  let Valid = [{ is_modified(imm) }];
}

def negative : Fn<(ops $c), [{ wrap(-signed(c), 32) }]>;
def inverse : Fn<(ops $c), [{ wrap(!signed(c), 32) }]>;
def negated_modified : ImmLeaf<[{ is_modified(negative(imm)) && !is_modified(imm) }]>;
def inverted_modified : ImmLeaf<[{ is_modified(inverse(imm)) && !is_modified(imm) }]>;

def uimm5 : UImm<5>;
def uimm16 : UImm<16>;
def distance : UImm<5> { let Valid = [{ imm > 0 }]; }

// The barrel shifter. From a register it takes the low byte as the amount.
def shifter : UImm<2> { let Names = ["lsl", "lsr", "asr", "ror"]; }
defvar LSL = 0;
defvar LSR = 1;
defvar ASR = 2;
defvar ROR = 3;
def shifted : Fn<(ops $x, $how, $n), [{
  wrap(if how == LSL { x << min(n, 32) }
       else if how == LSR { x >> n }
       else if how == ASR { signed(x) >> n }
       else { x >> n % 32 | x << 32 - n % 32 }, 32)
}]>;

def ShiftedByConstant : ComplexPattern<[
  Form<(shl i32:$x, distance:$n), (ops $x, LSL, $n)>,
  Form<(lshr i32:$x, distance:$n), (ops $x, LSR, $n)>,
  Form<(ashr i32:$x, distance:$n), (ops $x, ASR, $n)>,
  Form<(fshr i32:$x, $x, distance:$n), (ops $x, ROR, $n)>,
  Form<(fshl i32:$x, $x, distance:$n), (ops $x, ROR, [{ 32 - n }])>,
]>;
def ShiftedByRegister : ComplexPattern<[
  Form<(shl i32:$x, $n), (ops $x, LSL, $n)>,
  Form<(lshr i32:$x, $n), (ops $x, LSR, $n)>,
  Form<(ashr i32:$x, $n), (ops $x, ASR, $n)>,
]>;

// Some operands, with their text and the number that they give.
class OperandGroup<dag operands, string text, code number> {
  dag Operands = operands;
  string Text = text;
  code Value = number;
}

// The flexible second operand, in its four forms. A meaning calls its value `op2`.
class Operand2<dag operands, string text, code number, code encoding, bit is_immediate = false>
    : OperandGroup<operands, text, number> {
  code Field = encoding;
  bit isImmediate = is_immediate;
}
def PlainRegister : Operand2<(ins GPR:$rm), "$rm", [{ rm }], [{ 00000000 rm }]>;
def ModifiedImmediate : Operand2<(ins modified:$imm), "#$imm", [{ imm }], [{ imm }], true>;
def ConstantShift : Operand2<(ins GPR:$rm, shifter:$how, distance:$n), "$rm, $how #$n", [{ shifted(rm, how, n) }],
                             [{ n how 0 rm }]>;
def RegisterShift : Operand2<(ins GPR:$rm, shifter:$how, GPR:$rs), "$rm, $how $rs", [{ shifted(rm, how, wrap(rs, 8)) }],
                             [{ rs 0 how 1 rm }]>;

// `operation` is the opcode, whether it sets the flags, the first operand and the result.
class DataProcessing<Operand2 second, code operation, code when = [{ 1110 }]>
    : Encoded<[{ when 00 isImmediate operation SecondOperand }]> {
  bit isImmediate = second.isImmediate;
  code SecondOperand = second.Field;
}
class Flexible<Operand2 second, dag outputs, dag inputs, string asm, code operation, code semantics, code when = [{ 1110 }]>
    : Instruction<outputs, !con(inputs, second.Operands), asm # ", " # second.Text, semantics>,
      DataProcessing<second, operation, when> {
  code op2 = second.Value;
}

class Unary<string mnemonic, code semantics, RegisterClass to = GPR, RegisterClass from = to>
    : Instruction<(outs to:$rd), (ins from:$rm), mnemonic # " $rd, $rm", semantics>;
class Binary<string mnemonic, code semantics, RegisterClass of = GPR>
    : Instruction<(outs of:$rd), (ins of:$rn, of:$rm), mnemonic # " $rd, $rn, $rm", semantics>;

// A VFP register is four bits in one place and a fifth in another: the lowest of a single, or the highest of a double.
class VfpRegister<RegisterClass of, string name> {
  string Four = name # !if(!eq(of, SPR), "[4:1]", "[3:0]");
  string Fifth = !if(!eq(of, SPR), name # "[0]", "0");
}
// The word of a VFP instruction with one source. `precision` is the class in which it works.
class VfpUnary<bits<4> major, bits<2> minor, RegisterClass to, RegisterClass from = to, RegisterClass precision = from,
               code when = [{ 1110 }]> : Encoded<[{ when 1110 1 D 11 major Vd 101 isDouble minor M 0 Vm }]> {
  bit isDouble = !eq(precision, DPR);
  string Vd = VfpRegister<to, "rd">.Four;
  string D = VfpRegister<to, "rd">.Fifth;
  string Vm = VfpRegister<from, "rm">.Four;
  string M = VfpRegister<from, "rm">.Fifth;
}
