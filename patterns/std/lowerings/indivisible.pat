// Accesses that a plain load or store cannot do, as when no register holds their type. The back end looks for these
// by name, and a target that includes this file selects those that it has.

#ifndef PATSEL_LOWERINGS_INDIVISIBLE
#define PATSEL_LOWERINGS_INDIVISIBLE

include "lowering.pat"

let isLaneWise = false in {
  // Relaxed: the back end adds the fences. It must not write, since the memory may be read-only.
  def atomic_load : Op<(AnyInt iPTR:$address), [{ load(address, width(result)) }]> {
    let Undefined = [{ is_poison(address) || address % (width(result) / 8) != 0 }];
  }

  // One instruction, at an address that is aligned as one half is.
  def volatile_load : Op<(AnyInt iPTR:$address), [{ load(address, width(result)) }]> {
    let Undefined = [{ is_poison(address) || address % (width(result) / 16) != 0 }];
  }
  def volatile_store : Op<(isVoid AnyInt:$a, iPTR:$address), [{ store(address, width(a), a) }]> {
    let Undefined = [{ is_poison(address) || address % (width(a) / 16) != 0 }];
  }
}

#endif
