// Counts, single bits and the order of bytes.

multiclass Count<Op op, OperandSize s, string mnemonic, string opcode, code semantics> {
  let Clobbers = AllFlags in defm "" : FromEither<s, s, mnemonic # s.Suffix, semantics, "0xf3, Prefixes, 0x0f, " # opcode>;
  def : Pat<(op s.Type:$a), (!cast<Instruction>(NAME # "rr") $a)>;
}

foreach s = WideSizes in {
  let Predicates = [HasPOPCNT] in defm POPCNT#s.Bits : Count<ctpop, s, "popcnt", "0xb8", [{ popcount(y) }]>;
  let Predicates = [HasBMI] in defm TZCNT#s.Bits : Count<cttz, s, "tzcnt", "0xbc", [{ trailing_zeros(y) }]>;
  let Predicates = [HasLZCNT] in defm LZCNT#s.Bits : Count<ctlz, s, "lzcnt", "0xbd", [{ leading_zeros(y) }]>;

  // They give the number of the lowest or the highest set bit. If there is none, the destination stays as it was.
  let Constraints = "$dst = $a", Clobbers = AllFlags, Cost = 2 in {
    def BSF#s.Bits#rr : FromSource<s, InRegister<s.Part, "b">, "bsf" # s.Suffix, [{ if y == 0 { a } else { trailing_zeros(y) } }],
                                   [{ Prefixes, 0x0f, 0xbc }], (ins s.Part:$a)>;
    def BSR#s.Bits#rr : FromSource<s, InRegister<s.Part, "b">, "bsr" # s.Suffix,
                                   [{ if y == 0 { a } else { n - 1 - leading_zeros(y) } }], [{ Prefixes, 0x0f, 0xbd }], (ins s.Part:$a)>;
  }
  defvar Lowest = Named<"BSF", s, "rr">.I;
  defvar Highest = Named<"BSR", s, "rr">.I;
  def : Pat<(cttz s.Type:$a), (Lowest (i64 [{ width(a) }]), $a)>;
  def : Pat<(ctlz s.Type:$a), (XOR32ri (Highest (i64 [{ 2 * width(a) - 1 }]), $a), [{ width(a) - 1 }])>;

  def BSWAP#s.Bits#r : Unary<s, "bswap", [{ swap_bytes(a) }], [{ 0x0f, plus(0xc8, dst) }]>;
  def : Pat<(bswap s.Type:$a), (Named<"BSWAP", s, "r">.I $a)>;

  let Clobbers = [EFLAGS] in
  def BT#s.Bits#rr : Integer<s, (outs CF:$carry), (ins s.Part:$a, s.Part:$b), "bt" # s.Suffix # " $b, $a",
                             [{ a >> masked(b, a) & 1 }], [{ Prefixes, 0x0f, 0xa3, modrm(b, a) }]>;
}
let Clobbers = [EFLAGS] in
def BT64ri : Integer<Quad, (outs CF:$carry), (ins GR64:$a, uimm8:$imm), "btq $$$imm, $a", [{ a >> masked(imm, a) & 1 }],
                     [{ Prefixes, 0x0f, 0xba, modrm(4, a), imm }]>;
def : Pat<(bswap i16:$a), (ROL16ri $a, 8)>;

let Predicates = [HasMOVBE] in
foreach s = WideSizes in {
  def MOVBE#s.Bits#rm : FromSource<s, InMemory<s.Bits>, "movbe" # s.Suffix, [{ swap_bytes(y) }], [{ Prefixes, 0x0f, 0x38, 0xf0 }]>;
  def MOVBE#s.Bits#mr : Integer<s, (outs), (ins Mem:$addr, s.Part:$b), "movbe" # s.Suffix # " $b, $addr",
                                [{ store(addr, n, swap_bytes(b)) }], [{ Prefixes, 0x0f, 0x38, 0xf1, modrm(b, addr) @R_PC32 @R_32S }]>;
  def : Pat<(bswap (s.Type (load $p))), (Named<"MOVBE", s, "rm">.I $p)>;
  def : Pat<(store (one_use (bswap s.Type:$b)), $p), (Named<"MOVBE", s, "mr">.I $p, $b)>;
}

// BMI's operations on the lowest set bit.
multiclass LowestBit<dag from, OperandSize s, string mnemonic, int digit, code semantics> {
  let Clobbers = AllFlags in
  def rr : Integer<s, (outs s.Part:$dst), (ins s.Part:$a), mnemonic # s.Suffix # " $a, $dst", semantics,
                   "vex(0, 0, 2, is_quad, dst), 0xf3, modrm(" # digit # ", a)">;
  def : Pat<(s.Type from), (!cast<Instruction>(NAME # "rr") $a)>;
}
let Predicates = [HasBMI] in
foreach s = WideSizes in {
  defm BLSR#s.Bits : LowestBit<(and $a, (add $a, -1)), s, "blsr", 1, [{ a & a - 1 }]>;
  defm BLSMSK#s.Bits : LowestBit<(xor $a, (add $a, -1)), s, "blsmsk", 2, [{ a ^ a - 1 }]>;
  defm BLSI#s.Bits : LowestBit<(and $a, (sub 0, $a)), s, "blsi", 3, [{ a & -a }]>;

  let Clobbers = AllFlags in
  def ANDN#s.Bits#rr : Integer<s, (outs s.Part:$dst), (ins s.Part:$a, s.Part:$b), "andn" # s.Suffix # " $b, $a, $dst", [{ !a & b }],
                               [{ vex(0, 0, 2, is_quad, a), 0xf2, modrm(dst, b) }]>;
  def : Pat<(and (not $a), $b), (Named<"ANDN", s, "rr">.I $a, $b)> { let Types = s.Held; }
}
