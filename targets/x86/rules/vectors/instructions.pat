// The instructions that work on the lanes of an XMM register.

// How a register is divided. `short` are the vectors that fill only its low lanes.
class Lanes<string letter, ValueType scalar, ValueType full, list<ValueType> short, ValueType mask> {
  string Letter = letter;
  string Suffix = !toupper(letter);
  int Bits = scalar.Width;
  int Count = full.Lanes;
  ValueType Scalar = scalar;
  ValueType Full = full;
  list<ValueType> Short = short;
  list<ValueType> Types = !listconcat([full], short);
  ValueType Mask = mask;
}
def Bytes : Lanes<"b", i8, v16i8, [v8i8, v4i8], v16i1>;
def Words : Lanes<"w", i16, v8i16, [v4i16], v8i1>;
def Longs : Lanes<"d", i32, v4i32, [v2i32], v4i1>;
def Quads : Lanes<"q", i64, v2i64, [], v2i1>;
def Singles : Lanes<"ps", f32, v4f32, [v2f32], v4i1>;
def Doubles : Lanes<"pd", f64, v2f64, [], v2i1>;
defvar IntegerLanes = [Bytes, Words, Longs, Quads];
defvar FloatLanes = [Singles, Doubles];
defvar IntegerVectors = !listconcat(Bytes.Types, Words.Types, Longs.Types, Quads.Types);

// The instruction for those lanes.
class ForLanes<Flavour f, string stem, Lanes t> : Flavoured<f, stem # t.Suffix>;

class IntegerOpcode<string byte, string escape = "0f"> : XmmOpcode<"66", escape, byte>;
class FloatOpcode<Lanes t, string byte> : XmmOpcode<!if(!eq(t, Singles), "", "66"), "0f", byte>;
defvar Register128 = InRegister<VR128, "b">;

// `each` gives a lane from those of the operands, `a` and `b`.
class LaneByLane<Lanes t, code each> {
  int Bits = t.Bits;
  int Count = t.Count;
  Fn of_lanes = Fn<(ops $a, $b), each>;
}
class TwoWholes<Flavour f, string mnemonic, XmmOpcode opcode, code semantics, list<Predicate> feature = []>
    : XmmFromTwo<f, mnemonic, opcode, VR128, Register128, semantics, feature>;
class TwoVectors<Flavour f, Lanes t, string mnemonic, XmmOpcode opcode, code each, list<Predicate> feature = [],
    Source source = Register128>
    : XmmFromTwo<f, mnemonic, opcode, VR128, source,
                 [{ let other = y; vector(Count, Bits, |i| of_lanes(lane(a, Bits, i), lane(other, Bits, i))) }], feature>,
      LaneByLane<t, each>;
// The lanes of `from` may be fewer, or of another size.
class OneVector<Flavour f, Lanes t, Lanes from, string mnemonic, XmmOpcode opcode, code each, list<Predicate> feature = []>
    : XmmFromOne<f, mnemonic, opcode, VR128, Register128,
                 [{ vector(Count, Bits, |i| if i < FromCount { of_lanes(lane(y, FromBits, i % FromCount), 0) } else { 0 }) }], feature>,
      LaneByLane<t, each> {
  int FromBits = from.Bits;
  int FromCount = from.Count;
}

defvar Average = [{ a + b + 1 >> 1 }];
defvar SumOfProducts = [{ signed(a, 16) * signed(b, 16) + signed(a >> 16, 16) * signed(b >> 16, 16) }];
defvar SumOfByteProducts = [{ clamp_signed(wrap(a, 8) * signed(b, 8) + (a >> 8) * signed(b >> 8, 8), 16) }];
defvar RoundedProduct = [{ (signed(a) * signed(b) >> 14) + 1 >> 1 }];
defvar SumOfDifferences = [{ fold(8, 0, |sum, k| sum + abs(lane(a, 8, k) - lane(b, 8, k))) }];

// `$dst` from `$b` and a byte, and from `$a` too if it `merges`.
class WithByte<Flavour f, string mnemonic, XmmOpcode opcode, bit merges, code semantics, list<Predicate> feature = [],
               SubRegister to = VR128, SubRegister from = VR128>
    : Xmm<f, (outs to:$dst), !con(!if(merges, (ins VR128:$a), (ins)), (ins from:$b, uimm8:$imm)),
          mnemonic # " $$$imm, $b, " # !if(!and(merges, f.isVex), "$a, $dst", "$dst"), semantics,
          !cond(!not(f.isVex) : opcode.Legacy, merges : opcode.VexWithSource, true : opcode.Vex) # ", modrm(dst, b), imm", feature> {
  let Constraints = !if(!and(merges, !not(f.isVex)), "$dst = $a", "");
}

// Without VEX, a vector in memory must be aligned.
class MayBeUnaligned<Flavour f> : Faults<!if(f.isVex, "false", "addr % 16 != 0")>;

// The commonest operations can read their second operand from memory.
multiclass Common<Flavour f, Lanes t, string mnemonic, XmmOpcode opcode, code each> {
  def "" : TwoVectors<f, t, mnemonic, opcode, each>;
  def rm : TwoVectors<f, t, mnemonic, opcode, each, [], InMemory<128>>, MayBeUnaligned<f>, MemoryFormOf<!cast<Instruction>(NAME)>;
}

//===----------------------------------------------------------------------===//
// Shifts
//===----------------------------------------------------------------------===//

// `digit` completes the opcode. VEX names the destination where it usually has a source.
class ShiftByByte<Flavour f, string mnemonic, string byte, int digit, code semantics>
    : Xmm<f, (outs VR128:$dst), (ins VR128:$b, uimm8:$imm), mnemonic # !if(f.isVex, " $$$imm, $b, $dst", " $$$imm, $dst"), semantics,
          !if(f.isVex, "vex(0, 1, 1, 0, dst), " # byte, IntegerOpcode<byte>.Legacy) # ", modrm(" # digit # ", b), imm"> {
  let Constraints = !if(f.isVex, "", "$dst = $b");
}

// An amount beyond the width shifts everything out.
class Direction<string stem, int digit, int high, code each> {
  string Stem = stem;
  int Digit = digit;
  int High = high;  // of the opcode that takes its amount from a register
  code Each = each;
}
def Left : Direction<"sll", 6, 0xf0, [{ a << min(b, width(a)) }]>;
def Right : Direction<"srl", 2, 0xd0, [{ a >> min(b, width(a)) }]>;
def RightSigned : Direction<"sra", 4, 0xe0, [{ signed(a) >> min(b, width(a)) }]>;

class Hex<int number> {
  string Text = "0x" # !substr("0123456789abcdef", !srl(number, 4), 1) # !substr("0123456789abcdef", !and(number, 15), 1);
}

//===----------------------------------------------------------------------===//
// Lanes that move
//===----------------------------------------------------------------------===//

// Lanes from `a` and `b` in turn, from lane `first` on.
def interleaved : Fn<(ops $a, $b, $size, $first), [{
  vector(128 / size, size, |i| if i % 2 == 0 { lane(a, size, first + i / 2) } else { lane(b, size, first + i / 2) })
}]>;
// Lane `i` of the two operands together, each of `count` lanes.
def lane_of_both : Fn<(ops $a, $b, $count, $i), [{
  if i < count { lane(a, 128 / count, i % count) } else { lane(b, 128 / count, i % count) }
}]>;
// The lanes of both operands, each narrowed to `size` bits with saturation.
def packed_signed : Fn<(ops $a, $b, $size), [{
  vector(128 / size, size, |i| clamp_signed(signed(lane_of_both(a, b, 64 / size, i), 2 * size), size))
}]>;
def packed_unsigned : Fn<(ops $a, $b, $size), [{
  vector(128 / size, size, |i| clamp_unsigned(signed(lane_of_both(a, b, 64 / size, i), 2 * size), size))
}]>;
// The product, without carries, of the quads that bits 0 and 4 of `which` choose.
def carryless_product : Fn<(ops $a, $b, $which), [{
  let (x, y) = (lane(a, 64, which & 1), lane(b, 64, which >> 4 & 1));
  fold(64, 0, |sum, i| sum ^ if bit(y, i) { x << i } else { 0 })
}]>;
// An index with its top bit set gives zero.
def looked_up : Fn<(ops $table, $indices), [{
  vector(16, 8, |i| { let from = lane(indices, 8, i); if from < 128 { lane(table, 8, from % 16) } else { 0 } })
}]>;

//===----------------------------------------------------------------------===//
// With VEX and without
//===----------------------------------------------------------------------===//

foreach f = Flavours in {
  foreach entry = [["and", "0xdb", "a & b"], ["or", "0xeb", "a | b"], ["xor", "0xef", "a ^ b"]] in
  defm f.V#P#!toupper(entry[0]) : Common<f, Quads, "p" # entry[0], IntegerOpcode<entry[1]>, entry[2]>;
  def f.V#PANDN : TwoWholes<f, "pandn", IntegerOpcode<"0xdf">, [{ !a & y }]>;
  let isAlias = true in
  def f.V#ONES : Xmm<f, (outs VR128:$dst), (ins), !if(f.isVex, "pcmpeqd $dst, $dst, $dst", "pcmpeqd $dst, $dst"), [{ -1 }],
                     !if(f.isVex, "vex(0, 1, 1, 0, dst)", "0x66, rex(0), 0x0f") # ", 0x76, modrm(dst, dst)">;

  foreach i = 0...3 in {
    defvar t = IntegerLanes[i];
    defvar is_quad = !eq(t, Quads);
    defm f.V#PADD#t.Suffix : Common<f, t, "padd" # t.Letter, IntegerOpcode<["0xfc", "0xfd", "0xfe", "0xd4"][i]>, [{ a + b }]>;
    def f.V#PSUB#t.Suffix : TwoVectors<f, t, "psub" # t.Letter, IntegerOpcode<Hex<!add(0xf8, i)>.Text>, [{ a - b }]>;
    def f.V#PCMPEQ#t.Suffix
        : TwoVectors<f, t, "pcmpeq" # t.Letter, !if(is_quad, IntegerOpcode<"0x29", "0f38">, IntegerOpcode<Hex<!add(0x74, i)>.Text>),
            [{ -int(a == b) }], !if(is_quad, [HasSSE41], [])>;
    def f.V#PCMPGT#t.Suffix
        : TwoVectors<f, t, "pcmpgt" # t.Letter, !if(is_quad, IntegerOpcode<"0x37", "0f38">, IntegerOpcode<Hex<!add(0x64, i)>.Text>),
            [{ -int(signed(a) > signed(b)) }], !if(is_quad, [HasSSE42], [])>;

    defvar name = ["bw", "wd", "dq", "qdq"][i];
    defvar size = t.Bits;
    def f.V#PUNPCKL#t.Suffix : TwoWholes<f, "punpckl" # name, IntegerOpcode<["0x60", "0x61", "0x62", "0x6c"][i]>,
        [{ interleaved(a, y, size, 0) }]>;
    def f.V#PUNPCKH#t.Suffix : TwoWholes<f, "punpckh" # name, IntegerOpcode<["0x68", "0x69", "0x6a", "0x6d"][i]>,
        [{ interleaved(a, y, size, 64 / size) }]>;
  }

  foreach i = 0...2 in {
    defvar t = IntegerLanes[i];
    defvar wide = IntegerLanes[!add(i, 1)];
    def f.V#PABS#t.Suffix : OneVector<f, t, t, "pabs" # t.Letter, IntegerOpcode<Hex<!add(0x1c, i)>.Text, "0f38">, abs.Semantics, [HasSSSE3]>;

    // SSE2 has these only for unsigned bytes and signed words.
    foreach entry = [["mins", "0x38", "0xea", "0x39"], ["maxs", "0x3c", "0xee", "0x3d"], ["minu", "0xda", "0x3a", "0x3b"],
                     ["maxu", "0xde", "0x3e", "0x3f"]] in {
      defvar byte = entry[!add(i, 1)];
      defvar is_later = !eq(!substr(byte, 2, 1), "3");
      defvar op = !cast<Op>(!substr(entry[0], 3) # !substr(entry[0], 0, 3));
      def f.V#P#!toupper(entry[0])#t.Suffix : TwoVectors<f, t, "p" # entry[0] # t.Letter, IntegerOpcode<byte, !if(is_later, "0f38", "0f")>,
          op.Semantics, !if(is_later, [HasSSE41], [])>;
    }

    defvar step = [0, 3, 5][i];
    def f.V#PMOVSX#t.Suffix : OneVector<f, wide, t, "pmovsx" # t.Letter # wide.Letter, IntegerOpcode<Hex<!add(0x20, step)>.Text, "0f38">,
        [{ signed(a) }], [HasSSE41]>;
    def f.V#PMOVZX#t.Suffix : OneVector<f, wide, t, "pmovzx" # t.Letter # wide.Letter, IntegerOpcode<Hex<!add(0x30, step)>.Text, "0f38">,
        [{ a }], [HasSSE41]>;

    foreach d = !if(!eq(wide, Quads), [Left, Right], [Left, Right, RightSigned]) in {
      defvar mnemonic = "p" # d.Stem # wide.Letter;
      def f.V#!toupper(mnemonic) : ShiftByByte<f, mnemonic, Hex<!add(0x71, i)>.Text, d.Digit,
                                               [{ vector(Count, Bits, |k| of_lanes(lane(b, Bits, k), imm)) }]>, LaneByLane<wide, d.Each>;
      def f.V#P#!toupper(d.Stem)#X#wide.Suffix : TwoWholes<f, mnemonic, IntegerOpcode<Hex<!add(d.High, i, 1)>.Text>,
          [{ vector(Count, Bits, |k| of_lanes(lane(a, Bits, k), lane(y, 64, 0))) }]>,
                                                 LaneByLane<wide, d.Each>;
    }
  }

  foreach i = 0...1 in {
    defvar t = IntegerLanes[i];
    def f.V#PADDS#t.Suffix : TwoVectors<f, t, "padds" # t.Letter, IntegerOpcode<Hex<!add(0xec, i)>.Text>, sadd_sat.Semantics>;
    def f.V#PADDUS#t.Suffix : TwoVectors<f, t, "paddus" # t.Letter, IntegerOpcode<Hex<!add(0xdc, i)>.Text>, uadd_sat.Semantics>;
    def f.V#PSUBS#t.Suffix : TwoVectors<f, t, "psubs" # t.Letter, IntegerOpcode<Hex<!add(0xe8, i)>.Text>, ssub_sat.Semantics>;
    def f.V#PSUBUS#t.Suffix : TwoVectors<f, t, "psubus" # t.Letter, IntegerOpcode<Hex<!add(0xd8, i)>.Text>, usub_sat.Semantics>;
  }

  def f.V#PMULLW : TwoVectors<f, Words, "pmullw", IntegerOpcode<"0xd5">, mul.Semantics>;
  def f.V#PMULHW : TwoVectors<f, Words, "pmulhw", IntegerOpcode<"0xe5">, mulhs.Semantics>;
  def f.V#PMULHUW : TwoVectors<f, Words, "pmulhuw", IntegerOpcode<"0xe4">, mulhu.Semantics>;
  def f.V#PMULLD : TwoVectors<f, Longs, "pmulld", IntegerOpcode<"0x40", "0f38">, mul.Semantics, [HasSSE41]>;
  def f.V#PMULUDQ : TwoVectors<f, Quads, "pmuludq", IntegerOpcode<"0xf4">, [{ wrap(a, 32) * wrap(b, 32) }]>;

  def f.V#PAVGB : TwoVectors<f, Bytes, "pavgb", IntegerOpcode<"0xe0">, Average>;
  def f.V#PAVGW : TwoVectors<f, Words, "pavgw", IntegerOpcode<"0xe3">, Average>;
  def f.V#PMADDWD : TwoVectors<f, Longs, "pmaddwd", IntegerOpcode<"0xf5">, SumOfProducts>;
  def f.V#PMADDUBSW : TwoVectors<f, Words, "pmaddubsw", IntegerOpcode<"0x04", "0f38">, SumOfByteProducts, [HasSSSE3]>;
  def f.V#PMULHRSW : TwoVectors<f, Words, "pmulhrsw", IntegerOpcode<"0x0b", "0f38">, RoundedProduct, [HasSSSE3]>;
  // Only its intrinsic selects it, which a front end allows only with the feature `pclmul`.
  def f.V#PCLMULQDQ : WithByte<f, "pclmulqdq", IntegerOpcode<"0x44", "0f3a">, true, [{ carryless_product(a, b, imm) }]>;
  def f.V#PSADBW : TwoVectors<f, Quads, "psadbw", IntegerOpcode<"0xf6">, SumOfDifferences>;

  def f.V#PACKSSWB : TwoWholes<f, "packsswb", IntegerOpcode<"0x63">, [{ packed_signed(a, y, 8) }]>;
  def f.V#PACKUSWB : TwoWholes<f, "packuswb", IntegerOpcode<"0x67">, [{ packed_unsigned(a, y, 8) }]>;
  def f.V#PACKSSDW : TwoWholes<f, "packssdw", IntegerOpcode<"0x6b">, [{ packed_signed(a, y, 16) }]>;
  def f.V#PACKUSDW : TwoWholes<f, "packusdw", IntegerOpcode<"0x2b", "0f38">, [{ packed_unsigned(a, y, 16) }], [HasSSE41]>;

  def f.V#PSLLDQ : ShiftByByte<f, "pslldq", "0x73", 7, [{ vector(16, 8, |i| if i >= imm { lane(b, 8, i - imm & 15) } else { 0 }) }]>;
  def f.V#PSRLDQ : ShiftByByte<f, "psrldq", "0x73", 3, [{ vector(16, 8, |i| if i + imm < 16 { lane(b, 8, i + imm & 15) } else { 0 }) }]>;

  def f.V#PSHUFD : WithByte<f, "pshufd", IntegerOpcode<"0x70">, false, [{ vector(4, 32, |i| lane(b, 32, lane(imm, 2, i))) }]>;
  def f.V#PSHUFLW : WithByte<f, "pshuflw", XmmOpcode<"f2", "0f", "0x70">, false,
                             [{ vector(8, 16, |i| lane(b, 16, if i < 4 { lane(imm, 2, i % 4) } else { i })) }]>;
  def f.V#PSHUFHW : WithByte<f, "pshufhw", XmmOpcode<"f3", "0f", "0x70">, false,
                             [{ vector(8, 16, |i| lane(b, 16, if i < 4 { i } else { 4 + lane(imm, 2, i % 4) })) }]>;
  def f.V#SHUFPS : WithByte<f, "shufps", FloatOpcode<Singles, "0xc6">, true,
                            [{ vector(4, 32, |i| if i < 2 { lane(a, 32, lane(imm, 2, i)) } else { lane(b, 32, lane(imm, 2, i)) }) }]>;
  def f.V#SHUFPD : WithByte<f, "shufpd", FloatOpcode<Doubles, "0xc6">, true,
                            [{ vector(2, 64, |i| if i == 0 { lane(a, 64, lane(imm, 1, 0)) } else { lane(b, 64, lane(imm, 1, 1)) }) }]>;
  def f.V#PALIGNR : WithByte<f, "palignr", IntegerOpcode<"0x0f", "0f3a">, true,
                             [{ vector(16, 8, |i| if i + imm < 32 { lane_of_both(b, a, 16, i + imm) } else { 0 }) }], [HasSSSE3]>;
  def f.V#PSHUFB : TwoWholes<f, "pshufb", IntegerOpcode<"0x00", "0f38">, [{ looked_up(a, y) }], [HasSSSE3]>;

  def f.V#PEXTRW : WithByte<f, "pextrw", IntegerOpcode<"0xc5">, false, [{ lane(b, 16, imm % 8) }], to = GR32>;
  foreach i = 0...3 in {
    defvar t = IntegerLanes[i];
    defvar size = t.Bits;
    defvar opcode = [IntegerOpcode<"0x20", "0f3a">, IntegerOpcode<"0xc4">, IntegerOpcode<"0x22", "0f3a">, XmmOpcode<"66", "0f3a", "0x22", true>];
    def f.V#PINSR#t.Suffix : WithByte<f, "pinsr" # t.Letter, opcode[i], true,
                                      [{ vector(128 / size, size, |k| if k == imm % (128 / size) { b } else { lane(a, size, k) }) }],
                                      !if(!eq(t, Words), [], [HasSSE41]), from = !if(!eq(t, Quads), GR64, GR32)>;
  }

  // The top bit of each lane.
  def f.V#PMOVMSKB : XmmFromOne<f, "pmovmskb", IntegerOpcode<"0xd7">, GR32, Register128, [{ vector(16, 1, |i| lane(y, 8, i) >> 7) }]>;

  foreach t = FloatLanes in {
    defm f.V#ADD#t.Suffix : Common<f, t, "add" # t.Letter, FloatOpcode<t, "0x58">, fadd.Semantics>;
    defm f.V#MUL#t.Suffix : Common<f, t, "mul" # t.Letter, FloatOpcode<t, "0x59">, fmul.Semantics>;
    def f.V#SUB#t.Suffix : TwoVectors<f, t, "sub" # t.Letter, FloatOpcode<t, "0x5c">, fsub.Semantics>;
    def f.V#DIV#t.Suffix : TwoVectors<f, t, "div" # t.Letter, FloatOpcode<t, "0x5e">, fdiv.Semantics>;
    def f.V#MIN#t.Suffix : TwoVectors<f, t, "min" # t.Letter, FloatOpcode<t, "0x5d">, [{ if is_less(a, b) { a } else { b } }]>;
    def f.V#MAX#t.Suffix : TwoVectors<f, t, "max" # t.Letter, FloatOpcode<t, "0x5f">, [{ if is_less(b, a) { a } else { b } }]>;
    def f.V#SQRT#t.Suffix : OneVector<f, t, t, "sqrt" # t.Letter, FloatOpcode<t, "0x51">, sqrt.Semantics>;

    // Its condition is one of equal, less, less or equal, and unordered; or else the opposite of one.
    defvar opcode = FloatOpcode<t, "0xc2">;
    def f.V#CMP#t.Suffix
        : Xmm<f, (outs VR128:$dst), (ins VR128:$a, VR128:$b, UImm<3>:$cc), "cmp" # t.Letter # !if(f.isVex, " $$$cc, $b, $a, $dst", " $$$cc, $b, $dst"), [{
            vector(Count, Bits, |i| -int(bit(of_lanes(lane(a, Bits, i), lane(b, Bits, i)), cc % 4) != bit(cc, 2)))
          }], !if(f.isVex, opcode.VexWithSource, opcode.Legacy) # ", modrm(dst, b), 00000 cc">,
          LaneByLane<t, [{ int(is_equal(a, b)) * 0b0101 | int(is_less(a, b)) * 0b0110 | int(!is_ordered(a, b)) * 0b1000 }]> {
      let Constraints = !if(f.isVex, "", "$dst = $a");
    }
  }

  def f.V#CVTDQ2PS : OneVector<f, Singles, Longs, "cvtdq2ps", XmmOpcode<"", "0f", "0x5b">, [{ float_from_int(signed(a), 32) }]>;
  def f.V#CVTDQ2PD : OneVector<f, Doubles, Longs, "cvtdq2pd", XmmOpcode<"f3", "0f", "0xe6">, [{ float_from_int(signed(a), 64) }]>;
  def f.V#CVTTPS2DQ : OneVector<f, Longs, Singles, "cvttps2dq", XmmOpcode<"f3", "0f", "0x5b">, [{ truncated(a, 32) }]>;
  def f.V#CVTTPD2DQ : OneVector<f, Longs, Doubles, "cvttpd2dq", XmmOpcode<"66", "0f", "0xe6">, [{ truncated(a, 32) }]>;
  def f.V#CVTPS2PD : OneVector<f, Doubles, Singles, "cvtps2pd", XmmOpcode<"", "0f", "0x5a">, [{ float_convert(a, 64) }]>;
  def f.V#CVTPD2PS : OneVector<f, Singles, Doubles, "cvtpd2ps", XmmOpcode<"66", "0f", "0x5a">, [{ float_convert(a, 32) }]>;
}

//===----------------------------------------------------------------------===//
// Only with VEX
//===----------------------------------------------------------------------===//

foreach name = ["PAND", "POR", "PXOR", "PADDB", "PADDW", "PADDD", "PADDQ", "PADDSB", "PADDSW", "PADDUSB", "PADDUSW", "PAVGB", "PAVGW",
                "PMULLW", "PMULHW", "PMULHUW", "PMULUDQ", "PMADDWD", "PSADBW", "PCMPEQB", "PCMPEQW", "PCMPEQD", "PMINUB", "PMAXUB",
                "PMINSW", "PMAXSW", "ADDPS", "ADDPD", "MULPS", "MULPD"] in
def : Exchanged<!cast<XmmFromTwo>("V" # name)>;
foreach t = FloatLanes in
foreach symmetric = ["0", "3", "4", "7"] in
def : ShortForm<ForLanes<Avx, "CMP", t>.I, FloatOpcode<t, "0xc2">.VexExchanged # ", modrm(dst, a), 00000 cc where b[3] == 0b1 && a[3] == 0b0 && cc == " # symmetric>;

def VPBLENDVB : Xmm<Avx, (outs VR128:$dst), (ins VR128:$a, VR128:$b, VR128:$mask), "pblendvb $mask, $b, $a, $dst",
                    [{ vector(16, 8, |i| if lane(mask, 8, i) < 128 { lane(a, 8, i) } else { lane(b, 8, i) }) }],
                    IntegerOpcode<"0x4c", "0f3a">.VexWithSource # ", modrm(dst, b), mask 0000">;

foreach t = [Longs, Quads] in {
  defvar wide = !eq(t, Quads);
  def VPSLLV#t.Suffix : TwoVectors<Avx, t, "psllv" # t.Letter, XmmOpcode<"66", "0f38", "0x47", wide>, Left.Each, [HasAVX2]>;
  def VPSRLV#t.Suffix : TwoVectors<Avx, t, "psrlv" # t.Letter, XmmOpcode<"66", "0f38", "0x45", wide>, Right.Each, [HasAVX2]>;
}
def VPSRAVD : TwoVectors<Avx, Longs, "psravd", IntegerOpcode<"0x46", "0f38">, RightSigned.Each, [HasAVX2]>;

def VPBROADCASTB : XmmFromOne<Avx, "pbroadcastb", IntegerOpcode<"0x78", "0f38">, VR128, Register128, [{ vector(16, 8, |i| y) }], [HasAVX2]>;
def VPBROADCASTW : XmmFromOne<Avx, "pbroadcastw", IntegerOpcode<"0x79", "0f38">, VR128, Register128, [{ vector(8, 16, |i| y) }], [HasAVX2]>;

foreach t = FloatLanes in
def VFMADD231#t.Suffix
    : Xmm<Avx, (outs VR128:$dst), (ins VR128:$c, VR128:$a, VR128:$b), "fmadd231" # t.Letter # " $b, $a, $dst",
          [{ vector(128 / Bits, Bits, |i| float_fma(lane(a, Bits, i), lane(b, Bits, i), lane(c, Bits, i))) }],
          XmmOpcode<"66", "0f38", "0xb8", !eq(t, Doubles)>.VexWithSource # ", modrm(dst, b)", [HasFMA]> {
  int Bits = t.Bits;
  let Constraints = "$dst = $c";
}
