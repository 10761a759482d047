// Types, registers, and the two sizes of an integer instruction.

foreach lane = [i8, i16, i32, i64, f32, f64] in
foreach size = !filter(size, [64, 128], !gt(size, lane.Width)) in
def v#!div(size, lane.Width)#lane : VectorType<!div(size, lane.Width), lane>;
foreach count = [2, 4, 8, 16] in def v#count#i1 : VectorType<count, i1>;

defvar ShortVectors = [v8i8, v4i16, v2i32, v2f32];
defvar LongVectors = [v16i8, v8i16, v4i32, v2i64, v4f32, v2f64];
defvar Masks = [v16i1, v8i1, v4i1, v2i1];

class GeneralRegister<int number, string name = "x" # number, string low = "w" # number>
    : Register<name>, RegisterNumber<number> {
  string LowName = low;
}
foreach i = 0...30 in def X#i : GeneralRegister<i>;
// An operand's class decides which of these its number means.
def SP : GeneralRegister<31, "sp", "wsp">;
def XZR : GeneralRegister<31, "xzr", "wzr"> { let Constant = 0; }
foreach i = 0...31 in def V#i : Register<"v" # i>, RegisterNumber<i>;

// An i1 is 0 or 1, but the bits above an i8, an i16 or an i32 are unknown, as they are in an argument.
class GeneralClass<list<Register> members> : RegisterClass<[i64, i1, i8, i16, i32], members> {
  let ZeroExtended = [i1];
}
defvar Numbered = !foreach(i, !range(31), !cast<Register>("X" # i));
def GPR : GeneralClass<!listconcat(Numbered, [XZR])>;
def GPRsp : GeneralClass<!listconcat(Numbered, [SP])>;
// What survives the epilogue before a tail call.
def GPRTail : GeneralClass<Numbered[0...15, 17]>;

// A call keeps only 64 bits of v8 to v15, so they hold no vectors.
defvar VectorRegisters = !foreach(i, !range(32), !cast<Register>("V" # i));
defvar LongRegisters = VectorRegisters[0...7, 16...31];
// Short vectors live where the instructions for long ones can read them.
def VR64 : RegisterClass<ShortVectors, LongRegisters>;
def FPR : RegisterClass<!listconcat([f64, f32, f16], ShortVectors), VectorRegisters>;
def VR : RegisterClass<!listconcat(LongVectors, Masks, [f128, f64, f32, f16], ShortVectors), LongRegisters>;

let clearsRest = true in {
  class Whole<RegisterClass of> : SubRegister<of, 64, !foreach(r, of.Members, r.AsmName)>;
  class LowWord<RegisterClass of> : SubRegister<of, 32, !foreach(r, of.Members, !cast<GeneralRegister>(r).LowName)>;
  class Scalar<RegisterClass of, int width, string letter>
      : SubRegister<of, width, !foreach(r, of.Members, !subst("v", letter, r.AsmName))>;
}
def GPR64 : Whole<GPR>;
def GPR64sp : Whole<GPRsp>;
def GPR32 : LowWord<GPR>;
def GPR32sp : LowWord<GPRsp>;
def FPR8 : Scalar<FPR, 8, "b">;
def FPR16 : Scalar<FPR, 16, "h">;
def FPR32 : Scalar<FPR, 32, "s">;
def FPR64 : Scalar<FPR, 64, "d">;
def FPR128 : Scalar<VR, 128, "q">;

class Inst<dag outputs, dag inputs, string asm, code semantics, code encoding>
    : Instruction<outputs, inputs, asm, semantics>, Encoded<encoding>;

def rotated_right : Fn<(ops $v, $n, $size), [{ wrap(v >> n | v << size - n, size) }]>;

// A bit mask is a run of ones, rotated within an element of 2, 4, 8, 16, 32 or 64 bits, which is then repeated.
def is_bit_mask : Fn<(ops $v, $size), [{
  let runs = popcount(v & !rotated_right(v, 1, size));
  is_power_of_two(runs) && rotated_right(v, size >> log2(runs | 1), size) == v
}]>;
class BitMask<int size> : UImm<size>, Decoded<!if(!eq(size, 64), 13, 12), [{
  let element = 1 << log2(field >> 12 << 6 | !field & 63);
  let length = (field & element - 1) + 1;
  let repeated = ((1 << length) - 1) * (((1 << size) - 1) / ((1 << element) - 1));
  rotated_right(repeated, field >> 6 & element - 1, size) / int(length < element)
}]> {
  let Valid = [{ is_bit_mask(imm, size) }];
  let isHex = true;
}
def bit_mask32 : BitMask<32>;
def bit_mask64 : BitMask<64>;
def uimm5 : UImm<5>;
def uimm6 : UImm<6>;

// Most instructions work on X registers, or on their low words, the W registers.
class DataSize<ValueType full, list<ValueType> types, SubRegister plain, SubRegister or_sp, Immediate amount, Immediate mask> {
  ValueType Type = full;
  list<ValueType> Types = types;  // what it serves where upper bits do not matter
  int Bits = full.Width;
  bit sf = !eq(Bits, 64);
  SubRegister Reg = plain;
  SubRegister RegOrSP = or_sp;
  Immediate Amount = amount;
  Immediate Mask = mask;
}
def W : DataSize<i32, [i8, i16, i32], GPR32, GPR32sp, uimm5, bit_mask32>;
def X : DataSize<i64, [i64], GPR64, GPR64sp, uimm6, bit_mask64>;

// `sf` is the first bit of each encoding.
class Sized<DataSize size, dag inputs, string asm, code semantics, code encoding, SubRegister to = size.Reg>
    : Inst<(outs to:$rd), inputs, asm, semantics, encoding> {
  bit sf = size.sf;
}
class Unary<DataSize size, string mnemonic, code semantics, code encoding>
    : Sized<size, (ins size.Reg:$rn), mnemonic # " $rd, $rn", semantics, encoding>;
class Binary<DataSize size, string mnemonic, code semantics, code encoding>
    : Sized<size, (ins size.Reg:$rn, size.Reg:$rm), mnemonic # " $rd, $rn, $rm", semantics, encoding>;

// The instruction of this name at that size.
class At<string name, DataSize size, string form = ""> {
  Instruction I = !cast<Instruction>(name # size # form);
}
