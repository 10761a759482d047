// Registers and immediates.

foreach i = 0...12 in def R#i : Register<"r" # i>, RegisterNumber<i>;
def SP : Register<"sp">, RegisterNumber<13>;
def LR : Register<"lr">, RegisterNumber<14>;

// Each double register is two single ones.
foreach i = 0...31 in def S#i : Register<"s" # i>, RegisterNumber<i>;
foreach i = 0...15 in
def D#i : Register<"d" # i, [!cast<Register>("S" # !mul(i, 2)), !cast<Register>("S" # !add(!mul(i, 2), 1))]>,
    RegisterNumber<i>;

// The bits above an i1, i8 or i16 are unknown.
def GPR : RegisterClass<[i32, i1, i8, i16], [R0, R1, R2, R3, R12, LR, R4, R5, R6, R7, R8, R9, R10, R11]>;
// Thumb takes the stack pointer in few places, and most of its short forms take only the first eight registers.
def GPRsp : RegisterClass<GPR.Types, !listconcat(GPR.Members, [SP])>;
def LowGPR : RegisterClass<GPR.Types, [R0, R1, R2, R3, R4, R5, R6, R7]>;
// What a function restores as it returns.
def SavedGPR : RegisterClass<GPR.Types, [R4, R5, R6, R7, R8, R9, R10, R11]>;
// What survives the epilogue before a tail call.
def GPRTail : RegisterClass<GPR.Types, [R0, R1, R2, R3, R12]>;
// Accesses to two words take an even register and the next. They get these, which spares the allocator pairs.
foreach i = 0...3 in def OnlyR#i : RegisterClass<GPR.Types, [!cast<Register>("R" # i)]>;
let Predicates = [UsesVFP] in {
  def SPR : RegisterClass<[f32], !foreach(i, !range(32), !cast<Register>("S" # i))>;
  let Alignment = 4, Halves = SPR in
  def DPR : RegisterClass<[f64], !foreach(i, !range(16), !cast<Register>("D" # i))>;
}

// In A32 a modified immediate is a byte, rotated by an even number of bits. In Thumb it is a byte that is shifted by
// any number, or repeated in each halfword or each byte. All ones are left out, since the opposite instruction is shorter.
def is_rotated_byte : Fn<(ops $v), [{
  let turned = wrap(v << 8 | v >> 24, 32);
  v >> (trailing_zeros(v, 32) & 30) < 256 || turned >> (trailing_zeros(turned, 32) & 30) < 256
}]>;
def is_spread_byte : Fn<(ops $v), [{
  let (low, high) = (v & 0xff, v >> 8 & 0xff);
  v >> trailing_zeros(v, 32) < 256 || v >> 16 == v & 0xffff && (low == 0 || high == 0 || low == high && low != 0xff)
}]>;
def is_modified : Fn<(ops $v), [{ if InThumb == 1 { is_spread_byte(v) } else { is_rotated_byte(v) } }]>;
class ModifiedField : Decoded<12, [{
  let (byte, how) = (wrap(field, 8), field >> 8);
  if InThumb == 0 { wrap(byte * 0x100000001 >> 2 * how, 32) }
  else if how > 3 { (byte | 0x80) << 32 - (field >> 7) }
  else { byte * (if how == 0 { 1 } else if how == 1 { 0x10001 } else if how == 2 { 0x1000100 } else { 0x1010101 }) }
}]>;
def modified : UImm<32>, ModifiedField { let Valid = [{ is_modified(imm) }]; }
// Thumb also adds and subtracts any twelve bits.
def is_addend : Fn<(ops $v), [{ InThumb == 1 && v < 4096 || is_modified(v) }]>;
def addend : UImm<32>, ModifiedField { let Valid = [{ is_addend(imm) }]; }

def negative : Fn<(ops $c), [{ wrap(-signed(c), 32) }]>;
def inverse : Fn<(ops $c), [{ wrap(!signed(c), 32) }]>;
def negated_modified : ImmLeaf<[{ is_modified(negative(imm)) && !is_modified(imm) }]>;
def negated_addend : ImmLeaf<[{ is_addend(negative(imm)) && !is_addend(imm) }]>;
def inverted_modified : ImmLeaf<[{ is_modified(inverse(imm)) && !is_modified(imm) }]>;

def uimm5 : UImm<5>;
def uimm16 : UImm<16>;
def distance : UImm<5> { let Valid = [{ imm > 0 }]; }

// The barrel shifter. From a register it takes the low byte as the amount.
def shifter : UImm<2> { let Names = ["lsl", "lsr", "asr", "ror"]; }
defvar LSL = 0;
defvar LSR = 1;
defvar ASR = 2;
defvar ROR = 3;
def shifted : Fn<(ops $x, $how, $n), [{
  wrap(if how == LSL { x << min(n, 32) }
       else if how == LSR { x >> n }
       else if how == ASR { signed(x) >> n }
       else { x >> n % 32 | x << 32 - n % 32 }, 32)
}]>;

def ShiftedByConstant : ComplexPattern<[
  Form<(shl i32:$x, distance:$n), (ops $x, LSL, $n)>,
  Form<(lshr i32:$x, distance:$n), (ops $x, LSR, $n)>,
  Form<(ashr i32:$x, distance:$n), (ops $x, ASR, $n)>,
  Form<(fshr i32:$x, $x, distance:$n), (ops $x, ROR, $n)>,
  Form<(fshl i32:$x, $x, distance:$n), (ops $x, ROR, [{ 32 - n }])>,
]>;
def ShiftedByRegister : ComplexPattern<[
  Form<(shl i32:$x, $n), (ops $x, LSL, $n)>,
  Form<(lshr i32:$x, $n), (ops $x, LSR, $n)>,
  Form<(ashr i32:$x, $n), (ops $x, ASR, $n)>,
]>;
