// Loads and stores.

// An addressing mode: the operands after the base, their text, and the offset that they give.
class Addressing<dag operands, string text, code offset, bit is_constant = false>
    : OperandGroup<operands, text, offset> {
  RegisterClass Base = !if(is_constant, GPRsp, GPR);
  dag BaseOffset = !if(is_constant, (ops $rn, $imm), ?);
}
class ConstantOffset<Immediate range> : Addressing<(ins range:$imm), "#$imm", [{ signed(imm) }], true>;

// An offset is a sign and a size. In A32 some accesses reach less far than others, and in Thumb all reach less far down.
class Offset<int reach> : SImm<13> {
  let Valid = [{ if InThumb == 1 { signed(imm) > -256 } else { abs(signed(imm)) < reach } }];
}
def far_offset : Offset<4096>;
def near_offset : Offset<256>;
def word_offset : SImm<11> { let Valid = [{ imm % 4 == 0 && signed(imm) > -1024 }]; }
def index_shift : UImm<5> { let Valid = [{ imm > 0 && (InThumb == 0 || imm < 4) }]; }
defvar IsUpward = [{ {int(signed(imm) >= 0)}[0] }];
def FarOffset : ConstantOffset<far_offset>;
def NearOffset : ConstantOffset<near_offset>;
def WordOffset : ConstantOffset<word_offset>;
def Indexed : Addressing<(ins GPR:$rm), "$rm", [{ rm }]>;
def Scaled : Addressing<(ins GPR:$rm, index_shift:$n), "$rm, lsl #$n", [{ rm << n }]>;

class Access<Addressing mode, string start, dag outputs, dag inputs, code semantics> : Instruction<
    outputs, !con(inputs, (ins mode.Base:$rn), mode.Operands), start # ", [$rn, " # mode.Text # "]", semantics> {
  code Offset = mode.Value;
  code address = [{ rn + Offset }];
  let BaseOffset = mode.BaseOffset;
}
class Load<Addressing mode, string mnemonic, code semantics, RegisterClass to = GPR>
    : Access<mode, mnemonic # " $rt", (outs to:$rt), (ins), semantics>;
class Store<Addressing mode, string mnemonic, int size, RegisterClass from = GPR>
    : Access<mode, mnemonic # " $rt", (outs), (ins from:$rt), [{ store(address, Bits, rt) }]> {
  int Bits = size;
}

class BaseAndOffset<Immediate range> : ComplexPattern<[
  Form<(add $base, range:$offset), (ops $base, $offset)>,
  Form<(disjoint (or $base, range:$offset)), (ops $base, $offset)>,
  Form<(value $base), (ops $base, 0)>,
]>;
def FarAddress : BaseAndOffset<far_offset>;
def NearAddress : BaseAndOffset<near_offset>;
def WordAddress : BaseAndOffset<word_offset>;

// What is moved. In A32, words and unsigned bytes have the far offset and the scaled index; the others came later.
class Unit<ValueType ty, bit is_signed, code short> {
  ValueType Type = ty;
  bit isSigned = is_signed;
  bits<2> Size = !logtwo(!div(ty.Width, 8));
  bit isFar = !and(!not(is_signed), !ne(ty, i16));
  // The stack pointer is spilled like any other register.
  RegisterClass Class = !if(!eq(ty, i32), GPRsp, GPR);
  code ShortWithOffset = short;
}
defvar LowPair = [{ rn[2:0] rt[2:0] }];
def Word : Unit<i32, false, [{
  0110 isLoad imm[6:2] LowPair where unsigned(imm); 1001 isLoad rt[2:0] imm[9:2] where rn == SP && unsigned(imm)
}]>;
def Byte : Unit<i8, false, [{ 0111 isLoad imm[4:0] LowPair where unsigned(imm) }]>;
def Half : Unit<i16, false, [{ 1000 isLoad imm[5:1] LowPair where unsigned(imm) }]>;
def SignedByte : Unit<i8, true, [{}]>;
def SignedHalf : Unit<i16, true, [{}]>;

class Transfer<Unit unit, bit is_load, code far, code near, code t32> : Encodes<!if(unit.isFar, far, near), t32> {
  bit isLoad = is_load;
  bit isSigned = unit.isSigned;
  bit isByte = !eq(unit.Type, i8);
  bits<2> Log = unit.Size;
  code ShortWithOffset = unit.ShortWithOffset;
}
class ByOffset<Unit unit, bit is_load> : Transfer<unit, is_load,
    [{ 1110 010 1 IsUpward isByte 0 isLoad rn rt {abs(signed(imm))}[11:0] }],
    [{ 1110 000 1 IsUpward 1 0 isLoad rn rt {abs(signed(imm))}[7:4] 1 isSigned Log[0] 1 {abs(signed(imm))}[3:0] }],
    [{ ShortWithOffset;
       1111100 isSigned 1 Log isLoad rn rt imm[11:0] where unsigned(imm);
       1111100 isSigned 0 Log isLoad rn rt 1100 {-signed(imm)}[7:0] where imm[12] == 1 }]>;
class ByIndex<Unit unit, bit is_load, code shift, code short = [{}]> : Transfer<unit, is_load,
    [{ 1110 011 1 1 isByte 0 isLoad rn rt shift[4:0] 000 rm }],
    [{ 1110 000 1 1 0 0 isLoad rn rt 0000 1 isSigned Log[0] 1 rm }],
    [{ short; 1111100 isSigned 0 Log isLoad rn rt 000000 shift[1:0] rm }]>;

// `indexed` is the opcode of the short form with an index.
multiclass Loads<string mnemonic, Unit unit, bits<3> indexed, code semantics, PatFrags reads> {
  def i : Load<!if(unit.isFar, FarOffset, NearOffset), mnemonic, semantics, unit.Class>, ByOffset<unit, true>;
  def r : Load<Indexed, mnemonic, semantics>, ByIndex<unit, true, [{ 00000 }], [{ 0101 indexed rm[2:0] LowPair }]>;
  let Predicates = !if(unit.isFar, []<Predicate>, [T32]) in
  def s : Load<Scaled, mnemonic, semantics>, ByIndex<unit, true, [{ n }]>;
  defvar Address = !if(unit.isFar, FarAddress, NearAddress);
  def : Pat<(reads (Address $base, $offset)), (!cast<Instruction>(NAME # "i") $base, $offset)>;
  def : Pat<(reads (add $base, $index)), (!cast<Instruction>(NAME # "r") $base, $index)>;
  def : Pat<(reads (add $base, (shl $index, index_shift:$n))), (!cast<Instruction>(NAME # "s") $base, $index, $n)>;
}
multiclass Stores<string mnemonic, Unit unit, bits<3> indexed> {
  defvar ty = unit.Type;
  def i : Store<!if(unit.isFar, FarOffset, NearOffset), mnemonic, ty.Width, unit.Class>, ByOffset<unit, false>;
  def r : Store<Indexed, mnemonic, ty.Width>, ByIndex<unit, false, [{ 00000 }], [{ 0101 indexed rm[2:0] LowPair }]>;
  let Predicates = !if(unit.isFar, []<Predicate>, [T32]) in
  def s : Store<Scaled, mnemonic, ty.Width>, ByIndex<unit, false, [{ n }]>;
  defvar Address = !if(unit.isFar, FarAddress, NearAddress);
  def : Pat<(store ty:$a, (Address $base, $offset)), (!cast<Instruction>(NAME # "i") $a, $base, $offset)>;
  def : Pat<(store ty:$a, (add $base, $index)), (!cast<Instruction>(NAME # "r") $a, $base, $index)>;
  def : Pat<(store ty:$a, (add $base, (shl $index, index_shift:$n))), (!cast<Instruction>(NAME # "s") $a, $base, $index, $n)>;
}

class ReadsUnsigned<ValueType ty> : PatFrags<(ops $p), [(ty (load $p)), (zext (ty (load $p)))]>;
class ReadsSigned<ValueType ty> : PatFrag<(ops $p), (sext (ty (load $p)))>;

defm LDR : Loads<"ldr", Word, 0b100, [{ load(address, 32) }], PatFrag<(ops $p), (i32 (load $p))>>;
defm LDRB : Loads<"ldrb", Byte, 0b110, [{ load(address, 8) }], ReadsUnsigned<i8>>;
defm LDRH : Loads<"ldrh", Half, 0b101, [{ load(address, 16) }], ReadsUnsigned<i16>>;
defm LDRSB : Loads<"ldrsb", SignedByte, 0b011, [{ signed(load(address, 8)) }], ReadsSigned<i8>>;
defm LDRSH : Loads<"ldrsh", SignedHalf, 0b111, [{ signed(load(address, 16)) }], ReadsSigned<i16>>;
defm STR : Stores<"str", Word, 0b000>;
defm STRB : Stores<"strb", Byte, 0b010>;
defm STRH : Stores<"strh", Half, 0b001>;

def : Spill<GPRsp, (STRi $source, $slot, 0)>;
def : Reload<GPRsp, (LDRi $slot, 0)>;

// Thumb moves any two registers at once, at the address of a word.
class BothWords<bit is_load> : Encoded<[{ 1110 1001 IsUpward 1 0 is_load rn low high {abs(signed(imm)) / 4}[7:0] }]>;
let Predicates = [T32] in {
  // Early Cortex-M3s go wrong if they are interrupted once the first word has overwritten the base.
  let Constraints = "@earlyclobber $low" in
  def LDRDi : Access<WordOffset, "ldrd $low, $high", (outs GPR:$low, GPR:$high), (ins),
                     [{ (load(address, 32), load(address + 4, 32)) }]>, BothWords<true>;
  def STRDi : Access<WordOffset, "strd $low, $high", (outs), (ins GPR:$low, GPR:$high),
                     [{ store(address, 32, low); store(address + 4, 32, high) }]>, BothWords<false>;
}
let When = [{ alignment(result) >= 4 }] in {
  def : Pat<(i64 (load (WordAddress $base, $offset))), (BothOutputs (LDRDi $base, $offset))>;
  def : Pat<(store (i64 SplitA), (WordAddress $base, $offset)), (STRDi $a0, $a1, $base, $offset)>;
}
