// Branches, which the whole wave takes; the ways in which a function ends; and waits.

let Reach = 0x20000 in {
  def S_BRANCH : Instruction<(outs), (ins block:$target), "s_branch $target", [{ jump(target) }]>;
  def S_CBRANCH_SCC : Instruction<(outs), (ins UImm<1>:$wanted, SCC:$c, block:$target), "s_cbranch_scc$wanted $target",
                                  [{ if c == wanted { jump(target) } }]>;
}
def : Pat<(br $target), (S_BRANCH $target)>;
def : Pat<(br_if $c, $target), (S_CBRANCH_SCC 1, (S_ANY $c), $target)>;
def : Pat<(br_if (icmp cond:$p, i32:$a, $b), $target), (S_CBRANCH_SCC 1, (S_CMP $p, $a, $b), $target)>;
def : Invert<(S_CBRANCH_SCC $wanted, $c, $target), (S_CBRANCH_SCC [{ 1 - wanted }], $c, $target)>;

class Effect<string asm, dag inputs = (ins)> : Instruction<(outs), inputs, asm, [{ () }]> {
  let hasSideEffects = true;
}
let isReturn = true in {
  def S_ENDPGM : Effect<"s_endpgm">;
  def S_SETPC_RETURN : Effect<"s_setpc_b64 s[30:31]">;
  let Size = 0 in def FALL_INTO_EPILOG : Effect<"; the epilog follows">;
}
// Without a handler, s_trap does nothing.
let isTrap = true, Size = 8 in def S_TRAP : Effect<"s_trap 2\n\ts_endpgm">;

let Predicates = [Predicate<(and (not IsKernel), (not IsShader))>] in def : Pat<(ret), (S_SETPC_RETURN)>;
let Predicates = [HasEpilog] in def : Pat<(ret), (FALL_INTO_EPILOG)>;
let Predicates = [Predicate<(and (or IsKernel, IsShader), (not HasEpilog))>] in def : Pat<(ret), (S_ENDPGM)>;
def : Pat<(trap), (S_TRAP)>;

def S_WAITCNT_VM : Effect<"s_waitcnt vmcnt($count)", (ins UImm<4>:$count)>;
def S_WAITCNT_LGKM : Effect<"s_waitcnt lgkmcnt(0)">;
def S_WAITCNT_ALL : Effect<"s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)">;
def S_NOP : Effect<"s_nop 0">;
