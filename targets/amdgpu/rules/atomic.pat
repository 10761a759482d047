// Atomic operations, through flat addresses. They are relaxed, and the engine puts fences around them.
// `glc` makes a load pass the compute unit's own cache, and an update give back what it found.

// It empties that cache, which stores write through. The pass that adds waits has it wait for all that came before.
let hasSideEffects = true, Size = 8 in def BUFFER_WBINVL1_VOL : Instruction<(outs), (ins), "buffer_wbinvl1_vol", [{ () }]>;
def : Pat<(fence), (BUFFER_WBINVL1_VOL)>;

multiclass Coherent<string asm, ValueType Int, dag data, code access, code new = [{ 0 }]> {
  foreach suffix = ["", "_masked"] in
  def NAME#suffix : Access<(outs Registers<Int>.Result:$d), !con((ins VGPR64:$at), data), "flat_" # asm # " glc", access, [{ 0 }],
                           !ne(suffix, "")>, MemoryKind<FlatMemory> {
    int Bits = Int.Width;
    code Old = [{ load(at, Bits) }];
    code New = new;
    let hasSideEffects = true;
  }
}
class BothForms<string name> {
  Instruction Whole = !cast<Instruction>(name);
  Instruction Masked = !cast<Instruction>(name # "_masked");
}

multiclass AtomicLoad<ValueType Int, string size> {
  defm NAME : Coherent<"load_" # size # " $d, $at", Int, (ins), [{ Old }]>;
  def : Pat<(Int (atomic_load $at)), (BothForms<NAME>.Whole $at)>;
  def : Pat<(Int (masked_atomic_load $at, $mask)), (BothForms<NAME>.Masked $at, $mask)>;
}
defm FLAT_LOAD_UBYTE_GLC : AtomicLoad<i8, "ubyte">;
defm FLAT_LOAD_USHORT_GLC : AtomicLoad<i16, "ushort">;
defm FLAT_LOAD_DWORD_GLC : AtomicLoad<i32, "dword">;
defm FLAT_LOAD_DWORDX2_GLC : AtomicLoad<i64, "dwordx2">;

multiclass Update<AtomicUpdate op, ValueType Int, string mnemonic> {
  defm NAME : Coherent<mnemonic # " $d, $at, $a", Int, (ins Registers<Int>.Result:$a), [{ store(at, Bits, New); Old }], op.New>;
  def : Pat<(Int (op $at, $a)), (BothForms<NAME>.Whole $at, $a)>;
  def : Pat<(Int (!cast<Op>("masked_" # op) $at, $a, $mask)), (BothForms<NAME>.Masked $at, $a, $mask)>;
}

// The new value is in the low half of `$both`, and the expected one in its high half.
multiclass CompareSwap<ValueType Int, string size, RegisterClass twice> {
  defm NAME : Coherent<"atomic_cmpswap" # size # " $d, $at, $both", Int, (ins twice:$both),
                       [{ if Old == both >> Bits { store(at, Bits, both) }; Old }]>;
  def : Pat<(Int (compare_swap $at, $a, $b)), (BothForms<NAME>.Whole $at, (pair $b, $a))>;
  def : Pat<(Int (masked_compare_swap $at, $a, $b, $mask)), (BothForms<NAME>.Masked $at, (pair $b, $a), $mask)>;
}

foreach op = [atomic_swap, atomic_add, atomic_sub, atomic_and, atomic_or, atomic_xor] in {
  defvar mnemonic = !cast<string>(op);
  defm FLAT_#!toupper(mnemonic) : Update<op, i32, mnemonic>;
  defm FLAT_#!toupper(mnemonic)#_X2 : Update<op, i64, mnemonic # "_x2">;
}
defm FLAT_ATOMIC_CMPSWAP : CompareSwap<i32, "", VGPR64>;
defm FLAT_ATOMIC_CMPSWAP_X2 : CompareSwap<i64, "_x2", VGPR128>;
