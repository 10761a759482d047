// The XMM registers, the shapes of SSE and AVX instructions, and moves of whole registers.

foreach i = 0...15 in def XMM#i : Register<"%xmm" # i>, RegisterNumber<i>;
defvar XmmRegisters = !foreach(i, !range(16), !cast<Register>("XMM" # i));
defvar XmmNames = !foreach(r, XmmRegisters, r.AsmName);

foreach lane = [i8, i16, i32, i64, f32, f64] in def v#!div(128, lane.Width)#lane : VectorType<!div(128, lane.Width), lane>;
foreach lane = [i8, i16, i32, f32] in def v#!div(64, lane.Width)#lane : VectorType<!div(64, lane.Width), lane>;
def v4i8 : VectorType<4, i8>;
foreach count = [2, 4, 8, 16] in def v#count#"i1" : VectorType<count, i1>;
defvar FullVectors = [v16i8, v8i16, v4i32, v2i64, v4f32, v2f64];
defvar HalfVectors = [v8i8, v4i16, v2i32, v2f32];
defvar MaskVectors = [v16i1, v8i1, v4i1, v2i1];

def XMM : RegisterClass<!listconcat([f128, f32, f64], FullVectors, HalfVectors, [v4i8], MaskVectors), XmmRegisters>;
def VR128 : SubRegister<XMM, 128, XmmNames>;
def FR64 : SubRegister<XMM, 64, XmmNames>;
def FR32 : SubRegister<XMM, 32, XmmNames>;

// Each instruction comes twice. AVX's has a VEX prefix, and a destination apart from its sources.
class Flavour<bit vex> {
  bit isVex = vex;
  string V = !if(vex, "V", "");  // starts the names of records
  string Letter = !if(vex, "v", "");
  list<Predicate> Needs = !if(vex, [HasAVX], [LacksAVX]);
}
def Sse : Flavour<false>;
def Avx : Flavour<true>;
defvar Flavours = [Sse, Avx];

// An opcode as the manual gives it: a mandatory prefix, an escape and a byte, such as "66", "0f38" and "0x00".
class XmmOpcode<string prefix, string escape, string byte, bit wide = false> {
  defvar w = !if(wide, "1", "0");
  defvar pp = !cond(!empty(prefix) : 0, !eq(prefix, "66") : 1, !eq(prefix, "f3") : 2, true : 3);
  defvar map = !cond(!eq(escape, "0f") : 1, !eq(escape, "0f38") : 2, true : 3);
  code Legacy = !if(!empty(prefix), "", "0x" # prefix # ", ") # "rex(" # w # "), 0x0f, " #
                !if(!eq(map, 1), "", "0x" # !substr(escape, 2) # ", ") # byte;
  code Vex = "vex(0, " # pp # ", " # map # ", " # w # "), " # byte;
  // With `$a` as the further source.
  code VexWithSource = "vex(0, " # pp # ", " # map # ", " # w # ", a), " # byte;
  code VexExchanged = "vex(0, " # pp # ", " # map # ", " # w # ", b), " # byte;
}

// `Feature` is what it needs beyond SSE2.
class Xmm<Flavour f, dag outputs, dag inputs, string asm, code semantics, code encoding, list<Predicate> feature = []>
    : Instruction<outputs, inputs, f.Letter # asm, semantics>, Encoded<encoding> {
  let Predicates = !listconcat(f.Needs, feature);
}

// `$dst` from `y`, which is `source`.
class XmmFromOne<Flavour f, string mnemonic, XmmOpcode opcode, SubRegister to, Source source, code semantics,
                 list<Predicate> feature = []>
    : Xmm<f, (outs to:$dst), source.Operand, mnemonic # " " # source.Text # ", $dst", semantics,
          !if(f.isVex, opcode.Vex, opcode.Legacy) # ", " # source.ModRM, feature> {
  code y = source.Value;
  code reg = "dst";
}
// `$dst` from `$a` and `y`.
class XmmFromTwo<Flavour f, string mnemonic, XmmOpcode opcode, SubRegister to, Source source, code semantics,
                 list<Predicate> feature = []>
    : Xmm<f, (outs to:$dst), !con((ins to:$a), source.Operand), mnemonic # " " # source.Text # !if(f.isVex, ", $a, $dst", ", $dst"),
          semantics, !if(f.isVex, opcode.VexWithSource, opcode.Legacy) # ", " # source.ModRM, feature> {
  code y = source.Value;
  code reg = "dst";
  XmmOpcode Opcode = opcode;
  let Constraints = !if(f.isVex, "", "$dst = $a");
}
// It writes `$b` to memory.
class XmmStore<Flavour f, string mnemonic, XmmOpcode opcode, SubRegister from>
    : Xmm<f, (outs), (ins Mem:$addr, from:$b), mnemonic # " $b, $addr", [{ store(addr, width(b), b) }],
          !if(f.isVex, opcode.Vex, opcode.Legacy) # ", modrm(b, addr) @R_PC32 @R_32S">;
// It moves the low bits of `$b` to a general register.
class XmmToGeneral<Flavour f, string mnemonic, OperandSize s, SubRegister from>
    : Xmm<f, (outs s.Part:$dst), (ins from:$b), mnemonic # " $b, $dst", [{ b }],
          !if(f.isVex, XmmOpcode<"66", "0f", "0x7e", !eq(s, Quad)>.Vex, XmmOpcode<"66", "0f", "0x7e", !eq(s, Quad)>.Legacy) #
          ", modrm(b, dst)">;

// The instruction of that flavour.
class Flavoured<Flavour f, string name> {
  Instruction I = !cast<Instruction>(f.V # name);
}

foreach f = Flavours in {
  def f.V#MOVAPSrr : XmmFromOne<f, "movaps", XmmOpcode<"", "0f", "0x28">, VR128, InRegister<VR128, "b">, [{ y }]>;
  def f.V#MOVUPSrm : XmmFromOne<f, "movups", XmmOpcode<"", "0f", "0x10">, VR128, InMemory<128>, [{ y }]>;
  def f.V#MOVUPSmr : XmmStore<f, "movups", XmmOpcode<"", "0f", "0x11">, VR128>;
  def : Copy<XMM, XMM, (Flavoured<f, "MOVAPSrr">.I $source)>;
  def : Spill<XMM, (Flavoured<f, "MOVUPSmr">.I $slot, $source)>;
  def : Reload<XMM, (Flavoured<f, "MOVUPSrm">.I $slot)>;

  def f.V#ANDPSrr : XmmFromTwo<f, "andps", XmmOpcode<"", "0f", "0x54">, VR128, InRegister<VR128, "b">, [{ a & y }]>;
  def f.V#ORPSrr : XmmFromTwo<f, "orps", XmmOpcode<"", "0f", "0x56">, VR128, InRegister<VR128, "b">, [{ a | y }]>;
  def f.V#XORPSrr : XmmFromTwo<f, "xorps", XmmOpcode<"", "0f", "0x57">, VR128, InRegister<VR128, "b">, [{ a ^ y }]>;
  let isAlias = true in
  def f.V#ZERO : Xmm<f, (outs VR128:$dst), (ins), !if(f.isVex, "xorps $dst, $dst, $dst", "xorps $dst, $dst"), [{ 0 }],
                     !if(f.isVex, "vex(0, 0, 1, 0, dst)", "rex(0), 0x0f") # ", 0x57, modrm(dst, dst)">;

  def f.V#MOVLHPSrr : XmmFromTwo<f, "movlhps", XmmOpcode<"", "0f", "0x16">, VR128, InRegister<VR128, "b">,
                                 [{ wrap(y, 64) << 64 | wrap(a, 64) }]>;
  def f.V#MOVHLPSrr : XmmFromTwo<f, "movhlps", XmmOpcode<"", "0f", "0x12">, VR128, InRegister<VR128, "b">,
                                 [{ a >> 64 << 64 | y >> 64 }]>;

  def f.V#MOVDxr : XmmFromOne<f, "movd", XmmOpcode<"66", "0f", "0x6e">, VR128, InRegister<GR32, "b">, [{ y }]>;
  def f.V#MOVQxr : XmmFromOne<f, "movq", XmmOpcode<"66", "0f", "0x6e", true>, VR128, InRegister<GR64, "b">, [{ y }]>;
  def f.V#MOVDrx : XmmToGeneral<f, "movd", Long, FR32>;
  def f.V#MOVQrx : XmmToGeneral<f, "movq", Quad, FR64>;
}
// With its operands exchanged, it can do with the shorter prefix.
def : ShortForm<VMOVAPSrr, [{ vex(0, 0, 1, 0), 0x29, modrm(b, dst) where b[3] == 0b1 && dst[3] == 0b0 }]>;
class Exchanged<XmmFromTwo of> : ShortForm<of, of.Opcode.VexExchanged # ", modrm(dst, a) where b[3] == 0b1 && a[3] == 0b0">;
foreach logic = [VANDPSrr, VORPSrr, VXORPSrr] in def : Exchanged<logic>;

def : Pat<(freeze XMM:$a), (value $a)>;
