// Fences, and the A extension.

let hasSideEffects = true in def FENCE : NoOperands<"fence rw, rw", 0x0330000f>;
def : Pat<(fence), (FENCE)>;

// `new` is what it stores, where `Old` is what it found.
multiclass MemoryOperation<Op op, string mnemonic, bits<5> funct5, ValueType Int, code new> {
  let hasSideEffects = true in
  def "" : Instruction<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), mnemonic # ".aqrl $rd, $rs2, ($rs1)",
                       [{ store(rs1, Bits, New); Old }]>,
           Encoded<[{ funct5 11 rs2 rs1 {log2(Bits / 8)}[2:0] rd AMO }]> {
    int Bits = Int.Width;
    code Old = [{ signed(load(rs1, Bits)) }];
    code New = new;
  }
  def : Pat<(Int (op $address, $a)), (!cast<Instruction>(NAME) $address, $a)>;
}

multiclass Updates<ValueType Int, string size> {
  defm _SWAP : MemoryOperation<atomic_swap, "amoswap." # size, 0b00001, Int, [{ rs2 }]>;
  defm _ADD : MemoryOperation<atomic_add, "amoadd." # size, 0b00000, Int, [{ Old + rs2 }]>;
  defm _AND : MemoryOperation<atomic_and, "amoand." # size, 0b01100, Int, [{ Old & rs2 }]>;
  defm _OR : MemoryOperation<atomic_or, "amoor." # size, 0b01000, Int, [{ Old | rs2 }]>;
  defm _XOR : MemoryOperation<atomic_xor, "amoxor." # size, 0b00100, Int, [{ Old ^ rs2 }]>;
  def : Pat<(Int (atomic_sub $address, $a)), (!cast<Instruction>(NAME # "_ADD") $address, (SUB X0, $a))>;
}
let Predicates = [HasZaamo] in defm AMO_W : Updates<i32, "w">;
let Predicates = [HasZaamo, RV64] in defm AMO_D : Updates<i64, "d">;

// The words of the loop below, but for its branches.
class Reserving<int size> {
  int Bits = size;
  code Reserve = [{ 00010 11 00000 rs1 {log2(Bits / 8)}[2:0] rd AMO }];
  code Compare = [{ 0000000 expected rd 100 differs OP }];
  code StoreIfReserved = [{ 00011 01 new rs1 {log2(Bits / 8)}[2:0] differs AMO }];
}

multiclass CompareSwap<ValueType Int, string size> {
  // One instruction to the engine, since a spill between the reservation and the store could make it fail for ever.
  let hasSideEffects = true, isAlias = true, Constraints = "@earlyclobber $rd, @earlyclobber $differs" in
  def _CAS : Instruction<(outs GPR:$rd, GPR:$differs), (ins GPR:$rs1, GPR:$expected, GPR:$new),
      "1:\tlr." # size # ".aqrl $rd, ($rs1)\n\txor $differs, $rd, $expected\n\tbnez $differs, 2f\n\t" #
      "sc." # size # ".rl $differs, $new, ($rs1)\n\tbnez $differs, 1b\n2:", [{
    let old = signed(load(rs1, Bits));
    if old == signed(expected) { store(rs1, Bits, new) };
    (old, old ^ expected)
  }]>, Reserving<Int.Width>, Encoded<[{
    Reserve, Compare, {12}[12|10:5] 00000 differs 001 {12}[4:1|11] BRANCH,
    StoreIfReserved, {-16}[12|10:5] 00000 differs 001 {-16}[4:1|11] BRANCH
  }]>;
  def : Pat<(Int (compare_swap $address, $a, $b)), (!cast<Instruction>(NAME # "_CAS") $address, $a, $b)>;
}
let Predicates = [HasZalrsc] in defm AMO_W : CompareSwap<i32, "w">;
let Predicates = [HasZalrsc, RV64] in defm AMO_D : CompareSwap<i64, "d">;
