// Fences, exclusive accesses, and accesses to two words that must be one instruction.

let hasSideEffects = true in def DMB : Instruction<(outs), (ins), "dmb ish", [{ () }]>, Encoded<[{ 0xf57ff05b }]>;
def : Pat<(fence), (DMB)>;

// One instruction to the engine, since a spill between the two exclusive accesses could make the store fail for ever.
class CompareSwap<dag outputs, dag inputs, string read, string compare, string write, code attempt, code semantics>
    : Instruction<
        !con(outputs, (outs GPR:$failed)), !con((ins GPR:$rn), inputs),
        "dmb ish\n1:\t" # read # ", [$rn]\n\tmov $failed, #0\n\t" # compare # "\n\tbne 2f\n\t" #
        write # ", [$rn]\n\tcmp $failed, #0\n\tbne 1b\n2:\tdmb ish", semantics>,
      Encoded<[{ 0xf57ff05b, attempt, 0xf57ff05b }]> {
  let hasSideEffects = true;
  let Clobbers = [NZCV, NZ];
  let isAlias = true;
}

class NarrowCompareSwap<string size, bits<2> opcode, int width> : CompareSwap<
    (outs GPR:$old), (ins GPR:$expected, GPR:$new), "ldrex" # size # " $old", "cmp $old, $expected",
    "strex" # size # " $failed, $new",
    [{ 0xe1 1 opcode 1 rn old 0xf9f, 0xe3a0 failed 0x000, 0xe15 old 0x000 expected, 0x1a000002,
       0xe1 1 opcode 0 rn failed 0xf9 new, 0xe35 failed 0x0000, 0x1afffff8 }],
    [{ let found = load(rn, Bits); if found == expected { store(rn, Bits, new) }; (found, 0) }]> {
  int Bits = width;
  let Constraints = "@earlyclobber $old, @earlyclobber $failed";
}
def CASB : NarrowCompareSwap<"b", 0b10, 8>;
def CASH : NarrowCompareSwap<"h", 0b11, 16>;
def CAS : NarrowCompareSwap<"", 0b00, 32>;
def : Pat<(i8 (compare_swap $address, $a, $b)), (CASB $address, (UXTB $a), $b)>;
def : Pat<(i16 (compare_swap $address, $a, $b)), (CASH $address, (UXTH $a), $b)>;
def : Pat<(i32 (compare_swap $address, $a, $b)), (CAS $address, $a, $b)>;

let Constraints = "@earlyclobber $old0, @earlyclobber $old1, @earlyclobber $failed" in
def CASD : CompareSwap<
    (outs OnlyR0:$old0, OnlyR1:$old1), (ins GPR:$expected0, GPR:$expected1, OnlyR2:$new0, OnlyR3:$new1),
    "ldrexd $old0, $old1", "cmp $old0, $expected0\n\tcmpeq $old1, $expected1", "strexd $failed, $new0, $new1",
    [{ 0xe1b rn old0 0xf9f, 0xe3a0 failed 0x000, 0xe15 old0 0x000 expected0, 0x015 old1 0x000 expected1, 0x1a000002,
       0xe1a rn failed 0xf9 new0, 0xe35 failed 0x0000, 0x1afffff7 }], [{
  let found = load(rn, 64);
  if found == (expected1 << 32 | expected0) { store(rn, 64, new1 << 32 | new0) };
  (found, found >> 32, 0)
}]>;
def : Pat<(i64 (compare_swap $address, SplitA, SplitB)), (BothOutputs (CASD $address, $a0, $a1, $b0, $b1))>;

let hasSideEffects = true in {
  class LoadBoth<string mnemonic> : Instruction<(outs OnlyR0:$low, OnlyR1:$high), (ins GPR:$rn), mnemonic # " $low, $high, [$rn]",
                                                [{ let both = load(rn, 64); (both, both >> 32) }]>;
  def LDREXD : LoadBoth<"ldrexd">, Encoded<[{ 1110 0001 1011 rn low 1111 1001 1111 }]>;
  def LDRD : LoadBoth<"ldrd">, Encoded<[{ 1110 0001 1100 rn low 0000 1101 0000 }]>;
  def STRD : Instruction<(outs), (ins OnlyR2:$low, OnlyR3:$high, GPR:$rn), "strd $low, $high, [$rn]",
                         [{ store(rn, 64, high << 32 | low) }]>, Encoded<[{ 1110 0001 1100 rn low 0000 1111 0000 }]>;
}
def : Pat<(i64 (atomic_load $address)), (BothOutputs (LDREXD $address))>;
def : Pat<(i64 (volatile_load $address)), (BothOutputs (LDRD $address))>;
def : Pat<(volatile_store (i64 SplitA), $address), (STRD $a0, $a1, $address)>;
