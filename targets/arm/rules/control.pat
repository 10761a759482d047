// Jumps, calls and returns. Conditional branches are in conditions.pat.

// The program counter reads as 8 bytes ahead.
def R_ARM_CALL : Fixup<28, "callee", "place">;
def R_ARM_JUMP24 : Fixup<29, "callee", "place">;

class Jump<string asm, dag operands, code encoding>
    : Instruction<(outs), operands, asm, [{ jump(target) }]>, Encoded<encoding>;
defvar Branch = [{ 1110 1010 target[25:2] @R_ARM_JUMP24 - 8 }];
defvar BranchExchange = [{ 0xe12fff1 target }];

let Reach = 0x2000000 in def B : Jump<"b $target", (ins block:$target), Branch>;
def BX : Jump<"bx $target", (ins GPR:$target), BranchExchange>;
let isCall = true in {
  let Defs = [LR] in {
    def BL : Jump<"bl $target", (ins symbol:$target), [{ 1110 1011 target[25:2] @R_ARM_CALL - 8 }]>;
    def BLX : Jump<"blx $target", (ins GPR:$target), [{ 0xe12fff3 target }]>;
  }
  let isReturn = true in {
    def TailB : Jump<"b $target", (ins symbol:$target), Branch>;
    def TailBX : Jump<"bx $target", (ins GPRTail:$target), BranchExchange>;
  }
}
let isReturn = true, isAlias = true in
def RET : Instruction<(outs), (ins), "bx lr", [{ () }]>, Encoded<[{ 0xe12fff1e }]>;
let hasSideEffects = true, isTrap = true in
def UDF : Instruction<(outs), (ins), "udf #0", [{ () }]>, Encoded<[{ 0xe7f000f0 }]>;
let hasSideEffects = true in def BKPT : Instruction<(outs), (ins), "bkpt #0", [{ () }]>, Encoded<[{ 0xe1200070 }]>;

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
