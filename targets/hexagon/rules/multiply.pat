// Multiplication, and the library's division.

let Cost = 2 in {
  def M2_mpyi : Operator<"mpyi", [{ Rs * Rt }], XTYPE>, Encoded<[{ 1110 1101 000 Rs 11 0 Rt 000 Rd }]>;
  def M2_mpysip : Word<XTYPE, (ins IntRegs:$Rs, u8_ext:$imm), "+mpyi($Rs,#$imm)", [{ Rs * imm }]>,
      Extended<[{ 1110 0000 000 Rs 11 0 i[7:0] Rd }]>;
  def M2_maci : Accumulate<IntRegs, "+", RR, "mpyi($Rs,$Rt)", [{ Rx + Rs * Rt }]>,
      Encoded<[{ 1110 1111 000 Rs 11 0 Rt 000 Rd }]>;
  def M2_macsip : Accumulate<IntRegs, "+", (ins IntRegs:$Rs, u8_ext:$imm), "mpyi($Rs,#$imm)", [{ Rx + Rs * imm }]>,
      Extended<[{ 1110 0001 000 Rs 11 0 i[7:0] Rd }]>;
  def M2_macsin : Accumulate<IntRegs, "-", (ins IntRegs:$Rs, u8_ext:$imm), "mpyi($Rs,#$imm)", [{ Rx - Rs * imm }]>,
      Extended<[{ 1110 0001 100 Rs 11 0 i[7:0] Rd }]>;
  def M4_mpyrr_addi : Word<XTYPE, !con((ins u6_ext:$imm), RR), "add(#$imm,mpyi($Rs,$Rt))", [{ imm + Rs * Rt }]>,
      Extended<[{ 1101 0111 0 i[5:4] Rs 11 i[3] Rt i[2:0] Rd }]>;
  def M2_mpy_up : Operator<"mpy", [{ signed(Rs) * signed(Rt) >> 32 }], XTYPE>,
      Encoded<[{ 1110 1101 000 Rs 11 0 Rt 001 Rd }]>;
  def M2_mpyu_up : Operator<"mpyu", [{ Rs * Rt >> 32 }], XTYPE>, Encoded<[{ 1110 1101 010 Rs 11 0 Rt 001 Rd }]>;
  def M2_dpmpyss_s0 : Double<XTYPE, RR, "mpy($Rs,$Rt)", [{ signed(Rs) * signed(Rt) }]>,
      Encoded<[{ 1110 0101 000 Rs 11 0 Rt 000 Rd }]>;
  def M2_dpmpyuu_s0 : Double<XTYPE, RR, "mpyu($Rs,$Rt)", [{ Rs * Rt }]>, Encoded<[{ 1110 0101 010 Rs 11 0 Rt 000 Rd }]>;
  def M2_dpmpyuu_acc_s0 : Accumulate<DoubleRegs, "+", RR, "mpyu($Rs,$Rt)", [{ Rx + Rs * Rt }]>,
      Encoded<[{ 1110 0111 010 Rs 11 0 Rt 000 Rd }]>;
}

// A larger factor is better in a register, which can be set outside a loop.
def factor : ImmLeaf<[{ imm < 256 }]>;
let Types = Words in {
  def : Pat<(mul $a, $b), (M2_mpyi $a, $b)>;
  def : Pat<(mul $a, factor:$c), (M2_mpysip $a, $c)>;
  def : Pat<(sub $x, (one_use (mul $a, factor:$c))), (M2_macsin $x, $a, $c)>;
}
def : Pat<(add i32:$x, (one_use (mul $a, $b))), (M2_maci $x, $a, $b)>;
def : Pat<(add i32:$x, (one_use (mul $a, factor:$c))), (M2_macsip $x, $a, $c)>;
def : Pat<(add (one_use (mul i32:$a, $b)), imm:$c), (M4_mpyrr_addi $c, $a, $b)>;
def : Pat<(mulhs i32:$a, $b), (M2_mpy_up $a, $b)>;
def : Pat<(mulhu i32:$a, $b), (M2_mpyu_up $a, $b)>;

// Long multiplication, less the products of high words that are known to be zero.
def is_word : Fn<(ops $x), [{ known_zero(x, 0xffffffff << 32) }]>;
defvar LowProduct = (M2_dpmpyuu_s0 (Lo $a), (Lo $b));
def : Pat<(mul i64:$a, $b),
          (pair (Lo LowProduct), (M2_maci (M2_maci (Hi LowProduct), (Hi $a), (Lo $b)), (Lo $a), (Hi $b)))>;
let When = [{ is_word(b) }] in
def : Pat<(mul i64:$a, $b), (pair (Lo LowProduct), (M2_maci (Hi LowProduct), (Hi $a), (Lo $b)))>;
let When = [{ is_word(a) && is_word(b) }] in {
  def : Pat<(mul i64:$a, $b), LowProduct>;
  def : Pat<(add i64:$x, (one_use (mul $a, $b))), (M2_dpmpyuu_acc_s0 $x, (Lo $a), (Lo $b))>;
}
def : Pat<(i64 (mul (sext i32:$a), (sext i32:$b))), (M2_dpmpyss_s0 $a, $b)>;

// There is no divider, and the run-time library has names of its own.
class HexagonLibcall<Op op, ValueType ty, string name> : LibcallFor<op, "__hexagon_" # name, (ty ty:$a, ty:$b)> {
  let Cost = 39;
}
class Divide<Op op, ValueType ty, string name> : Lower<(op ty:$a, $b), (HexagonLibcall<op, ty, name> $a, $b)>;
foreach t = LibraryIntegers[0...1] in {
  def : Divide<udiv, t.Type, "udiv" # t.Mode # "3">;
  def : Divide<sdiv, t.Type, "div" # t.Mode # "3">;
  def : Divide<urem, t.Type, "umod" # t.Mode # "3">;
  def : Divide<srem, t.Type, "mod" # t.Mode # "3">;
}
