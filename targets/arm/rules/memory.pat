// Loads and stores.

// An addressing mode: the operands after the base, their text, and the offset that they give.
class Addressing<dag operands, string text, code offset, bit is_constant = false>
    : OperandGroup<operands, text, offset> {
  dag BaseOffset = !if(is_constant, (ops $rn, $imm), ?);
}
class ConstantOffset<Immediate range> : Addressing<(ins range:$imm), "#$imm", [{ signed(imm) }], true>;

// An offset is a sign and a size.
def offset12 : SImm<13> { let Valid = [{ signed(imm) > -4096 }]; }
def offset8 : SImm<9> { let Valid = [{ signed(imm) > -256 }]; }
defvar IsUpward = [{ {int(signed(imm) >= 0)}[0] }];
def FarOffset : ConstantOffset<offset12>;
def NearOffset : ConstantOffset<offset8>;
def Indexed : Addressing<(ins GPR:$rm), "$rm", [{ rm }]>;
def Scaled : Addressing<(ins GPR:$rm, distance:$n), "$rm, lsl #$n", [{ rm << n }]>;

class Access<Addressing mode, string mnemonic, dag outputs, dag inputs, code semantics> : Instruction<
    outputs, !con(inputs, (ins GPR:$rn), mode.Operands), mnemonic # " $rt, [$rn, " # mode.Text # "]", semantics> {
  code Offset = mode.Value;
  code address = [{ rn + Offset }];
  let BaseOffset = mode.BaseOffset;
}
class Load<Addressing mode, string mnemonic, code semantics, RegisterClass to = GPR>
    : Access<mode, mnemonic, (outs to:$rt), (ins), semantics>;
class Store<Addressing mode, string mnemonic, int size, RegisterClass from = GPR>
    : Access<mode, mnemonic, (outs), (ins from:$rt), [{ store(address, Bits, rt) }]> {
  int Bits = size;
}

class BaseAndOffset<Immediate range> : ComplexPattern<[
  Form<(add $base, range:$offset), (ops $base, $offset)>,
  Form<(disjoint (or $base, range:$offset)), (ops $base, $offset)>,
  Form<(value $base), (ops $base, 0)>,
]>;
def FarAddress : BaseAndOffset<offset12>;
def NearAddress : BaseAndOffset<offset8>;

// Words and unsigned bytes have the far offset and the scaled index, and `kind` says whether it is a byte. The others
// came later and have neither, and their `kind` says whether they are signed, and whether a halfword.
class ByOffset<bit is_far, bit is_load, bits<2> kind> : Encoded<!if(is_far,
    [{ 1110 010 1 IsUpward kind[0] 0 is_load rn rt {abs(signed(imm))}[11:0] }],
    [{ 1110 000 1 IsUpward 1 0 is_load rn rt {abs(signed(imm))}[7:4] 1 kind 1 {abs(signed(imm))}[3:0] }])>;
class ByIndex<bit is_far, bit is_load, bits<2> kind, code scale = [{ 00000 }]> : Encoded<!if(is_far,
    [{ 1110 011 1 1 kind[0] 0 is_load rn rt scale 000 rm }],
    [{ 1110 000 1 1 0 0 is_load rn rt 0000 1 kind 1 rm }])>;

multiclass Loads<string mnemonic, code semantics, bit is_far, bits<2> kind, PatFrags reads> {
  def i : Load<!if(is_far, FarOffset, NearOffset), mnemonic, semantics>, ByOffset<is_far, true, kind>;
  def r : Load<Indexed, mnemonic, semantics>, ByIndex<is_far, true, kind>;
  defvar Address = !if(is_far, FarAddress, NearAddress);
  def : Pat<(reads (Address $base, $offset)), (!cast<Instruction>(NAME # "i") $base, $offset)>;
  def : Pat<(reads (add $base, $index)), (!cast<Instruction>(NAME # "r") $base, $index)>;
  if is_far then {
    def s : Load<Scaled, mnemonic, semantics>, ByIndex<is_far, true, kind, [{ n }]>;
    def : Pat<(reads (add $base, (shl $index, distance:$n))), (!cast<Instruction>(NAME # "s") $base, $index, $n)>;
  }
}
multiclass Stores<string mnemonic, ValueType ty, bit is_far, bits<2> kind> {
  def i : Store<!if(is_far, FarOffset, NearOffset), mnemonic, ty.Width>, ByOffset<is_far, false, kind>;
  def r : Store<Indexed, mnemonic, ty.Width>, ByIndex<is_far, false, kind>;
  defvar Address = !if(is_far, FarAddress, NearAddress);
  def : Pat<(store ty:$a, (Address $base, $offset)), (!cast<Instruction>(NAME # "i") $a, $base, $offset)>;
  def : Pat<(store ty:$a, (add $base, $index)), (!cast<Instruction>(NAME # "r") $a, $base, $index)>;
  if is_far then {
    def s : Store<Scaled, mnemonic, ty.Width>, ByIndex<is_far, false, kind, [{ n }]>;
    def : Pat<(store ty:$a, (add $base, (shl $index, distance:$n))), (!cast<Instruction>(NAME # "s") $a, $base, $index, $n)>;
  }
}

class ReadsUnsigned<ValueType ty> : PatFrags<(ops $p), [(ty (load $p)), (zext (ty (load $p)))]>;
class ReadsSigned<ValueType ty> : PatFrag<(ops $p), (sext (ty (load $p)))>;

defm LDR : Loads<"ldr", [{ load(address, 32) }], true, 0, PatFrag<(ops $p), (i32 (load $p))>>;
defm LDRB : Loads<"ldrb", [{ load(address, 8) }], true, 1, ReadsUnsigned<i8>>;
defm LDRH : Loads<"ldrh", [{ load(address, 16) }], false, 0b01, ReadsUnsigned<i16>>;
defm LDRSB : Loads<"ldrsb", [{ signed(load(address, 8)) }], false, 0b10, ReadsSigned<i8>>;
defm LDRSH : Loads<"ldrsh", [{ signed(load(address, 16)) }], false, 0b11, ReadsSigned<i16>>;
defm STR : Stores<"str", i32, true, 0>;
defm STRB : Stores<"strb", i8, true, 1>;
defm STRH : Stores<"strh", i16, false, 0b01>;

def : Spill<GPR, (STRi $source, $slot, 0)>;
def : Reload<GPR, (LDRi $slot, 0)>;
