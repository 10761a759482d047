// Fences, and locked loads and stores.

let hasSideEffects = true in def Y2_barrier : HInst<Solo, (outs), (ins), "barrier", [{ () }]>;
def : Pat<(fence), (Y2_barrier)>;

// Several packets, but one instruction to the engine: a spill between the load and the store could lose the lock for ever.
class CompareSwap<string name, RegisterClass regs, int width> : HInst<
    Solo, (outs regs:$Rd, PredRegs:$Pd), (ins IntRegs:$Rs, regs:$Rt, regs:$Ru),
    "1:\t$Rd = " # name # "($Rs)\n\t$Pd = cmp.eq($Rd,$Rt)\n\tif (!$Pd) jump:nt 2f\n\t" #
    name # "($Rs,$Pd) = $Ru\n\tif (!$Pd) jump:nt 1b\n2:",
    [{ let found = load(Rs, Bits); if found == Rt { store(Rs, Bits, Ru) }; (found, if found == Rt { 0xff } else { 0 }) }]> {
  int Bits = width;
  let hasSideEffects = true;
  let Constraints = "@earlyclobber $Rd, @earlyclobber $Pd";
  let Size = 20;
}
def PS_casw : CompareSwap<"memw_locked", IntRegs, 32>;
def PS_casd : CompareSwap<"memd_locked", DoubleRegs, 64>;
def : Pat<(i32 (compare_swap $address, $a, $b)), (PS_casw $address, $a, $b)>;
def : Pat<(i64 (compare_swap $address, $a, $b)), (PS_casd $address, $a, $b)>;
