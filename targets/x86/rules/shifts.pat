// Shifts and rotates.

// The hardware reads five bits of an amount, or six for a quadword.
def masked : Fn<(ops $amount, $x), [{ amount & (if width(x) == 64 { 63 } else { 31 }) }]>;
def rotate_left : Fn<(ops $x, $n), [{ x << n % width(x) | x >> 1 >> width(x) - 1 - n % width(x) }]>;
def rotate_right : Fn<(ops $x, $n), [{ x >> n % width(x) | x << 1 << width(x) - 1 - n % width(x) }]>;

// So what leaves those bits alone can go.
def Amount : ComplexPattern<[
  Form<(and $n, imm:$mask), (ops $n), [{ masked(!mask, result) == 0 }]>,
  Form<(zext $n), (ops $n), [{ width(n) >= 8 }]>,
  Form<(value $n), (ops $n)>,
]>;
defvar CL = FixedRegister<GR8, RCX>;

// `semantics` shifts `a` by `count`.
class Shift<OperandSize s, string mnemonic, bits<3> opcode_digit, dag amount, string text, code semantics, code encoding>
    : Integer<s, (outs s.Part:$dst), !con((ins s.Part:$a), amount), mnemonic # s.Suffix # " " # text # ", $dst", semantics, encoding> {
  bits<3> digit = opcode_digit;
  code count = [{ masked(amount, a) }];
  let Constraints = "$dst = $a";
  let Clobbers = AllFlags;
}
multiclass Shifts<string mnemonic, bits<3> digit, list<OperandSize> sizes, code semantics> {
  foreach s = sizes in {
    def NAME#s.Bits#ri : Shift<s, mnemonic, digit, (ins uimm8:$amount), "$$$amount", semantics, [{
      Prefixes, 1101000 w, modrm(digit, dst) where amount == 1;
      Prefixes, 1100000 w, modrm(digit, dst), amount
    }]>;
    let Cost = 2 in
    def NAME#s.Bits#rc : Shift<s, mnemonic, digit, (ins CL:$amount), "%cl", semantics, [{ Prefixes, 1101001 w, modrm(digit, dst) }]>;
  }
}
defm ROL : Shifts<"rol", 0, AllSizes, [{ rotate_left(a, count) }]>;
defm ROR : Shifts<"ror", 1, AllSizes, [{ rotate_right(a, count) }]>;
defm SHL : Shifts<"shl", 4, WideSizes, [{ a << count }]>;
defm SHR : Shifts<"shr", 5, AllSizes, [{ a >> count }]>;
defm SAR : Shifts<"sar", 7, AllSizes, [{ signed(a) >> count }]>;

defvar ConstantAmount = [{ c % width(a) }];
multiclass SelectShift<Op op, string name, OperandSize s, list<TypeSpec> types = [s.Type]> {
  let Types = types in {
    def : Pat<(op $a, imm:$c), (Named<name, s, "ri">.I $a, ConstantAmount)>;
    def : Pat<(op $a, (Amount $n)), (Named<name, s, "rc">.I $a, $n)>;
  }
}
// Nothing from above a narrow value reaches it in a left shift.
defm : SelectShift<shl, "SHL", Long, [i8, i16, i32]>;
defm : SelectShift<shl, "SHL", Quad>;
foreach s = WideSizes in {
  def : Retie<(Named<"SHL", s, "ri">.I $a, 1), (Named<"LEA", s, "">.I (Mem $a, $a, 0, 0))>;
  let When = [{ c == 2 || c == 3 }] in
  def : Retie<(Named<"SHL", s, "ri">.I $a, $c), (Named<"LEA", s, "">.I (Mem NoReg, $a, [{ c }], 0))>;
}
foreach s = AllSizes in {
  defm : SelectShift<lshr, "SHR", s>;
  defm : SelectShift<ashr, "SAR", s>;
  def : Pat<(fshl s.Type:$a, $a, imm:$c), (Named<"ROL", s, "ri">.I $a, ConstantAmount)>;
  def : Pat<(fshr s.Type:$a, $a, imm:$c), (Named<"ROR", s, "ri">.I $a, ConstantAmount)>;
  def : Pat<(fshl s.Type:$a, $a, $n), (Named<"ROL", s, "rc">.I $a, $n)> { let AddedComplexity = 1; }
  def : Pat<(fshr s.Type:$a, $a, $n), (Named<"ROR", s, "rc">.I $a, $n)> { let AddedComplexity = 1; }
}

//===----------------------------------------------------------------------===//
// Double shifts: the bits that come in are those of `$b`
//===----------------------------------------------------------------------===//

class DoubleShift<OperandSize s, string mnemonic, dag amount, string text, code semantics, code encoding>
    : Shift<s, mnemonic, 0, !con((ins s.Part:$b), amount), text # ", $b", semantics, "Prefixes, 0x0f, " # encoding> {
  let Cost = 3;
}
foreach s = WideSizes in {
  defvar Left = [{ a << count | b >> 1 >> n - 1 - count }];
  defvar Right = [{ b << 1 << n - 1 - count | a >> count }];
  def SHLD#s.Bits#ri : DoubleShift<s, "shld", (ins uimm8:$amount), "$$$amount", Left, "0xa4, modrm(b, dst), amount">;
  def SHLD#s.Bits#rc : DoubleShift<s, "shld", (ins CL:$amount), "%cl", Left, "0xa5, modrm(b, dst)">;
  def SHRD#s.Bits#ri : DoubleShift<s, "shrd", (ins uimm8:$amount), "$$$amount", Right, "0xac, modrm(b, dst), amount">;
  def SHRD#s.Bits#rc : DoubleShift<s, "shrd", (ins CL:$amount), "%cl", Right, "0xad, modrm(b, dst)">;

  def : Pat<(fshl s.Type:$a, $b, imm:$c), (Named<"SHLD", s, "ri">.I $a, $b, ConstantAmount)>;
  def : Pat<(fshl s.Type:$a, $b, $n), (Named<"SHLD", s, "rc">.I $a, $b, $n)>;
  def : Pat<(fshr s.Type:$b, $a, imm:$c), (Named<"SHRD", s, "ri">.I $a, $b, ConstantAmount)>;
  def : Pat<(fshr s.Type:$b, $a, $n), (Named<"SHRD", s, "rc">.I $a, $b, $n)>;
}

//===----------------------------------------------------------------------===//
// BMI2: the amount is in any register, and the operand and the flags stay as they are
//===----------------------------------------------------------------------===//

// It works on `x`, which is `source`, under the control of `$amount`.
class Controlled<OperandSize s, Source source, string mnemonic, code opcode, code semantics>
    : Integer<s, (outs s.Part:$dst), !con(source.Operand, (ins s.Part:$amount)),
              mnemonic # s.Suffix # " $amount, " # source.Text # ", $dst", semantics, opcode # ", " # source.ModRM> {
  code x = source.Value;
  code reg = "dst";
}
multiclass FreeShift<Op op, string mnemonic, int prefix, OperandSize s, code semantics, list<TypeSpec> types = [s.Type]> {
  defvar opcode = "vex(0, " # prefix # ", 2, is_quad, amount), 0xf7";
  def rr : Controlled<s, InRegister<s.Part, "a">, mnemonic, opcode, semantics>;
  def mr : Controlled<s, InMemory<s.Bits>, mnemonic, opcode, semantics>, MemoryFormOf<!cast<Instruction>(NAME # "rr")>;
  def : Pat<(op $a, (Amount $n)), (!cast<Instruction>(NAME # "rr") $a, $n)> { let Types = types; }
}
let Predicates = [HasBMI2] in
foreach s = WideSizes in {
  defm SHLX#s.Bits : FreeShift<shl, "shlx", 1, s, [{ x << masked(amount, x) }], !listremove(s.Held, [i1])>;
  defm SARX#s.Bits : FreeShift<ashr, "sarx", 2, s, [{ signed(x) >> masked(amount, x) }]>;
  defm SHRX#s.Bits : FreeShift<lshr, "shrx", 3, s, [{ x >> masked(amount, x) }]>;

  def RORX#s.Bits#ri : Integer<s, (outs s.Part:$dst), (ins s.Part:$a, uimm8:$amount), "rorx" # s.Suffix # " $$$amount, $a, $dst",
                               [{ rotate_right(a, amount) }], [{ vex(0, 3, 3, is_quad), 0xf0, modrm(dst, a), amount }]>;
  def : Pat<(fshl s.Type:$a, $a, imm:$c), (Named<"RORX", s, "ri">.I $a, [{ -c & width(a) - 1 }])>;
  def : Pat<(fshr s.Type:$a, $a, imm:$c), (Named<"RORX", s, "ri">.I $a, ConstantAmount)>;

  let Clobbers = AllFlags in
  def BZHI#s.Bits#rr : Controlled<s, InRegister<s.Part, "a">, "bzhi", "vex(0, 0, 2, is_quad, amount), 0xf5",
                                  [{ x & (1 << min(wrap(amount, 8), n)) - 1 }]>;
  def : Pat<(and s.Type:$a, (not (shl -1, $n))), (Named<"BZHI", s, "rr">.I $a, $n)>;
}
