// The arithmetic of stack frames. A target's `FrameRules` emit these pseudos through a `FrameExpander`, once
// registers are allocated. So their `Expand` rules have one temporary, which each instruction overwrites.

#ifndef PATSEL_FRAMES
#define PATSEL_FRAMES

include "target.pat"

class AddOffsetPseudo<RegisterClass addresses>
    : Pseudo<(outs addresses:$sum), (ins addresses:$base, SImm<64>:$offset), [{ base + signed(offset) }]>;

// Down to a multiple of 2 to the power of `log`.
def alignment_log : UImm<5> { let Valid = [{ imm > 0 }]; }
class AlignDownPseudo<RegisterClass addresses>
    : Pseudo<(outs addresses:$aligned), (ins addresses:$address, alignment_log:$log), [{ address >> log << log }]>;

#endif
