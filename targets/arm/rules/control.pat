// Jumps, calls and returns. Conditional branches are in conditions.pat.

class Jump<string asm, dag operands> : Instruction<(outs), operands, asm, [{ jump(target) }]>;
let Reach = 0x2000000 in def B : Jump<"b $target", (ins block:$target)>;
def BX : Jump<"bx $target", (ins GPR:$target)>;
let isCall = true in {
  let Defs = [LR] in {
    def BL : Jump<"bl $target", (ins symbol:$target)>;
    def BLX : Jump<"blx $target", (ins GPR:$target)>;
  }
  let isReturn = true in {
    def TailB : Jump<"b $target", (ins symbol:$target)>;
    def TailBX : Jump<"bx $target", (ins GPRTail:$target)>;
  }
}
let isReturn = true in def RET : Instruction<(outs), (ins), "bx lr", [{ () }]>;
let hasSideEffects = true, isTrap = true in def UDF : Instruction<(outs), (ins), "udf #0", [{ () }]>;
let hasSideEffects = true in def BKPT : Instruction<(outs), (ins), "bkpt #0", [{ () }]>;

def : Pat<(br $target), (B $target)>;
def : Pat<(br_indirect $target), (BX $target)>;
let Predicates = [HasNearCalls] in {
  def : Pat<(call symbol:$f), (BL $f)>;
  def : Pat<(tail_call symbol:$f), (TailB $f)>;
}
def : Pat<(call $f), (BLX $f)>;
def : Pat<(tail_call $f), (TailBX $f)>;
def : Pat<(ret), (RET)>;
def : Pat<(trap), (UDF)>;
def : Pat<(debugtrap), (BKPT)>;
