// The shapes of instructions.

// Some operands, with their text and the number that they give.
class OperandGroup<dag operands, string text, code number> {
  dag Operands = operands;
  string Text = text;
  code Value = number;
}

// The flexible second operand, in its four forms. A meaning calls its value `op2`. In A32 it is a field, and in Thumb
// it decides the whole word.
class Operand2<dag operands, string text, code number, code a32, code t32, bit is_immediate = false>
    : OperandGroup<operands, text, number> {
  code A32Field = a32;
  code T32Word = t32;
  bit isImmediate = is_immediate;
}
class ImmediateOf<Immediate range> : Operand2<
    (ins range:$imm), "#$imm", [{ imm }], [{ imm }], [{ 11110 imm[11] 0 T32Start 0 imm[10:8] T32Result imm[7:0] }], true>;
def ModifiedImmediate : ImmediateOf<modified>;
def PlainRegister : Operand2<(ins GPR:$rm), "$rm", [{ rm }], [{ 0x00 rm }], [{ 1110101 T32Start 0000 T32Result 0000 rm }]>;
def ConstantShift : Operand2<(ins GPR:$rm, shifter:$how, distance:$n), "$rm, $how #$n", [{ shifted(rm, how, n) }],
                             [{ n how 0 rm }], [{ 1110101 T32Start 0 n[4:2] T32Result n[1:0] how rm }]>;
def RegisterShift : Operand2<(ins GPR:$rm, shifter:$how, GPR:$rs), "$rm, $how $rs", [{ shifted(rm, how, wrap(rs, 8)) }],
                             [{ rs 0 how 1 rm }], [{}]>;

// An operation of the arithmetic unit. Its short forms set the flags, except in an IT block.
class Alu<string mnemonic, bits<4> a32, bits<4> t32, code semantics, code with_register = [{}], code with_immediate = [{}]> {
  string Mnemonic = mnemonic;
  bits<4> A32Opcode = a32;
  bits<4> T32Opcode = t32;
  code Value = semantics;
  code ShortWithRegister = with_register;
  code ShortWithImmediate = with_immediate;
}
class ShortForms<Alu alu, Operand2 second> {
  code Forms = !if(second.isImmediate, alu.ShortWithImmediate, !if(!eq(second, PlainRegister), alu.ShortWithRegister, [{}]));
}

// `Short` and `Long` are more forms for Thumb, which are tried before and after the usual one.
class DataProcessing<Alu alu, Operand2 second, bit sets_flags, bit has_result, bit has_first>
    : Encodes<[{ Condition 00 isImmediate A32Opcode sets_flags A32First A32Result A32Field }], [{ Short; T32Word; Long }]> {
  code Condition = [{ 1110 }];
  code Short = [{}];
  code Long = [{}];

  bit isImmediate = second.isImmediate;
  bits<4> A32Opcode = alu.A32Opcode;
  code A32Field = second.A32Field;
  code A32First = !if(has_first, [{ rn }], [{ 0000 }]);
  code A32Result = !if(has_result, [{ rd }], [{ 0000 }]);
  bits<4> T32Opcode = alu.T32Opcode;
  code T32Word = second.T32Word;
  code T32Start = !if(has_first, [{ T32Opcode sets_flags rn }], [{ T32Opcode sets_flags 1111 }]);
  code T32Result = !if(has_result, [{ rd }], [{ 1111 }]);
}

// An instruction with a flexible operand. `suffix` follows its mnemonic, and a meaning calls the result of `alu` `value`.
class Flexible<Alu alu, Operand2 second, string suffix, dag outputs, dag inputs, code semantics, bit sets_flags,
               bit has_result = true, bit has_first = true>
    : Instruction<outputs, !con(inputs, second.Operands),
                  alu.Mnemonic # suffix # !if(has_result, " $rd,", "") # !if(has_first, " $rn,", "") # " " # second.Text,
                  semantics>,
      DataProcessing<alu, second, sets_flags, has_result, has_first> {
  code op2 = second.Value;
  code value = alu.Value;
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
class VfpUnary<bits<4> major, bits<2> minor, RegisterClass to, RegisterClass from = to, RegisterClass precision = from>
    : Encodes<[{ Condition Rest }], [{ 1110 Rest }]> {
  code Condition = [{ 1110 }];
  code Rest = [{ 1110 1 D 11 major Vd 101 isDouble minor M 0 Vm }];
  bit isDouble = !eq(precision, DPR);
  string Vd = VfpRegister<to, "rd">.Four;
  string D = VfpRegister<to, "rd">.Fifth;
  string Vm = VfpRegister<from, "rm">.Four;
  string M = VfpRegister<from, "rm">.Fifth;
}
