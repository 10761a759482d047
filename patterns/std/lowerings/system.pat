// Operations that the back end looks for by name. A target selects those that it has.

#ifndef PATSEL_LOWERINGS_SYSTEM
#define PATSEL_LOWERINGS_SYSTEM

include "lowering.pat"

let isLaneWise = false in {
  // Ways of asking the linker about a symbol. A thread's variable has its offset from the thread pointer as its
  // value. Code that needs a way which the target lacks is refused.
  class LinkerOp : Op<(iPTR iPTR:$s), [{ s }]>;
  def got_entry : LinkerOp;       // an address, from the global offset table
  def tls_offset : LinkerOp;      // a thread's variable in the executable
  def tls_got_offset : LinkerOp;  // one in a library that is loaded at the start
  def tls_index : LinkerOp;       // any other: what __tls_get_addr takes in order to find it
  def thread_pointer : Op<(iPTR), [{ 0 }]>;  // where no register is kept for it

  // Sequentially consistent, unless the target sets `Tuning::relaxed_updates` to have fences put around the updates.
  // Without these the back end loops on compare_swap, and without that it calls __sync_*.
  def fence : Op<(isVoid), [{ () }]>;
  class AtomicOp<dag signature, code update> : Op<signature, [{ Update; Old }]> {
    code Old = [{ load(address, width(a)) }];
    code Update = update;
    let Undefined = [{ is_poison(address) || address % (width(a) / 8) != 0 }];
  }
  def compare_swap : AtomicOp<(AnyInt iPTR:$address, AnyInt:$a, AnyInt:$b), [{ if Old == a { store(address, width(a), b) } }]>;

  class AtomicUpdate<code new> : AtomicOp<(AnyInt iPTR:$address, AnyInt:$a), [{ store(address, width(a), New) }]> {
    code New = new;
  }
  def atomic_swap : AtomicUpdate<[{ a }]>;
  def atomic_add : AtomicUpdate<[{ Old + a }]>;
  def atomic_sub : AtomicUpdate<[{ Old - a }]>;
  def atomic_and : AtomicUpdate<[{ Old & a }]>;
  def atomic_or : AtomicUpdate<[{ Old | a }]>;
  def atomic_xor : AtomicUpdate<[{ Old ^ a }]>;
}

#endif
