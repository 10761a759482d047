// Fences, exclusive accesses, and accesses to two words that must be one instruction.

// Whom a barrier is for: the processors that share memory, or the whole system, which is all that a microcontroller knows.
def domain : UImm<1> { let Names = ["ish", "sy"]; }
defvar A32Barrier = [{ 0xf57ff05 1 scope 11 }];
defvar T32Barrier = [{ 0xf3bf8f5 1 scope 11 }];
let hasSideEffects = true in
def DMB : Instruction<(outs), (ins domain:$scope), "dmb $scope", [{ () }]>, Encodes<A32Barrier, T32Barrier>;

// One instruction to the engine, since a spill between the two exclusive accesses could make the store fail for ever.
class CompareSwap<dag outputs, dag inputs, string read, string compare, string write, code a32, code t32, code semantics>
    : Instruction<
        !con(outputs, (outs GPR:$failed)), !con((ins domain:$scope, GPR:$rn), inputs),
        "dmb $scope\n1:\t" # read # ", [$rn]\n\tmov $failed, #0\n\t" # compare # "\n\tbne 2f\n\t" #
        write # ", [$rn]\n\tteq $failed, #0\n\tbne 1b\n2:\tdmb $scope", semantics>,
      Encodes<[{ A32Barrier, a32, A32Barrier }], [{ T32Barrier, t32, T32Barrier }]> {
  let hasSideEffects = true;
  let Clobbers = [NZCV, NZ];
  let isAlias = true;
}

class NarrowCompareSwap<string size, bits<2> opcode, int width, code t32_read, code t32_write> : CompareSwap<
    (outs GPR:$old), (ins GPR:$expected, GPR:$new), "ldrex" # size # " $old", "teq $old, $expected",
    "strex" # size # " $failed, $new",
    [{ 0xe1 1 opcode 1 rn old 0xf9f, 0xe3a0 failed 0x000, 0xe13 old 0x000 expected, 0x1a000002,
       0xe1 1 opcode 0 rn failed 0xf9 new, 0xe33 failed 0x0000, 0x1afffff8 }],
    [{ t32_read, 0xf04f0 failed 0x00, 0xea9 old 0x0f0 expected, 0xd104, t32_write, 0xf09 failed 0x0f00, 0xd1f3 }],
    [{ let found = load(rn, Bits); if found == expected { store(rn, Bits, new) }; (found, 0) }]> {
  int Bits = width;
  let Constraints = "@earlyclobber $old, @earlyclobber $failed";
}
def CASB : NarrowCompareSwap<"b", 0b10, 8, [{ 0xe8d rn old 0xf4f }], [{ 0xe8c rn new 0xf4 failed }]>;
def CASH : NarrowCompareSwap<"h", 0b11, 16, [{ 0xe8d rn old 0xf5f }], [{ 0xe8c rn new 0xf5 failed }]>;
def CAS : NarrowCompareSwap<"", 0b00, 32, [{ 0xe85 rn old 0xf00 }], [{ 0xe84 rn new failed 0x00 }]>;

foreach scope = [0, 1] in
let Predicates = [!if(scope, IsMClass, IsAClass)] in {
  def : Pat<(fence), (DMB scope)>;
  def : Pat<(i8 (compare_swap $address, $a, $b)), (CASB scope, $address, (UXTB $a), $b)>;
  def : Pat<(i16 (compare_swap $address, $a, $b)), (CASH scope, $address, (UXTH $a), $b)>;
  def : Pat<(i32 (compare_swap $address, $a, $b)), (CAS scope, $address, $a, $b)>;
}

let Predicates = [IsAClass], Constraints = "@earlyclobber $old0, @earlyclobber $old1, @earlyclobber $failed" in
def CASD : CompareSwap<
    (outs OnlyR0:$old0, OnlyR1:$old1), (ins GPR:$expected0, GPR:$expected1, OnlyR2:$new0, OnlyR3:$new1),
    "ldrexd $old0, $old1", "teq $old0, $expected0\n\tbne 2f\n\tteq $old1, $expected1", "strexd $failed, $new0, $new1",
    [{ 0xe1b rn old0 0xf9f, 0xe3a0 failed 0x000, 0xe13 old0 0x000 expected0, 0x1a000004, 0xe13 old1 0x000 expected1,
       0x1a000002, 0xe1a rn failed 0xf9 new0, 0xe33 failed 0x0000, 0x1afffff6 }],
    [{ 0xe8d rn old0 old1 0x7f, 0xf04f0 failed 0x00, 0xea9 old0 0x0f0 expected0, 0xd107, 0xea9 old1 0x0f0 expected1,
       0xd104, 0xe8c rn new0 new1 0x7 failed, 0xf09 failed 0x0f00, 0xd1f0 }], [{
  let found = load(rn, 64);
  if found == (expected1 << 32 | expected0) { store(rn, 64, new1 << 32 | new0) };
  (found, found >> 32, 0)
}]>;
def : Pat<(i64 (compare_swap $address, SplitA, SplitB)), (BothOutputs (CASD 0, $address, $a0, $a1, $b0, $b1))>;

let hasSideEffects = true in {
  class LoadBoth<string mnemonic> : Instruction<(outs OnlyR0:$low, OnlyR1:$high), (ins GPR:$rn), mnemonic # " $low, $high, [$rn]",
                                                [{ let both = load(rn, 64); (both, both >> 32) }]>;
  let Predicates = [IsAClass] in
  def LDREXD : LoadBoth<"ldrexd">, Encodes<[{ 0xe1b rn low 0xf9f }], [{ 0xe8d rn low high 0x7f }]>;
  let isAlias = true in {
    def LDRD : LoadBoth<"ldrd">, Encodes<[{ 0xe1c rn low 0x0d0 }], [{ 0xe9d rn low high 0x00 }]>;
    def STRD : Instruction<(outs), (ins OnlyR2:$low, OnlyR3:$high, GPR:$rn), "strd $low, $high, [$rn]",
                           [{ store(rn, 64, high << 32 | low) }]>,
        Encodes<[{ 0xe1c rn low 0x0f0 }], [{ 0xe9c rn low high 0x00 }]>;
  }
}
def : Pat<(i64 (atomic_load $address)), (BothOutputs (LDREXD $address))>;
def : Pat<(i64 (volatile_load $address)), (BothOutputs (LDRD $address))>;
def : Pat<(volatile_store (i64 SplitA), $address), (STRD $a0, $a1, $address)>;
