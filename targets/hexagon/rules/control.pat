// Jumps, calls and frames.

// These count from the start of the packet.
def R_HEX_B22_PCREL : Fixup<1, "callee", "place">;
def R_HEX_B15_PCREL : Fixup<2, "callee", "place">;

class Jump<IType type, dag inputs, string asm, code encoding>
    : HInst<type, (outs), inputs, asm, [{ jump(target) }]>, Encoded<encoding>;
defvar Relative = [{ 0101 100 target[23:15] 11 target[14:2] 0 @R_HEX_B22_PCREL }];
defvar Indirect = [{ 0101 0010 100 target 11 0 00000 000 00000 }];

let Reach = 0x800000 in def J2_jump : Jump<J, (ins block:$target), "jump $target", Relative>;
def J2_jumpr : Jump<JR, (ins IntRegs:$target), "jumpr $target", Indirect>;

class ConditionalJump<bit is_negated, bit is_new>
    : Encoded<[{ 0101 1100 target[16:15] is_negated target[14:10] 11 target[9] 0 is_new 0 Pu target[8:2] 0 @R_HEX_B15_PCREL }]>;
multiclass JumpIf<string sign, int wanted> {
  defvar inputs = (ins PredRegs:$Pu, block:$target);
  defvar semantics = [{ if wrap(Pu, 1) == wanted { jump(target) } }];
  let Reach = 0x10000 in {
    let Forwarded = (ops $Pu) in
    def new : HInst<J, (outs), inputs, "if (" # sign # "${Pu}.new) jump:nt $target", semantics>,
        ConditionalJump<!not(wanted), true>;
    let DotNew = !cast<Instruction>(NAME # "new") in
    def "" : HInst<J, (outs), inputs, "if (" # sign # "$Pu) jump:nt $target", semantics>,
        ConditionalJump<!not(wanted), false>;
  }
}
defm J2_jumpt : JumpIf<"", 1>;
defm J2_jumpf : JumpIf<"!", 0>;

def : Pat<(br $target), (J2_jump $target)>;
def : Pat<(br_indirect $target), (J2_jumpr $target)>;
def : Pat<(br_if $c, $target), (J2_jumpt $c, $target)>;
def : Pat<(br_if (not $c), $target), (J2_jumpf $c, $target)>;
def : Invert<(J2_jumpt $c, $target), (J2_jumpf $c, $target)>;
def : Invert<(J2_jumpf $c, $target), (J2_jumpt $c, $target)>;

let isCall = true in {
  let Defs = [R31] in {
    def J2_call : Jump<J, (ins symbol:$target), "call $target", [{ 0101 101 target[23:15] 11 target[14:2] 0 @R_HEX_B22_PCREL }]>;
    def J2_callr : Jump<JR, (ins IntRegs:$target), "callr $target", [{ 0101 0000 101 target 11 0 00000 000 00000 }]>;
  }
  let isReturn = true in {
    def PS_tailcall_i : Jump<J, (ins symbol:$target), "jump $target", Relative>;
    def PS_tailcall_r : Jump<JR, (ins TailRegs:$target), "jumpr $target", Indirect>;
  }
}
let isReturn = true, Uses = [R31], isAlias = true in
def PS_jmpret : HInst<JR, (outs), (ins), "jumpr r31", [{ () }]>, Encoded<[{ 0x529fc000 }]>;
// No instruction has this encoding.
let hasSideEffects = true, isTrap = true in
def PS_crash : HInst<Solo, (outs), (ins), ".word 0x6fffffff", [{ () }]>, Encoded<[{ 0x6fffffff }]>;
let hasSideEffects = true in
def Y2_break : HInst<Solo, (outs), (ins), "brkpt", [{ () }]>, Encoded<[{ 0x6c20c000 }]>;

let Predicates = [HasNearCalls] in {
  def : Pat<(call symbol:$f), (J2_call $f)>;
  def : Pat<(tail_call symbol:$f), (PS_tailcall_i $f)>;
}
def : Pat<(call $f), (J2_callr $f)>;
def : Pat<(tail_call $f), (PS_tailcall_r $f)>;
def : Pat<(ret), (PS_jmpret)>;
def : Pat<(trap), (PS_crash)>;
def : Pat<(debugtrap), (Y2_break)>;

// The operands are always r29, r30 and the pair r31:30 of the link register and the frame pointer.
def frame_size : UImm<14> { let Valid = [{ imm % 8 == 0 }]; }
def S2_allocframe : HInst<OnlyST, (outs IntRegs:$SP, IntRegs:$FP), (ins IntRegs:$top, DoubleRegs:$link, frame_size:$size),
                          "allocframe(#$size)", [{ store(top - 8, 64, link); (top - 8 - size, top - 8) }]>,
    Encoded<[{ 1010 0000 100 11101 11 000 size[13:3] }]>;
class LeaveFrame<IType type, string asm, code semantics>
    : HInst<type, (outs IntRegs:$SP, DoubleRegs:$link), (ins IntRegs:$FP), asm, semantics>;
def L2_deallocframe : LeaveFrame<LD, "deallocframe", [{ (FP + 8, load(FP, 64)) }]>, Encoded<[{ 0x901ec01e }]>;
let isReturn = true in
def L4_return : LeaveFrame<Return, "dealloc_return", [{ jump(load(FP + 4, 32)); (FP + 8, load(FP, 64)) }]>,
    Encoded<[{ 0x961ec01e }]>;
