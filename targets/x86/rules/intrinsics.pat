// The `llvm.x86` intrinsics that take no vectors.

let hasSideEffects = true in {
  def PAUSE : Plain<"pause", [{ 0xf3, 0x90 }]>;
  def LFENCE : Plain<"lfence", [{ 0x0f, 0xae, 0xe8 }]>;
  def SFENCE : Plain<"sfence", [{ 0x0f, 0xae, 0xf8 }]>;
}
multiclass EffectIntrinsic<Instruction instruction> {
  let isLaneWise = false in def "" : Op<(isVoid), [{ () }]>;
  def : Pat<(!cast<Op>(NAME)), (instruction)>;
}
defm int_x86_sse2_pause : EffectIntrinsic<PAUSE>;
defm int_x86_sse2_lfence : EffectIntrinsic<LFENCE>;
defm int_x86_sse2_mfence : EffectIntrinsic<MFENCE>;
defm int_x86_sse_sfence : EffectIntrinsic<SFENCE>;

// What an extended control register holds is up to the system. Proofs and the simulator have this in its place,
// which for register 0 says that x87 and SSE are enabled.
def control_register : Fn<(ops $index), [{ index << 32 | 0b11 }]>;
let hasSideEffects = true in
def XGETBV : Instruction<(outs FixedRegister<GR32, RAX>:$low, FixedRegister<GR32, RDX>:$high), (ins FixedRegister<GR32, RCX>:$index),
                         "xgetbv", [{ (control_register(index), control_register(index) >> 32) }]>, Encoded<[{ 0x0f, 0x01, 0xd0 }]>;
let isLaneWise = false in def int_x86_xgetbv : Op<(i64 i32:$index), [{ control_register(index) }]>;
def : Pat<(int_x86_xgetbv $index), (OR64rr (XGETBV:$halves $index), (SHL64ri (output 1, $halves), 32))>;

// One instruction on two general registers.
multiclass ScalarIntrinsic<Instruction instruction, ValueType first, ValueType second> {
  let isLaneWise = false in def "" : Op<(first first:$a, second:$b), instruction.Semantics>;
  def : Pat<(!cast<Op>(NAME) $a, $b), (instruction $a, $b)>;
}

// CRC-32C, from the lowest bit of `b` up.
foreach s = AllSizes in {
  defvar sum = !if(!eq(s, Quad), Quad, Long);
  let Constraints = "$dst = $a" in
  def CRC#s.Bits#rr : Integer<s, (outs sum.Part:$dst), (ins sum.Part:$a, s.Part:$b), "crc32" # s.Suffix # " $b, $dst", [{
    fold(width(b), wrap(a, 32), |crc, i| crc >> 1 ^ if bit(crc ^ b >> i, 0) { 0x82f63b78 } else { 0 })
  }], !if(!eq(s, Word), "0x66, ", "") # "0xf2, rex(is_quad), 0x0f, 0x38, 1111000 w, modrm(dst, b)">;
  defm int_x86_sse42_crc32_#sum.Bits#_#s.Bits : ScalarIntrinsic<Named<"CRC", s, "rr">.I, sum.Type, s.Type>;
}

// `b` says where the low bits of `a` go, or which of its bits go low.
class ByMask<OperandSize s, string mnemonic, int prefix, code semantics>
    : Integer<s, (outs s.Part:$dst), (ins s.Part:$a, s.Part:$b), mnemonic # s.Suffix # " $b, $a, $dst", semantics,
              "vex(0, " # prefix # ", 2, is_quad, a), 0xf5, modrm(dst, b)"> {
  let Predicates = [HasBMI2];
}
foreach s = WideSizes in {
  def PDEP#s.Bits#rr : ByMask<s, "pdep", 3, [{ vector(width(b), 1, |i| b >> i & a >> popcount(b & (1 << i) - 1)) }]>;
  def PEXT#s.Bits#rr : ByMask<s, "pext", 2, [{ fold(width(b), 0, |low, i| low | int(bit(a & b, i)) << popcount(b & (1 << i) - 1)) }]>;
  defm int_x86_bmi_pdep_#s.Bits : ScalarIntrinsic<Named<"PDEP", s, "rr">.I, s.Type, s.Type>;
  defm int_x86_bmi_pext_#s.Bits : ScalarIntrinsic<Named<"PEXT", s, "rr">.I, s.Type, s.Type>;
}
