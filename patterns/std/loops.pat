// Counted loops, for processors that count iterations in a register of their own, with no compare.
//
// A target that selects `loop_start` and `loop_end` gets them for each loop whose trip count is known on entry:
//
//   before:  first   = loop_start trips
//   top:     counter = phi first, next
//            ...
//            next    = loop_end counter, top
//
// In the instructions the counter is a FixedRegister: the one that `Roles::loop_counter` names.

#ifndef PATSEL_LOOPS
#define PATSEL_LOOPS

include "subregisters.pat"

let isLaneWise = false in {
  // `top` is where the loop's end jumps, for a processor that is told so in advance.
  def loop_start : Op<(i32 i32:$trips, block:$top), [{ trips }]>;

  // If a target has this too, it takes the place of a branch round a loop of no trips.
  def loop_start_or_skip : Op<(i32 i32:$trips, block:$exit), [{ if trips == 0 { jump(exit) }; trips }]> {
    let Poison = [{ trips == 0 }];
    let Undefined = [{ is_poison(trips) }];
  }

  // Processors differ on whether 0 stands for no trips, one, or 2^32, so the engine never counts from there.
  def loop_end : Op<(i32 i32:$counter, block:$top), [{ if counter > 1 { jump(top) }; counter - 1 }]> {
    let Poison = [{ counter == 1 }];
    let Undefined = [{ is_poison(counter) || counter == 0 }];
  }
}

// The two branches as plain ones, for `FrameRules::far_branch` to emit where the processor's own do not reach.
class LoopSkipPseudo<RegisterClass words>
    : Pseudo<(outs words:$counter), (ins words:$trips, block:$exit), loop_start_or_skip.Semantics>;
class LoopEndPseudo<RegisterClass words>
    : Pseudo<(outs words:$next), (ins words:$counter, block:$top), loop_end.Semantics>;

#endif
