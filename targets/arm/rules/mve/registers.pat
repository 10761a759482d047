// The vector registers, the forms of their instructions, and moves, constants, lanes, loads and stores.

// The registers are those of the floating-point unit, which the frame saves as doubles.
def UsesMVE : Predicate<(and HasMVE, UsesVFP)>;

foreach i = 0...7 in
def Q#i : Register<"q" # i, [!cast<Register>("D" # !mul(i, 2)), !cast<Register>("D" # !add(!mul(i, 2), 1))]>,
    RegisterNumber<i>;

// How a register is divided into lanes.
class Lanes<ValueType scalar> {
  ValueType Scalar = scalar;
  int Bits = scalar.Width;
  int Count = !div(128, Bits);
  int Log = !logtwo(!div(Bits, 8));
  ValueType Vector = VectorType<Count, scalar>;
  ValueType Mask = VectorType<Count, i1>;
}
def x8 : Lanes<i8>;
def x16 : Lanes<i16>;
def x32 : Lanes<i32>;
defvar AllLanes = [x8, x16, x32];
defvar MveVectors = [x8.Vector, x16.Vector, x32.Vector];

let Predicates = [UsesMVE], Alignment = 8 in
def QPR : RegisterClass<MveVectors, !foreach(i, !range(8), !cast<Register>("Q" # i))>;

// The instruction of this name for those lanes.
class For<string name, Lanes t> {
  Instruction I = !cast<Instruction>(name # t);
}

// `mnemonic` is followed by the width of a lane, and `size` is that in an encoding. `each` gives lane `i`.
class OnLanes<Lanes t, dag inputs, string mnemonic, string operands, code each, code encoding>
    : Instruction<(outs QPR:$qd), inputs, mnemonic # t.Bits # " $qd, " # operands, "vector(Count, Bits, |i| { " # each # " })">,
      Encoded<encoding> {
  int Bits = t.Bits;
  int Count = t.Count;
  bits<2> size = t.Log;
}

let isAlias = true in def VMOVq : Unary<"vmov", [{ rm }], QPR>, Encoded<[{ 0xef2 rm 0 rd 0 0x15 rm 0 }]>;
def : Copy<QPR, QPR, (VMOVq $source)>;
let Types = MveVectors, Predicates = [UsesMVE] in {
  def : Pat<(freeze $a), (value $a)>;
  def : Pat<(bitcast $a), (value $a)>;
}

//===----------------------------------------------------------------------===//
// Constants, splats and single lanes
//===----------------------------------------------------------------------===//

def lane_byte : UImm<8>;
class LaneIndex<Lanes t> : UImm<!logtwo(t.Count)>;

// A lane lies in a double register, at a place whose four bits also tell its width.
class LaneMove<Lanes t, dag outputs, dag inputs, string asm, code semantics, bit is_unsigned, bit is_read>
    : Instruction<outputs, inputs, asm, semantics>,
      Encoded<"0xee is_unsigned High is_read q k[" # !sub(3, t.Log) # "] rt 0xb 0 Low 10000"> {
  int Bits = t.Bits;
  int Count = t.Count;
  string High = ["1 k[2]", "0 k[1]", "0 k[0]"][t.Log];
  string Low = ["k[1:0]", "k[0] 1", "00"][t.Log];
}

foreach t = AllLanes in {
  def VMOVi#t : OnLanes<t, (ins lane_byte:$imm), "vmov.i", "#$imm", "imm", [{ 111 imm[7] 1111 1000 0 imm[6:4] qd 0 cmode 0101 imm[3:0] }]> {
    bits<4> cmode = [0b1110, 0b1000, 0b0000][t.Log];
  }
  def VDUP#t : OnLanes<t, (ins GPR:$rt), "vdup.", "$rt", "rt", [{ 0xee 1 is_byte 10 qd 0 rt 0xb 00 size[0] 10000 }]> {
    bit is_byte = !eq(t, x8);
  }
  defvar is_narrow = !ne(t, x32);
  def VGET#t : LaneMove<t, (outs GPR:$rt), (ins QPR:$q, LaneIndex<t>:$k), "vmov." # !if(is_narrow, "u", "") # t.Bits # " $rt, ${q}[$k]",
                        [{ lane(q, Bits, k) }], is_narrow, true>;
  let Constraints = "$q = $rest" in
  def VSET#t : LaneMove<t, (outs QPR:$q), (ins QPR:$rest, LaneIndex<t>:$k, GPR:$rt), "vmov." # t.Bits # " ${q}[$k], $rt",
                        [{ vector(Count, Bits, |i| if i == k { rt } else { lane(rest, Bits, i) }) }], false, false>;

  defvar Place = [{ k % lanes(v) }];
  def : Pat<(t.Vector lane_byte:$c), (For<"VMOVi", t>.I $c)>;
  def : Pat<(t.Vector (splat_vector t.Scalar:$a)), (For<"VDUP", t>.I $a)>;
  def : Pat<(extractelement t.Vector:$v, imm:$k), (For<"VGET", t>.I $v, Place)>;
  def : Pat<(insertelement t.Vector:$v, $a, imm:$k), (For<"VSET", t>.I $v, Place, $a)>;
  if is_narrow then {
    def : Pat<(i32 (zext (extractelement t.Vector:$v, imm:$k))), (For<"VGET", t>.I $v, Place)>;
  }
}
def : Pat<(x8.Vector imm:$c), (VMOVix8 [{ c }])>;
let Types = [x16.Vector, x32.Vector], When = [{ c > 255 && c == wrap(c, 8) * (ones(c) / 255) }] in
def : Pat<(value imm:$c), (VMOVix8 [{ wrap(c, 8) }])>;

//===----------------------------------------------------------------------===//
// Loads and stores
//===----------------------------------------------------------------------===//

// The bytes are the same whatever the lanes. Words reach four times as far, but must be aligned.
def byte_vector_offset : SImm<8> { let Valid = [{ signed(imm) > -128 }]; }
def word_vector_offset : SImm<10> { let Valid = [{ imm % 4 == 0 && signed(imm) > -512 }]; }

class VectorAccess<bit is_load, int unit>
    : Encoded<[{ 0xed IsUpward 00 is_load rn rt 1111 is_words 0 {abs(signed(imm)) / Unit}[6:0] }]>, Faults<[{ address % Unit != 0 }]> {
  int Unit = unit;
  bit is_words = !eq(unit, 4);
}
multiclass VectorAccesses<string letter, int unit, Immediate range> {
  defvar size = !mul(unit, 8);
  def VLDR#NAME : Load<ConstantOffset<range>, "vldr" # letter # ".u" # size, [{ load(address, 128) }], QPR>, VectorAccess<true, unit>;
  def VSTR#NAME : Store<ConstantOffset<range>, "vstr" # letter # "." # size, 128, QPR>, VectorAccess<false, unit>;
  defvar Address = BaseAndOffset<range>;
  let Types = MveVectors, When = !if(!eq(unit, 1), [{ true }], [{ alignment(result) >= unit }]) in {
    def : Pat<(load (Address $base, $offset)), (!cast<Instruction>("VLDR" # NAME) $base, $offset)>;
    def : Pat<(store $a, (Address $base, $offset)), (!cast<Instruction>("VSTR" # NAME) $a, $base, $offset)>;
  }
}
defm B : VectorAccesses<"b", 1, byte_vector_offset>;
defm W : VectorAccesses<"w", 4, word_vector_offset>;

def : Spill<QPR, (VSTRW $source, $slot, 0)>;
def : Reload<QPR, (VLDRW $slot, 0)>;
