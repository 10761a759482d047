// Low-overhead loops, which count in the link register.

def UsesLOB : Predicate<(and T32, HasV8_1M, HasLOB)>;
defvar InLR = FixedRegister<GPR, LR>;

// `le` goes only backwards, and its field holds how far.
def ThumbLoopTop : Fixup<0, "symbol", "place", [{ -value }]>;

let Predicates = [UsesLOB] in {
  def DLS : Instruction<(outs InLR:$counter), (ins GPR:$rn), "dls $counter, $rn", [{ rn }]>,
      Encoded<[{ 0xf04 rn 0xe001 }]>;

  // Where these do not reach, what takes their place sets the flags.
  let Clobbers = [NZCV, NZ] in {
    let Reach = 0x800 in
    def WLS : Instruction<(outs InLR:$counter), (ins InLR:$before, GPR:$rn, block:$exit), "wls $counter, $rn, $exit",
                          [{ if rn == 0 { jump(exit) }; if rn == 0 { before } else { rn } }]>,
        Encoded<[{ 0xf04 rn 1100 exit[1|11:2] 1 @ThumbBlock - 4 where unsigned(exit) }]>;
    let Reach = 0x1000 in
    def LoopEnd : Instruction<(outs InLR:$next), (ins InLR:$counter, block:$top), "le $counter, $top",
                              [{ if counter > 1 { jump(top) }; counter - int(counter > 1) }]>,
        Encoded<[{ 0xf00f 1100 top[1|11:2] 1 @ThumbLoopTop - 4 where unsigned(top) }]>;
  }
}

def : Pat<(loop_start $trips, $top), (DLS $trips)>;
def : Pat<(loop_start_or_skip $trips, $exit), (WLS 0, $trips, $exit)>;
def : Pat<(loop_end $counter, $top), (LoopEnd $counter, $top)>;

let Predicates = [UsesLOB] in {
  def FarLoopSkip : LoopSkipPseudo<GPR>;
  def FarLoopEnd : LoopEndPseudo<GPR>;
}
def : Expand<(FarLoopSkip $trips, $exit), (seq (SUBSri:$copy $trips, 0), (IF_B EQ, $copy, $exit), $copy)>;
def : Expand<(FarLoopEnd $counter, $top), (seq (SUBSri:$next $counter, 1), (IF_B HI, $next, $top), $next)>;
