// Jumps, calls and returns. Conditional branches are in predication.pat.

// The program counter reads as 8 bytes ahead in A32, and 4 in Thumb.
def R_ARM_CALL : Fixup<28, "callee", "place">;
def R_ARM_JUMP24 : Fixup<29, "callee", "place">;
def ThumbBlock : Fixup<0, "symbol", "place">;
// The two bits below the sign are stored inverted, unless that is set.
class ThumbCallee<int elf> : Fixup<elf, "callee", "place", [{ if value < 0 { value } else { value ^ 0xc00000 } }]>;
def R_ARM_THM_CALL : ThumbCallee<10>;
def R_ARM_THM_JUMP24 : ThumbCallee<30>;

class Jump<string asm, dag operands> : Instruction<(outs), operands, asm, [{ jump(target) }]>;
class Branches<code short = [{}]> : Encodes<
    [{ 1110 1010 target[25:2] @R_ARM_JUMP24 - 8 }],
    [{ short; 11110 target[24|21:12] 10 target[23] 1 target[22|11:1] @R_ARM_THM_JUMP24 - 4 }]>;
class Exchanges<bit links> : Encodes<[{ 0xe12fff 00 links 1 target }], [{ 01000111 links target 000 }]>;

let Reach = 0x1000000 in def B : Jump<"b $target", (ins block:$target)>, Branches<[{ 11100 target[11:1] @ThumbBlock - 4 }]>;
let Predicates = [A32] in {
  def BX : Jump<"bx $target", (ins GPR:$target)>, Exchanges<false>;
  def LDRPC : Instruction<(outs), (ins GPR:$rn, GPR:$rm), "ldr pc, [$rn, $rm, lsl #2]", [{ jump(load(rn + 4 * rm, 32)) }]>,
      Encoded<[{ 0xe79 rn 0xf10 rm }]>;
}
let isCall = true in {
  let Defs = [LR] in {
    def BL : Jump<"bl $target", (ins symbol:$target)>,
        Encodes<[{ 1110 1011 target[25:2] @R_ARM_CALL - 8 }],
                [{ 11110 target[24|21:12] 11 target[23] 1 target[22|11:1] @R_ARM_THM_CALL - 4 }]>;
    def BLX : Jump<"blx $target", (ins GPR:$target)>, Exchanges<true>;
  }
  let isReturn = true in {
    let Predicates = [A32] in def TailB : Jump<"b $target", (ins symbol:$target)>, Branches;
    // An assembler would shorten a plain `b` to a function nearby, which an object file cannot know.
    let Predicates = [T32], isAlias = true in def tTailB : Jump<"b.w $target", (ins symbol:$target)>, Branches;
    def TailBX : Jump<"bx $target", (ins GPRTail:$target)>, Exchanges<false>;
  }
}
let isReturn = true, isAlias = true in
def RET : Instruction<(outs), (ins), "bx lr", [{ () }]>, Encodes<[{ 0xe12fff1e }], [{ 0x4770 }]>;
let hasSideEffects = true, isTrap = true in
def UDF : Instruction<(outs), (ins), "udf #0", [{ () }]>, Encodes<[{ 0xe7f000f0 }], [{ 0xde00 }]>;
let hasSideEffects = true in
def BKPT : Instruction<(outs), (ins), "bkpt #0", [{ () }]>, Encodes<[{ 0xe1200070 }], [{ 0xbe00 }]>;
let isAlias = true in def NOP : Instruction<(outs), (ins), "nop", [{ () }]>, Encodes<[{ 0xe320f000 }], [{ 0xbf00 }]>;

class TableBranch<string asm, int size> : Instruction<(outs), (ins symbol:$table, GPR:$index), asm,
                                                      [{ jump(load(table + 4 * index, 32)) }]>,
    Encoded<[{ 0xe8dff0 000 {size - 1}[0] index }]>, FollowedByTable<size, 2>;
let Predicates = [T32] in {
  // Unlike `bx` it stays in Thumb, so a block's address needs no bit 0.
  def MOVPC : Jump<"mov pc, $target", (ins GPR:$target)>, Encoded<[{ 01000110 1 target 111 }]>;
  def TBB : TableBranch<"tbb [pc, $index]", 1>;
  def TBH : TableBranch<"tbh [pc, $index, lsl #1]", 2>;
}

def : Pat<(br $target), (B $target)>;
def : Pat<(br_indirect $target), (BX $target)>;
def : Pat<(br_indirect $target), (MOVPC $target)>;
def : Pat<(br_indirect (load (add $table, (shl $index, 2)))), (LDRPC $table, $index)>;
def : Pat<(br_indirect (load (table_entry symbol:$table, $index))), (TBH $table, $index)>;
def : Pat<(table_entry $table, $index), (ADDrs $table, $index, LSL, 2)>;
let Predicates = [HasNearCalls] in {
  def : Pat<(call symbol:$f), (BL $f)>;
  foreach Tail = [TailB, tTailB] in def : Pat<(tail_call symbol:$f), (Tail $f)>;
}
def : Pat<(call $f), (BLX $f)>;
def : Pat<(tail_call $f), (TailBX $f)>;
def : Pat<(ret), (RET)>;
def : Pat<(trap), (UDF)>;
def : Pat<(debugtrap), (BKPT)>;
