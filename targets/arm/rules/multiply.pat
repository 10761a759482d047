// Multiplication and division.

class Accumulate<string mnemonic, bit subtracts, code semantics>
    : Instruction<(outs GPR:$rd), (ins GPR:$rn, GPR:$rm, GPR:$ra), mnemonic # " $rd, $rn, $rm, $ra", semantics>,
    Encodes<[{ 1110 0000 0 subtracts 10 rd ra rm 1001 rn }], [{ 0xfb0 rn ra rd 000 subtracts rm }]>;
class Long<string mnemonic, bits<4> a32, bits<4> t32, code product, dag added = (ins)> : Instruction<
    (outs GPR:$low, GPR:$high), !con((ins GPR:$rn, GPR:$rm), added), mnemonic # " $low, $high, $rn, $rm",
    [{ let whole = Product; (whole, whole >> 32) }]>,
    Encodes<[{ 1110 0000 a32 high low rm 1001 rn }], [{ 0xfb t32 rn low high 0000 rm }]> {
  code Product = product;
}

let Cost = 2 in {
  def MUL : Binary<"mul", [{ rn * rm }]>, Encodes<[{ 0xe00 rd 0x0 rm 0x9 rn }], [{ 0xfb0 rn 0xf rd 0x0 rm }]>;
  def MLA : Accumulate<"mla", false, [{ ra + rn * rm }]>;
  def MLS : Accumulate<"mls", true, [{ ra - rn * rm }]>;
  let Predicates = [HasDSP] in
  def SMMUL : Binary<"smmul", [{ signed(rn) * signed(rm) >> 32 }]>,
      Encodes<[{ 0xe75 rd 0xf rm 0x1 rn }], [{ 0xfb5 rn 0xf rd 0x0 rm }]>;
  let Predicates = [HasDSP] in {
    def SMULBB : Binary<"smulbb", [{ signed(rn, 16) * signed(rm, 16) }]>,
        Encodes<[{ 0xe16 rd 0x0 rm 0x8 rn }], [{ 0xfb1 rn 0xf rd 0x0 rm }]>;
    def SMLABB : Instruction<(outs GPR:$rd), (ins GPR:$rn, GPR:$rm, GPR:$ra), "smlabb $rd, $rn, $rm, $ra",
                             [{ ra + signed(rn, 16) * signed(rm, 16) }]>,
        Encodes<[{ 0xe10 rd ra rm 0x8 rn }], [{ 0xfb1 rn ra rd 0x0 rm }]>;
  }
  def UMULL : Long<"umull", 0b1000, 0b1010, [{ rn * rm }]>;
  def SMULL : Long<"smull", 0b1100, 0b1000, [{ signed(rn) * signed(rm) }]>;
  let Constraints = "$low = $a0, $high = $a1" in {
    def UMLAL : Long<"umlal", 0b1010, 0b1110, [{ (a1 << 32 | a0) + rn * rm }], (ins GPR:$a0, GPR:$a1)>;
    def SMLAL : Long<"smlal", 0b1110, 0b1100, [{ (a1 << 32 | a0) + signed(rn) * signed(rm) }], (ins GPR:$a0, GPR:$a1)>;
  }
}

def : Pat<(mul $a, $b), (MUL $a, $b)>;
def : Pat<(add (one_use (mul $a, $b)), $c), (MLA $a, $b, $c)>;
def : Pat<(sub $c, (one_use (mul $a, $b))), (MLS $a, $b, $c)>;
def : Pat<(mulhs i32:$a, $b), (SMMUL $a, $b)>;
def : Pat<(mulhs i32:$a, $b), (output 1, (SMULL $a, $b))>;
def : Pat<(mulhu i32:$a, $b), (output 1, (UMULL $a, $b))>;

// Half words need no extending.
def SignedHalfWord : ComplexPattern<[
  Form<(i32 (sext i16:$h)), (ops $h)>,
  Form<(i32 imm:$c), (ops [{ c & 0xffff }]), [{ fits_signed(signed(c), 16) }]>,
]>;
def : Pat<(mul (sext i16:$a), (SignedHalfWord $b)), (SMULBB $a, $b)>;
def : Pat<(add (one_use (mul (sext i16:$a), (SignedHalfWord $b))), $c), (SMLABB $a, $b, $c)>;

// One more or less than a power of two.
let When = [{ c > 2 && is_power_of_two(c - 1) }] in def : Pat<(mul i32:$a, imm:$c), (ADDrs $a, $a, LSL, [{ log2(c) }])>;
let When = [{ c > 3 && c < ones(c) && is_power_of_two(c + 1) }] in
def : Pat<(mul i32:$a, imm:$c), (RSBrs $a, $a, LSL, [{ log2(c + 1) }])>;

// An i64 that is only a word, unsigned or signed.
def UnsignedWord : ComplexPattern<[
  Form<(pair i32:$w, 0), (ops $w)>,
  Form<(i64 imm:$c), (ops [{ c }]), [{ c >> 32 == 0 }]>,
]>;
def SignedWord : ComplexPattern<[
  Form<(pair i32:$w, (ashr $w, 31)), (ops $w)>,
  Form<(i64 imm:$c), (ops [{ c }]), [{ fits_signed(signed(c), 32) }]>,
]>;
def BothOutputs : OutPatFrag<(ops $long), (pair $long, (output 1, $long))>;

def : Pat<(i64 (mul SplitA, SplitB)),
          (pair (UMULL:$long $a0, $b0), (MLA $a1, $b0, (MLA $a0, $b1, (output 1, $long))))>;
def : Pat<(mul SplitA, (UnsignedWord $b)), (pair (UMULL:$long $a0, $b), (MLA $a1, $b, (output 1, $long)))>;
def : Pat<(mul (pair i32:$a, 0), (UnsignedWord $b)), (BothOutputs (UMULL $a, $b))>;
def : Pat<(mul (pair i32:$a, (ashr $a, 31)), (SignedWord $b)), (BothOutputs (SMULL $a, $b))>;
def : Pat<(add (one_use (mul (pair i32:$x, 0), (UnsignedWord $y))), SplitA), (BothOutputs (UMLAL $x, $y, $a0, $a1))>;
def : Pat<(add (one_use (mul (pair i32:$x, (ashr $x, 31)), (SignedWord $y))), SplitA), (BothOutputs (SMLAL $x, $y, $a0, $a1))>;

// Without these, division is a call. Dividing by zero gives zero.
let Predicates = [HasDivide], Cost = 12 in {
  def SDIV : Binary<"sdiv", [{ if rm == 0 { 0 } else { signed(rn) / signed(rm) } }]>,
      Encodes<[{ 0xe71 rd 0xf rm 0x1 rn }], [{ 0xfb9 rn 0xf rd 0xf rm }]>;
  def UDIV : Binary<"udiv", [{ if rm == 0 { 0 } else { rn / rm } }]>,
      Encodes<[{ 0xe73 rd 0xf rm 0x1 rn }], [{ 0xfbb rn 0xf rd 0xf rm }]>;
}
def : Pat<(sdiv i32:$a, $b), (SDIV $a, $b)>;
def : Pat<(udiv i32:$a, $b), (UDIV $a, $b)>;
