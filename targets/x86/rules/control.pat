// Jumps, calls and returns. Conditional branches are in conditions.pat.

def R_PLT32 : Fixup<4, "callee", "end">;

class Jump<string asm, dag operands, code encoding>
    : Instruction<(outs), operands, asm, [{ jump(target) }]>, Encoded<encoding>;
class JumpThroughMemory<string mnemonic, int digit>
    : Instruction<(outs), (ins Mem:$addr), mnemonic # " *$addr", [{ jump(load(addr, 64)) }]>,
      Encoded<"rex(0), 0xff, modrm(" # digit # ", addr) @R_PC32 @R_32S">;
class Plain<string asm, code encoding> : Instruction<(outs), (ins), asm, [{ () }]>, Encoded<encoding>;

def JMP : Jump<"jmp $target", (ins block:$target), [{ 0xeb, target[7:0] @R_PC8; 0xe9, target[31:0] @R_BRANCH32 }]>;
def JMPr : Jump<"jmpq *$target", (ins GPR:$target), [{ rex(0), 0xff, modrm(4, target) }]>;
def JMPm : JumpThroughMemory<"jmpq", 4>;
let isCall = true in {
  def CALL : Jump<"callq $target", (ins symbol:$target), [{ 0xe8, target[31:0] @R_PLT32 }]>;
  def CALLr : Jump<"callq *$target", (ins GPR:$target), [{ rex(0), 0xff, modrm(2, target) }]>;
  def CALLm : JumpThroughMemory<"callq", 2>;
  let isReturn = true in {
    def TailJMP : Jump<"jmp $target", (ins symbol:$target), [{ 0xe9, target[31:0] @R_PLT32 }]>;
    def TailJMPr : Jump<"jmpq *$target", (ins GPRTail:$target), JMPr.Encoding>;
  }
}
let isReturn = true in def RET : Plain<"retq", [{ 0xc3 }]>;
let hasSideEffects = true, isTrap = true in def UD2 : Plain<"ud2", [{ 0x0f, 0x0b }]>;
let hasSideEffects = true in def INT3 : Plain<"int3", [{ 0xcc }]>;

def : Pat<(br $target), (JMP $target)>;
def : Pat<(br_indirect $target), (JMPr $target)>;
def : Pat<(br_indirect (load $p)), (JMPm $p)>;
def : Pat<(call symbol:$f), (CALL $f)>;
def : Pat<(call $f), (CALLr $f)>;
def : Pat<(call (load $p)), (CALLm $p)>;
def : Pat<(tail_call symbol:$f), (TailJMP $f)>;
def : Pat<(tail_call $f), (TailJMPr $f)>;
def : Pat<(ret), (RET)>;
def : Pat<(trap), (UD2)>;
def : Pat<(debugtrap), (INT3)>;
