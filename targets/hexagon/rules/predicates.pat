// Compares, predicate registers and selects.

class Predication<IType type, dag inputs, string text, code semantics>
    : HInst<type, (outs PredRegs:$Pd), inputs, "$Pd = " # text, semantics>;
class Test<IType type, dag inputs, string text, code holds> : Predication<type, inputs, text, [{ -int(Holds) }]> {
  code Holds = holds;
}

// A compare of two words, as `NAME`, and of a word with a number, as `NAMEi`.
multiclass Compare<CondCode p, string name, Extendable number, string with_register, string with_number, code holds> {
  defvar negated = !if(!eq(!substr(name, 0, 1), "!"), "1", "0");
  def "" : Test<ALU32, RR, name # "($Rs,$Rt)", holds>, Encoded<[{ 1111 0010 with_register Rs 11 0 Rt 000 negated 00 Pd }]>;
  def i : Test<ALU32, (ins IntRegs:$Rs, number:$Rt), name # "($Rs,#$Rt)", holds>,
      Extended<"0111 0101 " # with_number # " Rs 11 i[8:0] " # negated # "00 Pd", "Rt">;
  def : Pat<(icmp p, i32:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
  def : Pat<(icmp p, i32:$a, imm:$c), (!cast<Instruction>(NAME # "i") $a, $c)>;
}
defm C2_cmpeq : Compare<eq, "cmp.eq", s10_ext, "000", "00 i[9]", [{ Rs == Rt }]>;
defm C2_cmpgt : Compare<sgt, "cmp.gt", s10_ext, "010", "01 i[9]", [{ signed(Rs) > signed(Rt) }]>;
defm C2_cmpgtu : Compare<ugt, "cmp.gtu", u9_ext, "011", "100", [{ Rs > Rt }]>;
defm C4_cmpneq : Compare<ne, "!cmp.eq", s10_ext, "000", "00 i[9]", [{ Rs != Rt }]>;
defm C4_cmplte : Compare<sle, "!cmp.gt", s10_ext, "010", "01 i[9]", [{ signed(Rs) <= signed(Rt) }]>;
defm C4_cmplteu : Compare<ule, "!cmp.gtu", u9_ext, "011", "100", [{ Rs <= Rt }]>;

def : Pat<(icmp slt, i32:$a, imm:$c), (C4_cmpltei $a, [{ signed(c) - 1 }])> { let When = [{ c != sign_mask(c) }]; }
def : Pat<(icmp ult, i32:$a, imm:$c), (C4_cmplteui $a, [{ c - 1 }])> { let When = [{ c != 0 }]; }

def C2_cmpeqp : Test<XTYPE, DD, "cmp.eq($Rs,$Rt)", [{ Rs == Rt }]>, Encoded<[{ 1101 0010 100 Rs 11 0 Rt 000 000 Pd }]>;
def C2_cmpgtp : Test<XTYPE, DD, "cmp.gt($Rs,$Rt)", [{ signed(Rs) > signed(Rt) }]>,
    Encoded<[{ 1101 0010 100 Rs 11 0 Rt 010 000 Pd }]>;
def C2_cmpgtup : Test<XTYPE, DD, "cmp.gtu($Rs,$Rt)", [{ Rs > Rt }]>, Encoded<[{ 1101 0010 100 Rs 11 0 Rt 100 000 Pd }]>;
def : Pat<(icmp eq, i64:$a, $b), (C2_cmpeqp $a, $b)>;
def : Pat<(icmp sgt, i64:$a, $b), (C2_cmpgtp $a, $b)>;
def : Pat<(icmp ugt, i64:$a, $b), (C2_cmpgtup $a, $b)>;

// The same on the low byte or halfword, which then need not be extended.
multiclass NarrowCompare<ValueType ty, CondCode p, string name, Immediate number, bits<3> with_register,
                         code with_number, code holds> {
  defvar is_half = !eq(ty, i16);
  def "" : Test<XTYPE, RR, name # "($Rs,$Rt)", holds>, Encoded<[{ 1100 0111 110 Rs 11 0 Rt with_register 000 Pd }]> {
    int n = ty.Width;
    code second = [{ Rt }];
  }
  def i : Test<XTYPE, (ins IntRegs:$Rs, number:$Rt), name # "($Rs,#$Rt)", holds>,
      Encoded<[{ 1101 1101 with_number 0 is_half 0 Pd }]> {
    int n = ty.Width;
    code second = !if(number.isSigned, [{ signed(Rt) }], [{ Rt }]);
  }
  def : Pat<(icmp p, ty:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
  def : Pat<(icmp p, ty:$a, number:$c), (!cast<Instruction>(NAME # "i") $a, $c)>;
}
foreach size = ["b", "h"] in {
  defvar ty = !if(!eq(size, "b"), i8, i16);
  defvar name = "cmp" # size;
  defvar opcodes = !if(!eq(ty, i8), [0b110, 0b010, 0b111], [0b011, 0b100, 0b101]);
  defm A4_#name#eq : NarrowCompare<ty, eq, name # ".eq", !if(!eq(ty, i8), u8, s8), opcodes[0], [{ 000 Rs 11 0 Rt }],
                                   [{ wrap(Rs, n) == wrap(second, n) }]>;
  defm A4_#name#gt : NarrowCompare<ty, sgt, name # ".gt", s8, opcodes[1], [{ 001 Rs 11 0 Rt }],
                                   [{ signed(Rs, n) > signed(second, n) }]>;
  defm A4_#name#gtu : NarrowCompare<ty, ugt, name # ".gtu", u7, opcodes[2], [{ 010 Rs 11 00 Rt }],
                                    [{ wrap(Rs, n) > wrap(second, n) }]>;
}

def C2_bitsclri : Test<XTYPE, (ins IntRegs:$Rs, u6:$imm), "bitsclr($Rs,#$imm)", [{ Rs & imm == 0 }]>,
    Encoded<[{ 1000 0101 100 Rs 11 imm 000 000 Pd }]>;
def C4_nbitsclri : Test<XTYPE, (ins IntRegs:$Rs, u6:$imm), "!bitsclr($Rs,#$imm)", [{ Rs & imm != 0 }]>,
    Encoded<[{ 1000 0101 101 Rs 11 imm 000 000 Pd }]>;
def : Pat<(icmp eq, (and i32:$a, u6:$mask), 0), (C2_bitsclri $a, $mask)>;
def : Pat<(icmp ne, (and i32:$a, u6:$mask), 0), (C4_nbitsclri $a, $mask)>;

//===----------------------------------------------------------------------===//
// Logic and moves
//===----------------------------------------------------------------------===//

defvar PP = (ins PredRegs:$Ps, PredRegs:$Pt);
def C2_and : Predication<CR, PP, "and($Ps,$Pt)", [{ Ps & Pt }]>,
    Encoded<[{ 0110 1011 000 000 Pt 11 0 000 Ps 000 000 Pd }]>;
def C2_or : Predication<CR, PP, "or($Ps,$Pt)", [{ Ps | Pt }]>,
    Encoded<[{ 0110 1011 001 000 Pt 11 0 000 Ps 000 000 Pd }]>;
def C2_xor : Predication<CR, PP, "xor($Ps,$Pt)", [{ Ps ^ Pt }]>,
    Encoded<[{ 0110 1011 010 000 Ps 11 0 000 Pt 000 000 Pd }]>;
def C2_andn : Predication<CR, PP, "and($Ps,!$Pt)", [{ Ps & !Pt }]>,
    Encoded<[{ 0110 1011 011 000 Pt 11 0 000 Ps 000 000 Pd }]>;
def C2_not : Predication<CR, (ins PredRegs:$Ps), "not($Ps)", [{ !Ps }]>,
    Encoded<[{ 0110 1011 110 000 Ps 11 0 00000 000 000 Pd }]>;
def C2_tfrrp : Predication<XTYPE, R, "$Rs", [{ Rs }]>, Encoded<[{ 1000 0101 010 Rs 11 0 00000 000 000 Pd }]>;
def C2_tfrpr : Word<XTYPE, (ins PredRegs:$Ps), "$Ps", [{ Ps }]>, Encoded<[{ 1000 1001 010 000 Ps 11 0 00000 000 Rd }]>;

def : Copy<PredRegs, PredRegs, (C2_or $source, $source)>;
def : Copy<PredRegs, IntRegs, (C2_tfrrp $source)>;
def : Copy<IntRegs, PredRegs, (C2_tfrpr $source)>;

def : Pat<(and i1:$a, $b), (C2_and $a, $b)>;
def : Pat<(or i1:$a, $b), (C2_or $a, $b)>;
def : Pat<(xor i1:$a, $b), (C2_xor $a, $b)>;
def : Pat<(not i1:$a), (C2_not $a)>;
def : Pat<(and i1:$a, (not $b)), (C2_andn $a, $b)>;
def : Pat<(i1 imm:$c), (C2_tfrrp (A2_tfrsi [{ c }]))>;
let Types = Words in def : Pat<(i1 (trunc $a)), (C2_tfrrp $a)>;

// Machine values have no poison for a select to shield.
def : Pat<(select $c, i1:$a, $b), (C2_or (C2_and $a, $c), (C2_andn $b, $c))>;
def : Pat<(select $a, i1:$b, 0), (C2_and $a, $b)>;
def : Pat<(select $a, 1, i1:$b), (C2_or $a, $b)>;

//===----------------------------------------------------------------------===//
// Selects
//===----------------------------------------------------------------------===//

// `mux` cannot read a new predicate, but a move under each outcome can. The one that may be extended comes first.
multiclass Mux<dag choices, string first, string second, code plain, code moves> {
  defvar inputs = !con((ins PredRegs:$Pu), choices);
  defvar semantics = [{ if bit(Pu, 0) { signed(Rs) } else { signed(Rt) } }];
  def new : HInst<TwoALU32, (outs IntRegs:$Rd), inputs,
                  "if (${Pu}.new) $Rd = " # first # "; if (!${Pu}.new) $Rd = " # second, semantics>, Encoded<moves> {
    let Forwarded = (ops $Pu);
    let Size = 12;
  }
  let DotNew = !cast<Instruction>(NAME # "new") in
  def "" : Word<ALU32, inputs, "mux($Pu," # first # "," # second # ")", semantics>, Encoded<plain>;
}
defm C2_mux : Mux<RR, "$Rs", "$Rt",
    [{ 1111 0100 000 Rs 11 0 Rt 0 Pu Rd }],
    [{ 0111 0100 0 Pu Rs 01 1 00000000 Rd, 0111 0100 1 Pu Rt 11 1 00000000 Rd }]>;
defm C2_muxir : Mux<(ins IntRegs:$Rs, s8_ext:$Rt), "$Rs", "#$Rt",
    ShortOrLong<[{ 0111 0011 0 Pu Rs 11 0 i[7:0] Rd }], "Rt">.Forms,
    ShortOrLong<[{ 0111 1110 1 Pu 0 i[11:8] 01 1 i[7:0] Rd, 0111 0100 0 Pu Rs 11 1 00000000 Rd }], "Rt">.Forms>;
defm C2_muxri : Mux<(ins s8_ext:$Rs, IntRegs:$Rt), "#$Rs", "$Rt",
    ShortOrLong<[{ 0111 0011 1 Pu Rt 11 0 i[7:0] Rd }], "Rs">.Forms,
    ShortOrLong<[{ 0111 1110 0 Pu 0 i[11:8] 01 1 i[7:0] Rd, 0111 0100 1 Pu Rt 11 1 00000000 Rd }], "Rs">.Forms>;
defm C2_muxii : Mux<(ins s8_ext:$Rs, s8:$Rt), "#$Rs", "#$Rt",
    ShortOrLong<[{ 0111 101 Pu Rt[7:1] 11 Rt[0] i[7:0] Rd }], "Rs">.Forms,
    ShortOrLong<[{ 0111 1110 0 Pu 0 i[11:8] 01 1 i[7:0] Rd, 0111 1110 1 Pu 0 Rt[7|7|7|7] 11 1 Rt Rd }], "Rs">.Forms>;

let Types = IntRegs.Types in def : Pat<(select $c, $a, $b), (C2_mux $c, $a, $b)>;
let Types = Words in {
  def : Pat<(select $c, $a, imm:$b), (C2_muxir $c, $a, $b)>;
  def : Pat<(select $c, imm:$a, $b), (C2_muxri $c, $a, $b)>;
  def : Pat<(select $c, imm:$a, s8:$b), (C2_muxii $c, $a, $b)>;
  def : Pat<(zext i1:$c), (C2_muxii $c, 1, 0)>;
  def : Pat<(sext i1:$c), (C2_muxii $c, -1, 0)>;
}
