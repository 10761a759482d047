// What the packetiser knows of an instruction. A packet is up to four words that issue together.

// Bits 15 and 14 of a word are 11 where it ends its packet, as every record has them, and 01 where another follows.
// Words of 16 bits are the halves of duplexes.
def : InstructionWords<[16, 32]>;

// An instruction takes one of its choices of each resource, and no two in a packet may take the same bit.
class Choices<list<int> masks> {
  int Set = !foldl(0, masks, set, mask, !or(set, !shl(1, mask)));
}
class IType<list<int> slots, list<int> ports = [0], list<int> units = [0]> {
  int Slots = Choices<slots>.Set;  // slots 3, 2, 1 and 0
  int Ports = Choices<ports>.Set;  // a jump through a register, a vector load, and two stores
  int Units = Choices<units>.Set;  // HVX: two multipliers, the shifter and the permuter
}

defvar AnyOne = [0b0001, 0b0010, 0b0100, 0b1000];
defvar AnyTwo = [0b0011, 0b0101, 0b0110, 0b1001, 0b1010, 0b1100];
defvar LowOne = [0b0001, 0b0010];
defvar HighOne = [0b0100, 0b1000];

def ALU32 : IType<AnyOne>;
def TwoALU32 : IType<AnyTwo>;
def XTYPE : IType<HighOne>;
def CR : IType<HighOne>;
def J : IType<HighOne>;
def JR : IType<[0b0100], ports = [0b1000]>;
def LD : IType<LowOne>;
def ST : IType<LowOne, ports = LowOne>;
def OnlyST : IType<[0b0001], ports = [0b0011]>;  // it shares a packet with no store
def Return : IType<[0b0001], ports = [0b1011]>;
def Solo : IType<[0b1111]>;

def CVI_VA : IType<AnyOne, units = AnyOne>;
def CVI_VA_DV : IType<AnyOne, units = [0b0011, 0b1100]>;
def CVI_VX : IType<HighOne, units = HighOne>;
def CVI_VX_DV : IType<HighOne, units = [0b1100]>;
def CVI_VS : IType<AnyOne, units = [0b0010]>;
def CVI_VP : IType<AnyOne, units = [0b0001]>;
def CVI_VP_VS : IType<AnyOne, units = [0b0011]>;
def CVI_LD : IType<LowOne, ports = [0b0100], units = AnyOne>;
def CVI_ST : IType<[0b0001], ports = [0b0011], units = AnyOne>;
def CVI_UNALIGNED : IType<[0b0011], units = [0b0001]>;

def NotExtendable : Extendable<32, true>;

class HInst<IType type, dag outputs, dag inputs, string asm, code semantics>
    : Instruction<outputs, inputs, asm, semantics> {
  int Slots = type.Slots;
  int Ports = type.Ports;
  int Units = type.Units;

  defvar extendable = !filter(i, !range(!size(inputs)), !initialized(!getdagarg<Extendable>(inputs, i)));
  defvar operand = !if(!empty(extendable), NotExtendable, !getdagarg<Extendable>(inputs, !head(extendable)));
  int ExtendedOperand = !if(!empty(extendable), -1, !add(!size(outputs), !head(extendable)));
  int ShortMin = operand.ShortMin;
  int ShortMax = operand.ShortMax;
  let Size = !if(!empty(extendable), 4, 8);

  Instruction DotNew = ?;  // the same, with its first input Forwarded
  int AccessSize = 0;      // of a scalar load or store, in bytes
  int ProducerField = -1;  // of a new-value store: the lower of two bits that count back to the value's producer
}
defvar PacketFields = ["Slots", "Ports", "Units", "ExtendedOperand", "ShortMin", "ShortMax", "DotNew", "AccessSize",
                       "ProducerField"];

// The usual forms, by their operands.
class Word<IType type, dag inputs, string text, code semantics>
    : HInst<type, (outs IntRegs:$Rd), inputs, "$Rd = " # text, semantics>;
class Double<IType type, dag inputs, string text, code semantics>
    : HInst<type, (outs DoubleRegs:$Rd), inputs, "$Rd = " # text, semantics>;
class Accumulate<RegisterClass regs, string how, dag inputs, string text, code semantics>
    : HInst<XTYPE, (outs regs:$Rd), !con((ins regs:$Rx), inputs), "$Rd " # how # "= " # text, semantics> {
  let Constraints = "$Rd = $Rx";
}
defvar R = (ins IntRegs:$Rs);
defvar RR = (ins IntRegs:$Rs, IntRegs:$Rt);
defvar D = (ins DoubleRegs:$Rs);
defvar DD = (ins DoubleRegs:$Rs, DoubleRegs:$Rt);
