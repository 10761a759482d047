// Fences, and the A extension.

let hasSideEffects = true in def FENCE : Instruction<(outs), (ins), "fence rw, rw", [{ () }]>;
def : Pat<(fence), (FENCE)>;

// `new` is what it stores, where `Old` is what it found.
multiclass MemoryOperation<Op op, string mnemonic, ValueType Int, code new> {
  let hasSideEffects = true in
  def "" : Instruction<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), mnemonic # ".aqrl $rd, $rs2, ($rs1)",
                       [{ store(rs1, Bits, New); Old }]> {
    int Bits = Int.Width;
    code Old = [{ signed(load(rs1, Bits)) }];
    code New = new;
  }
  def : Pat<(Int (op $address, $a)), (!cast<Instruction>(NAME) $address, $a)>;
}

multiclass Updates<ValueType Int, string size> {
  defm _SWAP : MemoryOperation<atomic_swap, "amoswap." # size, Int, [{ rs2 }]>;
  defm _ADD : MemoryOperation<atomic_add, "amoadd." # size, Int, [{ Old + rs2 }]>;
  defm _AND : MemoryOperation<atomic_and, "amoand." # size, Int, [{ Old & rs2 }]>;
  defm _OR : MemoryOperation<atomic_or, "amoor." # size, Int, [{ Old | rs2 }]>;
  defm _XOR : MemoryOperation<atomic_xor, "amoxor." # size, Int, [{ Old ^ rs2 }]>;
  def : Pat<(Int (atomic_sub $address, $a)), (!cast<Instruction>(NAME # "_ADD") $address, (SUB X0, $a))>;
}
let Predicates = [HasZaamo] in defm AMO_W : Updates<i32, "w">;
let Predicates = [HasZaamo, RV64] in defm AMO_D : Updates<i64, "d">;

multiclass CompareSwap<ValueType Int, string size> {
  // One instruction to the engine, since a spill between the reservation and the store could make it fail for ever.
  let hasSideEffects = true, Size = 20, Constraints = "@earlyclobber $rd, @earlyclobber $differs" in
  def _CAS : Instruction<(outs GPR:$rd, GPR:$differs), (ins GPR:$rs1, GPR:$expected, GPR:$new),
      "1:\tlr." # size # ".aqrl $rd, ($rs1)\n\txor $differs, $rd, $expected\n\tbnez $differs, 2f\n\t" #
      "sc." # size # ".rl $differs, $new, ($rs1)\n\tbnez $differs, 1b\n2:", [{
    let old = signed(load(rs1, Bits));
    if old == signed(expected) { store(rs1, Bits, new) };
    (old, old ^ expected)
  }]> {
    int Bits = Int.Width;
  }
  def : Pat<(Int (compare_swap $address, $a, $b)), (!cast<Instruction>(NAME # "_CAS") $address, $a, $b)>;
}
let Predicates = [HasZalrsc] in defm AMO_W : CompareSwap<i32, "w">;
let Predicates = [HasZalrsc, RV64] in defm AMO_D : CompareSwap<i64, "d">;
