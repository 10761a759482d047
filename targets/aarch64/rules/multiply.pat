// Multiplication and division.

// `op` is the three bits that tell the kinds of product apart.
class MultiplyAdd<DataSize size, SubRegister factor, string mnemonic, bits<3> op, bit subtracts, code product>
    : Sized<size, (ins factor:$rn, factor:$rm, size.Reg:$ra), mnemonic # " $rd, $rn, $rm, $ra",
            !if(subtracts, [{ ra - product }], [{ ra + product }]), [{ sf 0011011 op rm subtracts ra rn rd }]> {
  let Cost = 3;
}

multiclass Product<DataSize size, SubRegister factor, list<string> mnemonics, bits<3> op, code product, PatFrag does> {
  let Cost = 3, isAlias = true in
  def MUL : Sized<size, (ins factor:$rn, factor:$rm), mnemonics[0] # " $rd, $rn, $rm", product,
                  [{ sf 0011011 op rm 0 11111 rn rd }]>;
  def MADD : MultiplyAdd<size, factor, mnemonics[1], op, 0, product>;
  def MSUB : MultiplyAdd<size, factor, mnemonics[2], op, 1, product>;
  let Types = size.Types in {
    def : Pat<(does $a, $b), (!cast<Instruction>(NAME # "MUL") $a, $b)>;
    def : Pat<(add $c, (one_use (does $a, $b))), (!cast<Instruction>(NAME # "MADD") $a, $b, $c)>;
    def : Pat<(sub $c, (one_use (does $a, $b))), (!cast<Instruction>(NAME # "MSUB") $a, $b, $c)>;
  }
}
defm W : Product<W, GPR32, ["mul", "madd", "msub"], 0b000, [{ rn * rm }], Does<(mul $a, $b)>>;
defm X : Product<X, GPR64, ["mul", "madd", "msub"], 0b000, [{ rn * rm }], Does<(mul $a, $b)>>;
defm S : Product<X, GPR32, ["smull", "smaddl", "smsubl"], 0b001, [{ signed(rn) * signed(rm) }],
                 Does<(mul (sext i32:$a), (sext i32:$b))>>;
defm U : Product<X, GPR32, ["umull", "umaddl", "umsubl"], 0b101, [{ rn * rm }], Does<(mul (zext i32:$a), (zext i32:$b))>>;

let When = [{ fits_signed(signed(c), 32) }] in def : Pat<(i64 (mul (sext i32:$a), imm:$c)), (SMUL $a, (i32 [{ c }]))>;
let When = [{ fits_unsigned(c, 32) }] in def : Pat<(i64 (mul (zext i32:$a), imm:$c)), (UMUL $a, (i32 [{ c }]))>;

// Where one factor is known to fit in a word, the other need not be cut to one.
def unsigned_word : PatFrags<(ops $x), [(zext i32:$x), (and $x, 0xffffffff)]>;
let When = [{ known_zero(b, 0xffffffff << 32) }] in {
  def : Pat<(mul (unsigned_word $a), i64:$b), (UMUL $a, $b)>;
  def : Pat<(add $c, (one_use (mul (unsigned_word $a), i64:$b))), (UMADD $a, $b, $c)>;
}

foreach size = [W, X] in
let When = [{ c > 2 && is_power_of_two(c - 1) }] in
def : Pat<(mul size.Type:$a, imm:$c), (At<"ADD", size, "rs">.I $a, $a, LSL, [{ log2(c - 1) }])>;

let Cost = 4 in {
  def SMULH : Binary<X, "smulh", [{ signed(rn) * signed(rm) >> 64 }], [{ 10011011 010 rm 0 11111 rn rd }]>;
  def UMULH : Binary<X, "umulh", [{ rn * rm >> 64 }], [{ 10011011 110 rm 0 11111 rn rd }]>;
}
def : Pat<(mulhs i64:$a, $b), (SMULH $a, $b)>;
def : Pat<(mulhu i64:$a, $b), (UMULH $a, $b)>;
def : Pat<(mulhs i32:$a, $b), (LSRX (SMUL $a, $b), 32)>;
def : Pat<(mulhu i32:$a, $b), (LSRX (UMUL $a, $b), 32)>;
let When = [{ n < 32 }] in {
  def : Pat<(ashr (one_use (mulhs i32:$a, $b)), imm:$n), (ASRX (SMUL $a, $b), [{ 32 + n }])>;
  def : Pat<(lshr (one_use (mulhu i32:$a, $b)), imm:$n), (LSRX (UMUL $a, $b), [{ 32 + n }])>;
}

// Division never traps: by zero it gives zero.
foreach size = [W, X] in {
  let Cost = !if(size.sf, 20, 16) in {
    def UDIV#size : Binary<size, "udiv", [{ if rm == 0 { 0 } else { rn / rm } }], [{ sf 0011010110 rm 000010 rn rd }]>;
    def SDIV#size : Binary<size, "sdiv", [{ if rm == 0 { 0 } else { signed(rn) / signed(rm) } }],
                           [{ sf 0011010110 rm 000011 rn rd }]>;
  }
  def : Pat<(udiv size.Type:$a, $b), (At<"UDIV", size>.I $a, $b)>;
  def : Pat<(sdiv size.Type:$a, $b), (At<"SDIV", size>.I $a, $b)>;
}
