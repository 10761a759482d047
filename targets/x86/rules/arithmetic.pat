// Addition, subtraction, logic and compares.

// The eight operations that share their encodings. `outcome` and `status` read `x` and `y`.
class Operation<string mnemonic, bits<3> digit, code outcome, code status, dag carry = (ins)> {
  string Mnemonic = mnemonic;
  bits<3> Digit = digit;
  code Outcome = outcome;
  code Status = status;
  dag Carry = carry;
}
class Logic<string mnemonic, bits<3> digit, code outcome> : Operation<mnemonic, digit, outcome, [{ flags_of_logic(Outcome, x) }]>;
def Add : Operation<"add", 0, [{ x + y }], [{ flags_of_sum(x, y, 0) }]>;
def Or : Logic<"or", 1, [{ x | y }]>;
def Adc : Operation<"adc", 2, [{ x + y + (before & 1) }], [{ flags_of_sum(x, y, before & 1) }], (ins EFLAGS:$before)>;
def Sbb : Operation<"sbb", 3, [{ x - y - (before & 1) }], [{ flags_of_difference(x, y, before & 1) }], (ins EFLAGS:$before)>;
def And : Logic<"and", 4, [{ x & y }]>;
def Sub : Operation<"sub", 5, [{ x - y }], [{ flags_of_difference(x, y, 0) }]>;
def Xor : Logic<"xor", 6, [{ x ^ y }]>;
def Cmp : Operation<"cmp", 7, Sub.Outcome, Sub.Status>;
// It has opcodes of its own.
def Test : Logic<"test", 0, And.Outcome>;

// What becomes of the outcome.
class Destination<dag outputs, code semantics, string constraints = ""> {
  dag Outputs = !con(outputs, (outs EFLAGS:$flags));
  code Semantics = semantics;
  string Constraints = constraints;
}
class ToRegister<OperandSize s> : Destination<(outs s.Part:$dst), [{ (Outcome, Status) }], "$dst = $a">;
def ToMemory : Destination<(outs), [{ store(addr, n, Outcome); Status }]>;
def ToNowhere : Destination<(outs), [{ Status }]>;

class Binary<Operation op, OperandSize s, Destination to, Source first, Source second, code encoding>
    : Integer<s, to.Outputs, !con(op.Carry, first.Operand, second.Operand),
              op.Mnemonic # s.Suffix # " " # second.Text # ", " # first.Text, to.Semantics, encoding> {
  code x = first.Value;
  code y = second.Value;
  code Outcome = op.Outcome;
  code Status = op.Status;
  bits<3> digit = op.Digit;
  let Constraints = to.Constraints;
  let Clobbers = [CF];
}
class WithRegister<Operation op, OperandSize s, Destination to, Source first, code opcode = [{ 00 digit 00 w }]>
    : Binary<op, s, to, first, InRegister<s.Part, "b">, "Prefixes, " # opcode # ", " # first.ModRM> {
  code reg = "b";
}
class WithMemory<Operation op, OperandSize s, Destination to>
    : Binary<op, s, to, InRegister<s.Part, "a">, InMemory<s.Bits>, [{ Prefixes, 00 digit 01 w, modrm(a, addr) @R_PC32 @R_32S }]>;
// `shorter` are forms that are tried first.
class WithImmediate<Operation op, OperandSize s, Destination to, Source first, code shorter, code opcode = [{ 1000000 w }]>
    : Binary<op, s, to, first, InImmediate<s>, shorter # "Prefixes, " # opcode # ", ModRM, imm"> {
  code reg = "digit";
  code ModRM = first.ModRM;
}
class SignExtendedByte<OperandSize s> {
  code Form = !if(!eq(s, Byte), "", "Prefixes, 0x83, ModRM, imm[7:0]; ");
}

multiclass OnRegister<Operation op, OperandSize s, Destination to> {
  def rr : WithRegister<op, s, to, InRegister<s.Part, "a">>;
  def ri : WithImmediate<op, s, to, InRegister<s.Part, "a">,
                         SignExtendedByte<s>.Form # "Prefixes, 00 digit 10 w, imm where a == RAX; ">;
  def rm : WithMemory<op, s, to>, MemoryFormOf<!cast<Instruction>(NAME # "rr")>;
}
// If `folds`, they can stand for the forms with a register whose value is in a spill slot.
multiclass OnMemory<Operation op, OperandSize s, Destination to, bit folds> {
  if folds then {
    def mr : WithRegister<op, s, to, InMemory<s.Bits>>, MemoryFormOf<!cast<Instruction>(NAME # "rr")>;
    def mi : WithImmediate<op, s, to, InMemory<s.Bits>, SignExtendedByte<s>.Form>, MemoryFormOf<!cast<Instruction>(NAME # "ri")>;
  } else {
    def mr : WithRegister<op, s, to, InMemory<s.Bits>>;
    def mi : WithImmediate<op, s, to, InMemory<s.Bits>, SignExtendedByte<s>.Form>;
  }
}

// The instructions for `op`, and the rules that select them. The combiner makes a sum of a difference with a constant.
multiclass Arithmetic<Op op, Operation does> {
  foreach s = WideSizes in {
    defm NAME#s.Bits : OnRegister<does, s, ToRegister<s>>;
    let Types = s.Held in {
      def : Pat<(op $a, $b), (Named<NAME, s, "rr">.I $a, $b)>;
      if !ne(op, sub) then def : Pat<(op $a, simm32:$c), (Named<NAME, s, "ri">.I $a, $c)> { let AddedComplexity = 3; }
    }
    def : Pat<(op s.Type:$a, (load $p)), (Named<NAME, s, "rm">.I $a, $p)>;
    if op.isCommutable then def : Retie<(Named<NAME, s, "rr">.I $a, $b), (Named<NAME, s, "rr">.I $b, $a)>;
  }
  foreach s = AllSizes in {
    defm NAME#s.Bits : OnMemory<does, s, ToMemory, !eq(s, Quad)>;
    def : Pat<(store (one_use (op (s.Type (load $p)), $b)), $p), (Named<NAME, s, "mr">.I $p, $b)>;
    if !ne(op, sub) then def : Pat<(store (one_use (op (s.Type (load $p)), s.Imm:$c)), $p), (Named<NAME, s, "mi">.I $p, $c)>;
  }
}
defm ADD : Arithmetic<add, Add>;
defm SUB : Arithmetic<sub, Sub>;
defm AND : Arithmetic<and, And>;
defm OR : Arithmetic<or, Or>;
defm XOR : Arithmetic<xor, Xor>;

// `lea` overwrites neither operand, so a sum is better than bits that do not overlap.
foreach s = WideSizes in {
  def : Pat<(disjoint (or s.Type:$a, simm32:$c)), (Named<"ADD", s, "ri">.I $a, $c)> { let AddedComplexity = 3; }
  def : Retie<(Named<"ADD", s, "rr">.I $a, $b), (Named<"LEA", s, "">.I (Mem $a, $b, 0, 0))>;
  def : Retie<(Named<"ADD", s, "ri">.I $a, $c), (Named<"LEA", s, "">.I (Mem $a, NoReg, 0, $c))>;
}

// A mask of 32 bits clears the upper half by itself.
let When = [{ c < 1 << 32 }], AddedComplexity = 4 in
def : Pat<(and i64:$a, imm:$c), (AND32ri $a, [{ signed(c, 32) }])>;

foreach s = AllSizes in {
  defm CMP#s.Bits : OnRegister<Cmp, s, ToNowhere>, OnMemory<Cmp, s, ToNowhere, true>;

  def TEST#s.Bits#rr : WithRegister<Test, s, ToNowhere, InRegister<s.Part, "a">, [{ 1000010 w }]>;
  def TEST#s.Bits#ri : WithImmediate<Test, s, ToNowhere, InRegister<s.Part, "a">, "Prefixes, 1010100 w, imm where a == RAX; ",
                                     [{ 1111011 w }]>;
  def TEST#s.Bits#mi : WithImmediate<Test, s, ToNowhere, InMemory<s.Bits>, "", [{ 1111011 w }]>,
                       MemoryFormOf<Named<"TEST", s, "ri">.I>;
}

//===----------------------------------------------------------------------===//
// One operand
//===----------------------------------------------------------------------===//

class Unary<OperandSize s, string mnemonic, code semantics, code opcode, dag more = (outs)>
    : Integer<s, !con((outs s.Part:$dst), more), (ins s.Part:$a), mnemonic # s.Suffix # " $dst", semantics, "Prefixes, " # opcode> {
  let Constraints = "$dst = $a";
}
foreach s = WideSizes in {
  def NOT#s.Bits#r : Unary<s, "not", [{ !a }], [{ 0xf7, modrm(2, dst) }]>;
  let Clobbers = [CF] in
  def NEG#s.Bits#r : Unary<s, "neg", [{ (-a, flags_of_difference(wrap(0, n), a, 0)) }], [{ 0xf7, modrm(3, dst) }], (outs EFLAGS:$flags)>;
  let Types = s.Held, AddedComplexity = 4 in {
    def : Pat<(not $a), (Named<"NOT", s, "r">.I $a)>;
    def : Pat<(sub 0, $a), (Named<"NEG", s, "r">.I $a)>;
  }
}

// Of an i1 in a register, only the lowest bit can be trusted.
def : Pat<(zext i1:$a), (AND32ri $a, 1)>;
def : Pat<(sext i1:$a), (NEG32r (AND32ri $a, 1))> { let Types = [i8, i16, i32]; }
def : Pat<(i64 (sext i1:$a)), (NEG64r (AND32ri $a, 1))>;

//===----------------------------------------------------------------------===//
// i128: the low halves set the carry, and the high halves take it
//===----------------------------------------------------------------------===//

defm ADC64 : OnRegister<Adc, Quad, ToRegister<Quad>>;
defm SBB64 : OnRegister<Sbb, Quad, ToRegister<Quad>>;

multiclass Carries<Op op, string low, string high> {
  def : Pat<(i128 (op SplitA, SplitB)), (pair (Named<low, Quad, "rr">.I:$low $a0, $b0), (Named<high, Quad, "rr">.I $low, $a1, $b1))>;
  def : Pat<(op SplitA, (pair i64:$b, 0)), (pair (Named<low, Quad, "rr">.I:$low $a0, $b), (Named<high, Quad, "ri">.I $low, $a1, 0))>;
}
defm : Carries<add, "ADD", "ADC">;
defm : Carries<sub, "SUB", "SBB">;
