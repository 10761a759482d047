// Atomic operations on a wave. Where lanes have parted, the engine turns each into its masked form.

#ifndef PATSEL_WAVE_ATOMICS
#define PATSEL_WAVE_ATOMICS

include "wave.pat"
include "lowerings/indivisible.pat"
include "lowerings/system.pat"

class MaskedAtomic<dag signature, code performed> : Op<!con(signature, (AnyInt i1:$mask)), [{ if mask == 1 { Performed } else { 0 } }]> {
  code Old = [{ load(address, width(result)) }];
  code Performed = performed;
  let Undefined = [{ is_poison(mask) || mask == 1 && (is_poison(address) || address % (width(result) / 8) != 0) }];
  let Poison = [{ mask == 0 }];
  let isLaneWise = false;
  let propagatesPoison = false;
}

def masked_atomic_load : MaskedAtomic<(AnyInt iPTR:$address), [{ Old }]>;
def masked_compare_swap
    : MaskedAtomic<(AnyInt iPTR:$address, AnyInt:$a, AnyInt:$b), [{ if Old == a { store(address, width(a), b) }; Old }]>;
foreach update = [atomic_swap, atomic_add, atomic_sub, atomic_and, atomic_or, atomic_xor] in
def masked_#update : MaskedAtomic<(AnyInt iPTR:$address, AnyInt:$a), [{ store(address, width(a), New); Old }]> {
  code New = update.New;
}

#endif
