// Registers, what a source may be, and the shapes of instructions.

def v2i16 : VectorType<2, i16>;
def v2i32 : VectorType<2, i32>;
def v4i32 : VectorType<4, i32>;

// `count` registers from number `first`, as the assembler writes them.
class Tuple<string file, int first, int count> {
  string Text = file # "[" # first # ":" # !add(first, count, -1) # "]";
}
class Numbered<string prefix, list<int> numbers> {
  list<Register> Registers = !foreach(i, numbers, !cast<Register>(prefix # i));
}

// A scalar tuple is aligned to its size, and a vector tuple starts anywhere. Tonga has no more than 96
// scalar registers, which include vcc and the flat scratch base.
defvar ScalarCount = 88;
foreach i = !range(ScalarCount) in def S#i : Register<"s" # i>;
foreach i = !range(0, ScalarCount, 2) in def SD#i : Register<Tuple<"s", i, 2>.Text, Numbered<"S", [i, !add(i, 1)]>.Registers>;
foreach i = !range(0, ScalarCount, 4) in def SQ#i : Register<Tuple<"s", i, 4>.Text, Numbered<"SD", [i, !add(i, 2)]>.Registers>;
foreach i = 0...255 in def V#i : LaneRegister<"v" # i>;
foreach i = 0...254 in def VD#i : LaneRegister<Tuple<"v", i, 2>.Text, Numbered<"V", [i, !add(i, 1)]>.Registers>;
foreach i = 0...252 in def VQ#i : LaneRegister<Tuple<"v", i, 4>.Text, Numbered<"VD", [i, !add(i, 2)]>.Registers>;

defvar WholeWords = [i32, f32, v2i16];
defvar In32 = !listconcat(WholeWords, [i8, i16]);
defvar In64 = [i64, f64, v2i32];
def SGPR32 : RegisterClass<In32, Numbered<"S", !range(ScalarCount)>.Registers>;
def VGPR32 : RegisterClass<In32, Numbered<"V", !range(256)>.Registers>;
let Halves = SGPR32 in def SGPR64 : RegisterClass<In64, Numbered<"SD", !range(0, ScalarCount, 2)>.Registers>;
let Halves = VGPR32 in def VGPR64 : RegisterClass<In64, Numbered<"VD", !range(255)>.Registers>;
let Halves = SGPR64 in def SGPR128 : RegisterClass<[v4i32], Numbered<"SQ", !range(0, ScalarCount, 4)>.Registers>;
let Halves = VGPR64 in def VGPR128 : RegisterClass<[v4i32], Numbered<"VQ", !range(253)>.Registers>;

// Every i1 is a mask, uniform or not. The bits of lanes that exec leaves out are unknown.
def Mask : LaneMaskClass<SGPR64.Members>;
def SCC : FlagsClass<1>;
def VCC : LaneFlags<1>;

def is_small : Fn<(ops $v), [{ signed(v) >= -16 && signed(v) <= 64 }]>;
let Valid = [{ is_small(imm) }] in {
  def small32 : SImm<32>;
  def small64 : SImm<64>;
}
// The bits of 0.5, 1, 2 and 4, with either sign.
let isHex = true, Valid = [{ bits(imm, 22, 0) == 0 && bits(imm, 30, 23) >= 126 && bits(imm, 30, 23) <= 129 }] in
def round_float : UImm<32>;
let isHex = true in def literal32 : UImm<32>;
def literal16 : SImm<16>;

let Inline = [small32, round_float], Literal = [literal32] in def SSrc32 : Source<[SGPR32]>;
let Inline = [small64] in def SSrc64 : Source<[SGPR64]>;

// A vector instruction gets one value from the scalar side, over the constant bus. Only the first source of the
// short encoding may be a literal; the assembler takes the long one whenever the sources need it.
let BusLimit = 1 in {
  let Inline = [small32, round_float] in {
    def VSrc32 : Source<[SGPR32, VGPR32]>;
    let Literal = [literal32] in def VFirst32 : Source<[SGPR32, VGPR32]>;
  }
  let Inline = [small32] in {
    def VSrc16 : Source<[SGPR32, VGPR32]>;
    let Literal = [literal16] in def VFirst16 : Source<[SGPR32, VGPR32]>;
  }
  def VSrcPacked : Source<[SGPR32, VGPR32]>;
  let Inline = [small64] in def VSrc64 : Source<[SGPR64, VGPR64]>;
  def VSrcMask : LaneMaskClass<SGPR64.Members>;
}
// Where vcc has the bus.
let Inline = [small32, round_float] in def VOffBus32 : Source<[VGPR32]>;

// An instruction that is written as its mnemonic and then its operands. Any may turn out to have eight bytes.
class Plain<string mnemonic, RegisterClass result, dag inputs, code semantics> : Instruction<
    (outs result:$d), inputs,
    !foldl(mnemonic # " $d", !range(!size(inputs)), text, i, text # ", $" # !getdagname(inputs, i)), semantics> {
  let Size = 8;
}

class SOP1<string mnemonic, code semantics> : Plain<mnemonic, SGPR32, (ins SSrc32:$a), semantics>;
let Clobbers = [SCC] in
class SOP2<string mnemonic, code semantics> : Plain<mnemonic, SGPR32, (ins SSrc32:$a, SSrc32:$b), semantics>;
class VOP1<string mnemonic, code semantics, RegisterClass to = VGPR32, RegisterClass from = VFirst32>
    : Plain<mnemonic, to, (ins from:$a), semantics>;
class VOP2<string mnemonic, code semantics> : Plain<mnemonic, VGPR32, (ins VFirst32:$a, VSrc32:$b), semantics>;
class VOP3<string mnemonic, code semantics, dag inputs = (ins VSrc32:$a, VSrc32:$b, VSrc32:$c)>
    : Plain<mnemonic, VGPR32, inputs, semantics>;

multiclass BothUnits<dag from, dag scalar, dag vector> {
  def : Pat<from, scalar>;
  def : Pat<from, vector>;
}

// The types whose upper bits an instruction may leave as it likes.
defvar Loose = [i32, i8, i16];
