// Shifts, bit fields, casts, counts and reversals.

//===----------------------------------------------------------------------===//
// Shifts by a register
//===----------------------------------------------------------------------===//

// The hardware reads five or six bits of an amount, so what leaves those alone can go.
def Amount : ComplexPattern<[
  Form<(and $n, imm:$mask), (ops $n), [{ !mask & max(width(result), 32) - 1 == 0 }]>,
  Form<(zext $n), (ops $n), [{ width(n) >= 8 }]>,
  Form<(value $n), (ops $n)>,
]>;

class ShiftByRegister<DataSize size, string mnemonic, bits<2> how>
    : Binary<size, mnemonic, [{ shifted(rn, How, rm % width(rd)) }], [{ sf 0011010110 rm 0010 how rn rd }]> {
  int How = how;
}

foreach size = [W, X] in {
  def LSLV#size : ShiftByRegister<size, "lsl", LSL>;
  def LSRV#size : ShiftByRegister<size, "lsr", LSR>;
  def ASRV#size : ShiftByRegister<size, "asr", ASR>;
  def RORV#size : ShiftByRegister<size, "ror", ROR>;

  defvar Int = size.Type;
  def : Pat<(shl Int:$a, (Amount $n)), (At<"LSLV", size>.I $a, $n)>;
  def : Pat<(lshr Int:$a, (Amount $n)), (At<"LSRV", size>.I $a, $n)>;
  def : Pat<(ashr Int:$a, (Amount $n)), (At<"ASRV", size>.I $a, $n)>;
  def : Pat<(fshr Int:$a, $a, $n), (At<"RORV", size>.I $a, $n)>;
  def : Pat<(fshl Int:$a, $a, $n), (At<"RORV", size>.I $a, (SUBWrr XZR, $n))>;
}
let Types = [i8, i16] in def : Pat<(shl $a, $n), (LSLVW $a, $n)>;

//===----------------------------------------------------------------------===//
// Bit fields
//===----------------------------------------------------------------------===//

// A field move takes bits `r` to `s` down to bit 0, or if `s` is below `r`, takes bits 0 to `s` up to bit `-r`.
// Either way, bit `s` goes to the top of the register, and is then shifted down with or without its sign.
def field_at_top : Fn<(ops $x, $s), [{ wrap(x << width(x) - 1 - s, width(x)) }]>;
def field_lowered : Fn<(ops $top, $r, $s, $size), [{ top >> (r - s - 1 & size - 1) }]>;
def unsigned_field : Fn<(ops $x, $r, $s), [{
  field_lowered(field_at_top(x, s), r, s, width(x))
}]>;

class FieldMove<DataSize size, string mnemonic, bits<2> opc, code semantics, dag first = (ins)>
    : Sized<size, !con(first, (ins size.Reg:$rn, size.Amount:$r, size.Amount:$s)), mnemonic # " $rd, $rn, #$r, #$s",
            semantics, [{ sf opc 100110 sf Padding r Padding s rn rd }]> {
  string Padding = !if(size.sf, "", "0");
}
class ShiftByConstant<DataSize size, string mnemonic, code semantics, code encoding>
    : Sized<size, (ins size.Reg:$rn, size.Amount:$n), mnemonic # " $rd, $rn, #$n", semantics, encoding> {
  string Padding = !if(size.sf, "", "0");
  let isAlias = true;
}

// Runs of ones: from bit 0, and from anywhere.
def is_low_mask : Fn<(ops $v), [{ v != 0 && v & v + 1 == 0 }]>;
def low_mask : ImmLeaf<[{ is_low_mask(imm) }]>;

foreach size = [W, X] in {
  def UBFM#size : FieldMove<size, "ubfm", 0b10, [{ unsigned_field(rn, r, s) }]>;
  def SBFM#size : FieldMove<size, "sbfm", 0b00, [{ field_lowered(signed(field_at_top(rn, s)), r, s, width(rn)) }]>;
  let Constraints = "$rd = $rest" in
  def BFM#size : FieldMove<size, "bfm", 0b01, [{
    rest & !unsigned_field(wrap(-1, width(rn)), r, s) | unsigned_field(rn, r, s)
  }], (ins size.Reg:$rest)>;
  def LSL#size : ShiftByConstant<size, "lsl", [{ rn << n }],
      !if(size.sf, [{ 1 10 100110 1 {-n}[5:0] {63 - n}[5:0] rn rd }], [{ 0 10 100110 0 0 {-n}[4:0] 0 {31 - n}[4:0] rn rd }])>;
  def LSR#size : ShiftByConstant<size, "lsr", [{ rn >> n }], [{ sf 10 100110 sf Padding n sf 11111 rn rd }]>;
  def ASR#size : ShiftByConstant<size, "asr", [{ signed(rn) >> n }], [{ sf 00 100110 sf Padding n sf 11111 rn rd }]>;
  def EXTR#size : Sized<size, (ins size.Reg:$rn, size.Reg:$rm, size.Amount:$n), "extr $rd, $rn, $rm, #$n",
                        [{ (rn << width(rm) | rm) >> n }], [{ sf 00100111 sf 0 rm Padding n rn rd }]> {
    string Padding = !if(size.sf, "", "0");
  }

  defvar Int = size.Type;
  defvar Unsigned = At<"UBFM", size>.I;
  defvar Signed = At<"SBFM", size>.I;
  defvar Insert = At<"BFM", size>.I;
  defvar Distance = size.Amount;
  defvar Up = [{ -n & width(result) - 1 }];

  let Types = size.Types in def : Pat<(shl $a, Distance:$n), (At<"LSL", size>.I $a, $n)>;
  def : Pat<(lshr Int:$a, Distance:$n), (At<"LSR", size>.I $a, $n)>;
  def : Pat<(ashr Int:$a, Distance:$n), (At<"ASR", size>.I $a, $n)>;
  def : Pat<(fshr Int:$a, $b, Distance:$n), (At<"EXTR", size>.I $a, $b, $n)>;
  def : Pat<(fshl Int:$a, $b, Distance:$n), (At<"EXTR", size>.I $a, $b, Up)> { let When = [{ n != 0 }]; }

  // Down to bit 0.
  let When = [{ n + log2(mask) < width(a) }] in
  def : Pat<(and (lshr Int:$a, Distance:$n), low_mask:$mask), (Unsigned $a, $n, [{ n + log2(mask) }])>;
  def : Pat<(lshr (shl Int:$a, Distance:$up), Distance:$n), (Unsigned $a, [{ n - up & width(a) - 1 }], [{ width(a) - 1 - up }])>;
  def : Pat<(ashr (shl Int:$a, Distance:$up), Distance:$n), (Signed $a, [{ n - up & width(a) - 1 }], [{ width(a) - 1 - up }])>;
  let When = [{ n < width(a) }] in {
    def : Pat<(Int (lshr (zext $a), Distance:$n)), (Unsigned $a, $n, [{ width(a) - 1 }])>;
    def : Pat<(Int (ashr (sext $a), Distance:$n)), (Signed $a, $n, [{ width(a) - 1 }])>;
  }

  // Up from bit 0.
  let When = [{ n + log2(mask) < width(a) }] in
  def : Pat<(shl (and Int:$a, low_mask:$mask), Distance:$n), (Unsigned $a, Up, [{ log2(mask) }])>;
  let When = [{ is_low_mask(mask >> n) }] in
  def : Pat<(and (shl Int:$a, Distance:$n), imm:$mask), (Unsigned $a, Up, [{ log2(mask) - n }])>;
  defvar Highest = [{ min(width(a), width(result) - n) - 1 }];
  def : Pat<(Int (shl (zext $a), Distance:$n)), (Unsigned $a, Up, Highest)>;
  def : Pat<(Int (shl (sext $a), Distance:$n)), (Signed $a, Up, Highest)>;

  // Into the middle of another value.
  let When = [{ is_low_mask(mask) && kept == wrap(!mask, width(a)) }] in
  def : Pat<(or (one_use (and Int:$b, imm:$kept)), (and $a, imm:$mask)), (Insert $b, $a, 0, [{ log2(mask) }])>;
  let When = [{ is_low_mask(mask >> n) && kept == wrap(!(mask >> n << n), width(a)) }], AddedComplexity = 1 in
  def : Pat<(or (one_use (and Int:$b, imm:$kept)), (and (shl $a, Distance:$n), imm:$mask)),
            (Insert $b, $a, Up, [{ log2(mask) - n }])> {
    let Examples = [(ops 4:$n, 0xf0:$mask, -241:$kept)];
  }
}

let Types = [i8, i16], When = [{ n < width(a) }] in {
  def : Pat<(lshr $a, uimm5:$n), (UBFMW $a, $n, [{ width(a) - 1 }])>;
  def : Pat<(ashr $a, uimm5:$n), (SBFMW $a, $n, [{ width(a) - 1 }])>;
}
let When = [{ n < width(a) }] in
def : Pat<(i64 (zext (lshr $a, uimm5:$n))), (UBFMW $a, $n, [{ width(a) - 1 }])>;

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

class SignExtend<string mnemonic, int size>
    : Inst<(outs GPR64:$rd), (ins GPR32:$rn), mnemonic # " $rd, $rn", [{ signed(rn, size) }],
           [{ 1 00 100110 1 000000 Highest rn rd }]> {
  bits<6> Highest = !sub(size, 1);
  let isAlias = true;
}
def SXTB : SignExtend<"sxtb", 8>;
def SXTH : SignExtend<"sxth", 16>;
def SXTW : SignExtend<"sxtw", 32>;

def : Pat<(zext i1:$a), (value $a)> { let Types = [i8, i16, i32, i64]; }
def : Pat<(zext i8:$a), (ANDWri $a, 0xff)>;
def : Pat<(zext i16:$a), (ANDWri $a, 0xffff)>;
def : Pat<(zext i32:$a), (MOVW $a)>;
def : Pat<(sext i1:$a), (SUBXrr XZR, $a)>;
def : Pat<(sext i8:$a), (SXTB $a)>;
def : Pat<(sext i16:$a), (SXTH $a)>;
def : Pat<(sext i32:$a), (SXTW $a)>;

def : Pat<(i1 (trunc $a)), (ANDWri $a, 1)>;
foreach Narrow = [i8, i16, i32] in def : Pat<(Narrow (trunc GPR:$a)), (value $a)> { let Types = [i16, i32, i64]; }

//===----------------------------------------------------------------------===//
// Counts and reversals
//===----------------------------------------------------------------------===//

foreach size = [W, X] in {
  def RBIT#size : Unary<size, "rbit", [{ reverse_bits(rn) }], [{ sf 1011010110 00000 000000 rn rd }]>;
  def REV#size : Unary<size, "rev", [{ swap_bytes(rn) }], [{ sf 1011010110 00000 00001 sf rn rd }]>;
  def CLZ#size : Unary<size, "clz", [{ leading_zeros(rn) }], [{ sf 1011010110 00000 000100 rn rd }]>;
  def : Pat<(bitreverse size.Type:$a), (At<"RBIT", size>.I $a)>;
  def : Pat<(bswap size.Type:$a), (At<"REV", size>.I $a)>;
  def : Pat<(ctlz size.Type:$a), (At<"CLZ", size>.I $a)>;
}
def REV16W : Unary<W, "rev16", [{ vector(4, 8, |i| lane(rn, 8, i ^ 1)) }], [{ 0 1011010110 00000 000001 rn rd }]>;
def : Pat<(bswap i16:$a), (REV16W $a)>;
