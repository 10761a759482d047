// Fences, and locked loads and stores.

let hasSideEffects = true in
def Y2_barrier : HInst<Solo, (outs), (ins), "barrier", [{ () }]>, Encoded<[{ 0xa800c000 }]>;
def : Pat<(fence), (Y2_barrier)>;

// Several packets, but one instruction to the engine: a spill between the load and the store could lose the lock for ever.
class CompareSwap<string name, RegisterClass regs, int width, code compare> : HInst<
    Solo, (outs regs:$Rd, PredRegs:$Pd), (ins IntRegs:$Rs, regs:$Rt, regs:$Ru),
    "1:\t$Rd = " # name # "($Rs)\n\t$Pd = cmp.eq($Rd,$Rt)\n\tif (!$Pd) jump:nt 2f\n\t" #
    name # "($Rs,$Pd) = $Ru\n\tif (!$Pd) jump:nt 1b\n2:",
    [{ let found = load(Rs, Bits); if found == Rt { store(Rs, Bits, Ru) }; (found, if found == Rt { 0xff } else { 0 }) }]>,
    Encoded<[{ 1001 0010 000 Rs 11 0 isPair 0000 000 Rd, compare Rd 11 0 Rt 000 000 Pd, 0x5c20c 00 Pd 0x06,
               1010 0000 1 isPair 1 Rs 11 0 Ru 000 000 Pd, 0x5cffe 00 Pd 0xf8 }]> {
  bit isPair = !eq(width, 64);
  int Bits = width;
  let hasSideEffects = true;
  let Constraints = "@earlyclobber $Rd, @earlyclobber $Pd";
  let Size = 20;
}
def PS_casw : CompareSwap<"memw_locked", IntRegs, 32, [{ 1111 0010 000 }]>;
def PS_casd : CompareSwap<"memd_locked", DoubleRegs, 64, [{ 1101 0010 100 }]>;
def : Pat<(i32 (compare_swap $address, $a, $b)), (PS_casw $address, $a, $b)>;
def : Pat<(i64 (compare_swap $address, $a, $b)), (PS_casd $address, $a, $b)>;
