// Loads and stores.

// An addressing mode: the operands after the base, their text, and the offset that they give.
class Addressing<dag operands, string text, code offset, bit is_constant = false> : Operand2<operands, text, offset> {
  dag BaseOffset = !if(is_constant, (ops $rn, $imm), ?);
}
class ConstantOffset<Immediate range> : Addressing<(ins range:$imm), "#$imm", [{ signed(imm) }], true>;

// An offset is a sign and a size.
def offset12 : SImm<13> { let Valid = [{ signed(imm) > -4096 }]; }
def offset8 : SImm<9> { let Valid = [{ signed(imm) > -256 }]; }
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

// Words and unsigned bytes have the far offset and the scaled index; the others came later, and have neither.
multiclass Loads<string mnemonic, code semantics, bit is_far, PatFrags reads> {
  def i : Load<!if(is_far, FarOffset, NearOffset), mnemonic, semantics>;
  def r : Load<Indexed, mnemonic, semantics>;
  defvar Address = !if(is_far, FarAddress, NearAddress);
  def : Pat<(reads (Address $base, $offset)), (!cast<Instruction>(NAME # "i") $base, $offset)>;
  def : Pat<(reads (add $base, $index)), (!cast<Instruction>(NAME # "r") $base, $index)>;
  if is_far then {
    def s : Load<Scaled, mnemonic, semantics>;
    def : Pat<(reads (add $base, (shl $index, distance:$n))), (!cast<Instruction>(NAME # "s") $base, $index, $n)>;
  }
}
multiclass Stores<string mnemonic, ValueType ty, bit is_far> {
  def i : Store<!if(is_far, FarOffset, NearOffset), mnemonic, ty.Width>;
  def r : Store<Indexed, mnemonic, ty.Width>;
  defvar Address = !if(is_far, FarAddress, NearAddress);
  def : Pat<(store ty:$a, (Address $base, $offset)), (!cast<Instruction>(NAME # "i") $a, $base, $offset)>;
  def : Pat<(store ty:$a, (add $base, $index)), (!cast<Instruction>(NAME # "r") $a, $base, $index)>;
  if is_far then {
    def s : Store<Scaled, mnemonic, ty.Width>;
    def : Pat<(store ty:$a, (add $base, (shl $index, distance:$n))), (!cast<Instruction>(NAME # "s") $a, $base, $index, $n)>;
  }
}

class ReadsUnsigned<ValueType ty> : PatFrags<(ops $p), [(ty (load $p)), (zext (ty (load $p)))]>;
class ReadsSigned<ValueType ty> : PatFrag<(ops $p), (sext (ty (load $p)))>;

defm LDR : Loads<"ldr", [{ load(address, 32) }], true, PatFrag<(ops $p), (i32 (load $p))>>;
defm LDRB : Loads<"ldrb", [{ load(address, 8) }], true, ReadsUnsigned<i8>>;
defm LDRH : Loads<"ldrh", [{ load(address, 16) }], false, ReadsUnsigned<i16>>;
defm LDRSB : Loads<"ldrsb", [{ signed(load(address, 8)) }], false, ReadsSigned<i8>>;
defm LDRSH : Loads<"ldrsh", [{ signed(load(address, 16)) }], false, ReadsSigned<i16>>;
defm STR : Stores<"str", i32, true>;
defm STRB : Stores<"strb", i8, true>;
defm STRH : Stores<"strh", i16, false>;

def : Spill<GPR, (STRi $source, $slot, 0)>;
def : Reload<GPR, (LDRi $slot, 0)>;
