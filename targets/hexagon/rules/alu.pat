// Arithmetic, logic and casts.

class Operator<string name, code semantics, IType type = ALU32> : Word<type, RR, name # "($Rs,$Rt)", semantics>;
class DoubleOperator<string name, code semantics> : Double<XTYPE, DD, name # "($Rs,$Rt)", semantics>;

// An operation on words, as `NAME`, and on pairs, as `NAMEp`.
multiclass Binary<Op op, string name, code semantics, code on_words, code on_pairs, IType type = ALU32,
                  list<TypeSpec> types = Words> {
  def "" : Operator<name, semantics, type>, Encoded<on_words>;
  def p : DoubleOperator<name, semantics>, Encoded<on_pairs>;
  let Types = types in def : Pat<(op $a, $b), (!cast<Instruction>(NAME) $a, $b)>;
  def : Pat<(op i64:$a, $b), (!cast<Instruction>(NAME # "p") $a, $b)>;
}

defm A2_add : Binary<add, "add", [{ Rs + Rt }],
    [{ 1111 0011 000 Rs 11 0 Rt 000 Rd }], [{ 1101 0011 000 Rs 11 0 Rt 111 Rd }]>;
defm A2_sub : Binary<sub, "sub", [{ Rs - Rt }],
    [{ 1111 0011 001 Rt 11 0 Rs 000 Rd }], [{ 1101 0011 001 Rt 11 0 Rs 111 Rd }]>;
defm A2_and : Binary<and, "and", [{ Rs & Rt }],
    [{ 1111 0001 000 Rs 11 0 Rt 000 Rd }], [{ 1101 0011 111 Rs 11 0 Rt 000 Rd }]>;
defm A2_or : Binary<or, "or", [{ Rs | Rt }],
    [{ 1111 0001 001 Rs 11 0 Rt 000 Rd }], [{ 1101 0011 111 Rs 11 0 Rt 010 Rd }]>;
defm A2_xor : Binary<xor, "xor", [{ Rs ^ Rt }],
    [{ 1111 0001 011 Rs 11 0 Rt 000 Rd }], [{ 1101 0011 111 Rs 11 0 Rt 100 Rd }]>;
defm A2_min : Binary<smin, "min", [{ min(signed(Rs), signed(Rt)) }],
    [{ 1101 0101 101 Rt 11 0 Rs 000 Rd }], [{ 1101 0011 101 Rt 11 0 Rs 110 Rd }], XTYPE, [i32]>;
defm A2_max : Binary<smax, "max", [{ max(signed(Rs), signed(Rt)) }],
    [{ 1101 0101 110 Rs 11 0 Rt 000 Rd }], [{ 1101 0011 110 Rs 11 0 Rt 100 Rd }], XTYPE, [i32]>;
defm A2_minu : Binary<umin, "minu", [{ min(Rs, Rt) }],
    [{ 1101 0101 101 Rt 11 0 Rs 100 Rd }], [{ 1101 0011 101 Rt 11 0 Rs 111 Rd }], XTYPE, [i32]>;
defm A2_maxu : Binary<umax, "maxu", [{ max(Rs, Rt) }],
    [{ 1101 0101 110 Rs 11 0 Rt 100 Rd }], [{ 1101 0011 110 Rs 11 0 Rt 101 Rd }], XTYPE, [i32]>;

let BaseOffset = (ops $Rs, $imm) in
def A2_addi : Word<ALU32, (ins IntRegs:$Rs, s16_ext:$imm), "add($Rs,#$imm)", [{ Rs + imm }]>,
    Extended<[{ 1011 i[15:9] Rs 11 i[8:0] Rd }], upper = "@abs32_32_6_X", lower = "@abs32_16_X">;
def A2_subri : Word<ALU32, (ins s10_ext:$imm, IntRegs:$Rs), "sub(#$imm,$Rs)", [{ imm - Rs }]>,
    Extended<[{ 0111 0110 01 i[9] Rs 11 i[8:0] Rd }]>;
def A2_andir : Word<ALU32, (ins IntRegs:$Rs, s10_ext:$imm), "and($Rs,#$imm)", [{ Rs & imm }]>,
    Extended<[{ 0111 0110 00 i[9] Rs 11 i[8:0] Rd }]>;
def A2_orir : Word<ALU32, (ins IntRegs:$Rs, s10_ext:$imm), "or($Rs,#$imm)", [{ Rs | imm }]>,
    Extended<[{ 0111 0110 10 i[9] Rs 11 i[8:0] Rd }]>;
def A4_andn : Word<ALU32, RR, "and($Rs,~$Rt)", [{ Rs & !Rt }]>, Encoded<[{ 1111 0001 100 Rt 11 0 Rs 000 Rd }]>;
def A4_orn : Word<ALU32, RR, "or($Rs,~$Rt)", [{ Rs | !Rt }]>, Encoded<[{ 1111 0001 101 Rt 11 0 Rs 000 Rd }]>;

let Types = Words in {
  def : Pat<(add $a, imm:$c), (A2_addi $a, $c)>;
  def : Pat<(sub imm:$c, $a), (A2_subri $c, $a)>;
  def : Pat<(and $a, imm:$c), (A2_andir $a, $c)>;
  def : Pat<(or $a, imm:$c), (A2_orir $a, $c)>;
  def : Pat<(not $a), (A2_subri -1, $a)>;
}
def : Pat<(and i32:$a, (not $b)), (A4_andn $a, $b)>;
def : Pat<(or i32:$a, (not $b)), (A4_orn $a, $b)>;
let Predicates = [IsStatic] in def : Pat<(add $a, symbol:$s), (A2_addi $a, (abs32 $s))>;
def : Pat<(value frame_slot:$slot), (A2_addi $slot, 0)>;

def A2_addsat : Word<ALU32, RR, "add($Rs,$Rt):sat", [{ clamp_signed(signed(Rs) + signed(Rt), 32) }]>,
    Encoded<[{ 1111 0110 010 Rs 11 0 Rt 000 Rd }]>;
def A2_subsat : Word<ALU32, RR, "sub($Rs,$Rt):sat", [{ clamp_signed(signed(Rs) - signed(Rt), 32) }]>,
    Encoded<[{ 1111 0110 110 Rt 11 0 Rs 000 Rd }]>;
def A2_abs : Word<XTYPE, R, "abs($Rs)", [{ abs(signed(Rs)) }]>, Encoded<[{ 1000 1100 100 Rs 11 0 00000 100 Rd }]>;
def A2_absp : Double<XTYPE, D, "abs($Rs)", [{ abs(signed(Rs)) }]>, Encoded<[{ 1000 0000 100 Rs 11 0 00000 110 Rd }]>;
def A2_negp : Double<XTYPE, D, "neg($Rs)", [{ -Rs }]>, Encoded<[{ 1000 0000 100 Rs 11 0 00000 101 Rd }]>;
def A2_notp : Double<XTYPE, D, "not($Rs)", [{ !Rs }]>, Encoded<[{ 1000 0000 100 Rs 11 0 00000 100 Rd }]>;

def : Pat<(sadd_sat i32:$a, $b), (A2_addsat $a, $b)>;
def : Pat<(ssub_sat i32:$a, $b), (A2_subsat $a, $b)>;
def : Pat<(abs i32:$a), (A2_abs $a)>;
def : Pat<(abs i64:$a), (A2_absp $a)>;
def : Pat<(sub 0, i64:$a), (A2_negp $a)>;
def : Pat<(not i64:$a), (A2_notp $a)>;

// Two operations in one.
def S4_addaddi : Word<XTYPE, (ins IntRegs:$Rs, IntRegs:$Rt, s6_ext:$imm), "add($Rs,add($Rt,#$imm))", [{ Rs + Rt + imm }]>,
    Extended<[{ 1101 1011 0 i[5:4] Rs 11 i[3] Rd i[2:0] Rt }]>;
def M2_acci : Accumulate<IntRegs, "+", RR, "add($Rs,$Rt)", [{ Rx + Rs + Rt }]>,
    Encoded<[{ 1110 1111 000 Rs 11 0 Rt 001 Rd }]>;
def M2_xor_xacc : Accumulate<IntRegs, "^", RR, "xor($Rs,$Rt)", [{ Rx ^ Rs ^ Rt }]>,
    Encoded<[{ 1110 1111 100 Rs 11 0 Rt 011 Rd }]>;
def M4_xor_xacc : Accumulate<DoubleRegs, "^", DD, "xor($Rs,$Rt)", [{ Rx ^ Rs ^ Rt }]>,
    Encoded<[{ 1100 1010 100 Rs 11 0 Rt 000 Rd }]>;

def : Pat<(add (one_use (add i32:$a, $b)), imm:$c), (S4_addaddi $a, $b, $c)>;
def : Pat<(add (one_use (add i32:$a, $b)), $x), (M2_acci $x, $a, $b)>;
def : Pat<(xor (one_use (xor i32:$a, $b)), $x), (M2_xor_xacc $x, $a, $b)>;
def : Pat<(xor (one_use (xor i64:$a, $b)), $x), (M4_xor_xacc $x, $a, $b)>;

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

def A2_sxtb : Word<ALU32, R, "sxtb($Rs)", [{ signed(Rs, 8) }]>, Encoded<[{ 0111 0000 101 Rs 11 0 00000 000 Rd }]>;
def A2_sxth : Word<ALU32, R, "sxth($Rs)", [{ signed(Rs, 16) }]>, Encoded<[{ 0111 0000 111 Rs 11 0 00000 000 Rd }]>;
def A2_zxth : Word<ALU32, R, "zxth($Rs)", [{ wrap(Rs, 16) }]>, Encoded<[{ 0111 0000 110 Rs 11 0 00000 000 Rd }]>;
def A2_sxtw : Double<XTYPE, R, "sxtw($Rs)", [{ signed(Rs) }]>, Encoded<[{ 1000 0100 010 Rs 11 0 00000 000 Rd }]>;

let Types = Words in {
  def : Pat<(sext i8:$a), (A2_sxtb $a)>;
  def : Pat<(sext i16:$a), (A2_sxth $a)>;
  def : Pat<(zext i8:$a), (A2_andir $a, 255)>;
  def : Pat<(zext i16:$a), (A2_zxth $a)>;
  def : Pat<(trunc $a), (value $a)>;
}
def : Pat<(and i32:$a, 0xffff), (A2_zxth $a)>;
def : Pat<(i64 (sext i32:$a)), (A2_sxtw $a)>;
def : Pat<(i32 (trunc i64:$a)), (Lo $a)>;

// Left as a pair, a word that is only taken out again costs nothing.
defvar Zero = (A2_tfrsi 0);
def : Pat<(i64 (zext i32:$a)), (pair $a, Zero)>;
def : Pat<(and i64:$a, 0xffffffff), (pair (Lo $a), Zero)>;
def : Pat<(lshr i64:$a, 32), (pair (Hi $a), Zero)>;
def : Pat<(shl i64:$a, 32), (pair Zero, (Lo $a))>;
let When = [{ known_zero(low, 0xffffffff << 32) && known_zero(high, 0xffffffff) }] in
def : Pat<(or i64:$low, $high), (pair (Lo $low), (Hi $high))>;
