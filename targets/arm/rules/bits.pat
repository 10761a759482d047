// Extensions, bit fields, counts and reversals.

// An extension, alone and with an addition.
class Extends<bit is_unsigned, bit is_byte, code first, code short = [{}]> : Encodes<
    [{ 1110 0110 1 is_unsigned 1 isHalf first rd 0000 0111 rm }],
    [{ short; 11111010 0 is_byte 0 is_unsigned first 1111 rd 1000 rm }]> {
  bit isHalf = !not(is_byte);
}
multiclass Extension<Op extend, ValueType from, string mnemonic, code semantics> {
  defvar is_unsigned = !eq(extend, zext);
  defvar is_byte = !eq(from, i8);
  def "" : Unary<mnemonic, semantics>, Extends<is_unsigned, is_byte, [{ 1111 }], [{ 10110010 is_unsigned is_byte rm[2:0] rd[2:0] }]>;
  let Predicates = [HasDSP] in
  def _ADD : Binary<!subst("xt", "xta", mnemonic), [{ rn + Extended }]>, Extends<is_unsigned, is_byte, [{ rn }]> {
    code Extended = semantics;
  }
  def : Pat<(extend from:$a), (!cast<Instruction>(NAME) $a)>;
  // An immediate serves better than the register that this would need for a constant.
  let AddedComplexity = -3 in
  def : Pat<(add $a, (one_use (extend from:$b))), (!cast<Instruction>(NAME # "_ADD") $a, $b)>;
}
defm UXTB : Extension<zext, i8, "uxtb", [{ wrap(rm, 8) }]>;
defm UXTH : Extension<zext, i16, "uxth", [{ wrap(rm, 16) }]>;
defm SXTB : Extension<sext, i8, "sxtb", [{ signed(rm, 8) }]>;
defm SXTH : Extension<sext, i16, "sxth", [{ signed(rm, 16) }]>;
def : Pat<(and i32:$a, 0xffff), (UXTH $a)>;
def : Pat<(zext (and $a, modified:$c)), (ANDri $a, $c)>;

// A field of `size` bits from bit `low`. Where it would pass the top, a shift is negative and the meaning has no value.
def field_size : UImm<5> { let Valid = [{ imm > 0 }]; }
class Extract<string mnemonic, bit is_unsigned, code semantics> : Instruction<
    (outs GPR:$rd), (ins GPR:$rn, uimm5:$low, field_size:$size), mnemonic # " $rd, $rn, #$low, #$size", semantics>,
    Encodes<[{ 1110 0111 1 is_unsigned 1 {size - 1}[4:0] rd low 101 rn }],
            [{ 11110 011 is_unsigned 100 rn 0 low[4:2] rd low[1:0] 0 {size - 1}[4:0] }]>;
def UBFX : Extract<"ubfx", true, [{ wrap(rn << 32 - low - size, 32) >> 32 - size }]>;
def SBFX : Extract<"sbfx", false, [{ signed(rn << 32 - low - size, 32) >> 32 - size }]>;
let Constraints = "$rd = $rn" in
def BFC : Instruction<(outs GPR:$rd), (ins GPR:$rn, uimm5:$low, field_size:$size), "bfc $rd, #$low, #$size",
                      [{ rn & !(ones(rn) >> 32 - low - size >> low << low) }]>,
    Encodes<[{ 1110 0111 110 {low + size - 1}[4:0] rd low 001 1111 }],
            [{ 0xf36f 0 low[4:2] rd low[1:0] 0 {low + size - 1}[4:0] }]>;

def : Pat<(trunc GPR:$a), (value $a)> { let Types = [i1, i8, i16, i32]; }
def : Pat<(zext i1:$a), (ANDri $a, 1)>;
def : Pat<(sext i1:$a), (SBFX $a, 0, 1)>;

def low_mask : ImmLeaf<[{ imm != 0 && imm != ones(imm) && is_power_of_two(imm + 1) }]>;
def : Pat<(and i32:$a, low_mask:$mask), (UBFX $a, 0, [{ popcount(mask) }])>;
let When = [{ low + popcount(mask) <= 32 }] in
def : Pat<(and (lshr i32:$a, imm:$low), low_mask:$mask), (UBFX $a, $low, [{ popcount(mask) }])>;
def one_gap : ImmLeaf<[{ inverse(imm) != 0 && imm != 0 && is_power_of_two((inverse(imm) >> trailing_zeros(inverse(imm), 32)) + 1) }]>;
// Only where there is nothing that leaves its input alone.
let AddedComplexity = -1 in
def : Pat<(and i32:$a, one_gap:$c), (BFC $a, [{ trailing_zeros(inverse(c), 32) }], [{ popcount(inverse(c)) }])>;
let When = [{ up > 0 && up <= down && down < 32 }] in
def : Pat<(ashr (shl i32:$a, imm:$up), imm:$down), (SBFX $a, [{ down - up }], [{ 32 - down }])>;

let Types = [i8, i16], When = [{ n < width(a) }] in {
  def : Pat<(lshr $a, imm:$n), (UBFX $a, $n, [{ width(a) - n }])>;
  def : Pat<(ashr $a, imm:$n), (SBFX $a, $n, [{ width(a) - n }])>;
  def : Pat<(i32 (zext (lshr $a, imm:$n))), (UBFX $a, $n, [{ width(a) - n }])>;
  def : Pat<(i32 (sext (ashr $a, imm:$n))), (SBFX $a, $n, [{ width(a) - n }])>;
  def : Pat<(i32 (lshr (one_use (zext $a)), imm:$n)), (UBFX $a, $n, [{ width(a) - n }])>;
}
let When = [{ low + width(part) <= 32 && width(part) > 1 }] in {
  def : Pat<(zext (trunc:$part (lshr i32:$a, imm:$low))), (UBFX $a, $low, [{ width(part) }])>;
  def : Pat<(sext (trunc:$part (lshr i32:$a, imm:$low))), (SBFX $a, $low, [{ width(part) }])>;
}

def CLZ : Unary<"clz", [{ leading_zeros(rm) }]>, Encodes<[{ 0xe16f rd 0xf1 rm }], [{ 0xfab rm 0xf rd 0x8 rm }]>;
def RBIT : Unary<"rbit", [{ reverse_bits(rm) }]>, Encodes<[{ 0xe6ff rd 0xf3 rm }], [{ 0xfa9 rm 0xf rd 0xa rm }]>;
def REV : Unary<"rev", [{ swap_bytes(rm) }]>,
    Encodes<[{ 0xe6bf rd 0xf3 rm }], [{ 1011101000 rm[2:0] rd[2:0]; 0xfa9 rm 0xf rd 0x8 rm }]>;
def REV16 : Unary<"rev16", [{ swap_bytes(rm >> 16, 16) << 16 | swap_bytes(rm, 16) }]>,
    Encodes<[{ 0xe6bf rd 0xfb rm }], [{ 1011101001 rm[2:0] rd[2:0]; 0xfa9 rm 0xf rd 0x9 rm }]>;
def : Pat<(ctlz i32:$a), (CLZ $a)>;
def : Pat<(bitreverse i32:$a), (RBIT $a)>;
def : Pat<(bswap i32:$a), (REV $a)>;
def : Pat<(bswap i16:$a), (REV16 $a)>;
