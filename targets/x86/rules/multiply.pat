// Products and quotients.

defvar SignedProduct = [{ (signed(x) * signed(y), int(!fits_signed(signed(x) * signed(y), n))) }];

// It multiplies `source` by an immediate.
class MultiplyBy<OperandSize s, Source source>
    : Integer<s, (outs s.Part:$dst, CF:$overflows), !con(source.Operand, (ins simm32:$imm)),
              "imul" # s.Suffix # " $$$imm, " # source.Text # ", $dst", SignedProduct,
              [{ Prefixes, 0x6b, ModRM, imm[7:0]; Prefixes, 0x69, ModRM, imm }]> {
  code x = source.Value;
  code y = [{ imm }];
  code reg = "dst";
  code ModRM = source.ModRM;
}

// It has `$b` as its one operand in the text, and leaves its results in rax and rdx.
class Widening<OperandSize s, string mnemonic, bits<3> opcode_digit, dag inputs, code semantics, dag more = (outs)>
    : Integer<s, !con((outs FixedRegister<s.Part, RAX>:$low, FixedRegister<s.Part, RDX>:$high), more),
              !con((ins FixedRegister<s.Part, RAX>:$a), inputs, (ins s.Part:$b)), mnemonic # s.Suffix # " $b", semantics,
              [{ Prefixes, 0xf7, modrm(digit, b) }]> {
  bits<3> digit = opcode_digit;
}

foreach s = WideSizes in
let Clobbers = [EFLAGS], Cost = 3 in {
  let Constraints = "$dst = $a" in
  defm IMUL#s.Bits : FromEither<s, s, "imul" # s.Suffix, [{ (signed(a) * signed(y), int(!fits_signed(signed(a) * signed(y), n))) }],
                                [{ Prefixes, 0x0f, 0xaf }], (ins s.Part:$a), (outs CF:$overflows)>;
  def IMUL#s.Bits#ri : MultiplyBy<s, InRegister<s.Part, "a">>;
  def IMUL#s.Bits#mi : MultiplyBy<s, InMemory<s.Bits>>, MemoryFormOf<Named<"IMUL", s, "ri">.I>;
  def MUL#s.Bits#r : Widening<s, "mul", 4, (ins), [{ (a * b, a * b >> n, int(!fits_unsigned(a * b, n))) }], (outs CF:$overflows)>;
}
let Clobbers = AllFlags, Cost = 3 in
def IMUL64r : Widening<Quad, "imul", 5, (ins), [{ (signed(a) * signed(b), signed(a) * signed(b) >> n) }]>;

foreach s = WideSizes in {
  let Types = !listremove(s.Held, [i1]) in {
    def : Pat<(mul $a, $b), (Named<"IMUL", s, "rr">.I $a, $b)>;
    def : Pat<(mul $a, simm32:$c), (Named<"IMUL", s, "ri">.I $a, $c)> { let AddedComplexity = 3; }
  }
  def : Retie<(Named<"IMUL", s, "rr">.I $a, $b), (Named<"IMUL", s, "rr">.I $b, $a)>;
  def : Pat<(mul s.Type:$a, (load $p)), (Named<"IMUL", s, "rm">.I $a, $p)>;
  def : Pat<(mul (s.Type (load $p)), simm32:$c), (Named<"IMUL", s, "mi">.I $p, $c)>;
}

def : Pat<(mulhu i64:$a, $b), (output 1, (MUL64r $a, $b))>;
def : Pat<(mulhs i64:$a, $b), (output 1, (IMUL64r $a, $b))>;

def BothOutputs : OutPatFrag<(ops $product), (pair $product, (output 1, $product))>;
def : Pat<(i128 (mul SplitA, SplitB)),
          (pair (MUL64r:$product $a0, $b0), (ADD64rr (ADD64rr (output 1, $product), (IMUL64rr $a0, $b1)), (IMUL64rr $a1, $b0)))>;
def : Pat<(mul (pair i64:$a, 0), (pair $b, 0)), (BothOutputs (MUL64r $a, $b))>;
let When = [{ c < 1 << 64 }] in def : Pat<(mul (pair i64:$a, 0), imm:$c), (BothOutputs (MUL64r $a, [{ c }]))>;
def : Pat<(mul (pair i64:$a, (ashr $a, 63)), (pair $b, (ashr $b, 63))), (BothOutputs (IMUL64r $a, $b))>;

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

// The dividend is `upper` above `a`. The usual one, whose upper half adds nothing, is stated apart for the solver's sake.
defvar UnsignedDivision = [{
  if upper == 0 { (a / b, a % b) } else { ((upper << n | a) / b, (upper << n | a) % b) }
}];
defvar IsNarrow = [{ signed(upper) == signed(a) >> n - 1 }];
defvar Dividend = [{ signed(upper) << n | a }];
defvar SignedDivision = [{
  if IsNarrow { (signed(a) / signed(b), signed(a) % signed(b)) } else { (Dividend / signed(b), Dividend % signed(b)) }
}];
defvar SignedDivisionFails = [{
  b == 0 || if IsNarrow { a == sign_mask(a) && signed(b) == -1 } else { !fits_signed(Dividend / signed(b), n) }
}];

foreach s = WideSizes in {
  let Clobbers = AllFlags, Cost = 20 in {
    def DIV#s.Bits#r : Widening<s, "div", 6, (ins FixedRegister<s.Part, RDX>:$upper), UnsignedDivision>, Faults<[{ upper >= b }]>;
    def IDIV#s.Bits#r : Widening<s, "idiv", 7, (ins FixedRegister<s.Part, RDX>:$upper), SignedDivision>, Faults<SignedDivisionFails>;
  }
  // That it leaves rax alone is stated as an output, so that the dividend need not be moved there twice.
  def SIGN#s.Bits#r : Integer<s, (outs FixedRegister<GR64, RAX>:$kept, FixedRegister<s.Part, RDX>:$dst), (ins FixedRegister<GR64, RAX>:$a),
                              !if(!eq(s, Long), "cltd", "cqto"), [{ (a, signed(a, n) >> n - 1) }], [{ Prefixes, 0x99 }]>;

  defvar Unsigned = (Named<"DIV", s, "r">.I $a, 0, $b);
  defvar Signed = (Named<"IDIV", s, "r">.I (Named<"SIGN", s, "r">.I:$extended $a), (output 1, $extended), $b);
  def : Pat<(udiv s.Type:$a, $b), Unsigned>;
  def : Pat<(urem s.Type:$a, $b), (output 1, Unsigned)>;
  def : Pat<(sdiv s.Type:$a, $b), Signed>;
  def : Pat<(srem s.Type:$a, $b), (output 1, Signed)>;
}
