// Instructions that run under a condition. In A32 each holds its own. In Thumb an `it` holds those of the next four.

// From the top, a bit for each instruction after the first that has the opposite condition, and then a one.
def then_else : UImm<4> {
  let Valid = [{ imm > 0 }];
  let Names = ["", "ttt", "tt", "tte", "t", "tet", "te", "tee", "", "ett", "et", "ete", "e", "eet", "ee", "eee"];
}
let Predicates = [T32], hasSideEffects = true in
def IT : Instruction<(outs), (ins then_else:$pattern, condition:$cc), "it$pattern $cc", [{ () }]>,
    Encoded<[{ 10111111 cc {pattern ^ (if bit(cc, 0) { -2 << trailing_zeros(pattern, 4) } else { 0 })}[3:0] }]>;

// The condition is the first immediate. The late pass finds these by `isConditional`.
class Conditional<Immediate cc> : SetByPrefix<T32, "cc"> {
  bit isConditional = true;
  code OwnCondition = !if(!eq(cc.Width, 4), [{ cc }], [{ 0 cc }]);
}
// `kept` is the input that it leaves in its result if the condition fails.
class RunIf<Alu alu, Operand2 second, FlagsClass Flags, Immediate cc, dag inputs, string kept, bit has_first>
    : Flexible<alu, second, "${cc}", (outs GPR:$rd), !con((ins cc:$cc, Flags:$flags), inputs),
               [{ if passes(cc, flags) { value } else { Kept } }], false, true, has_first>,
      Conditional<cc> {
  string Kept = kept;
  let Constraints = "$rd = $" # kept;
  let Condition = [{ OwnCondition }];
  code WithLowRegisters = ShortForms<alu, second>.Forms;
  let Short = [{ WithLowRegisters }];
}
class MoveIf<Alu alu, Operand2 second, FlagsClass Flags, Immediate cc>
    : RunIf<alu, second, Flags, cc, (ins GPR:$otherwise), "otherwise", false>;
class UpdateIf<Alu alu, Operand2 second, FlagsClass Flags, Immediate cc> : RunIf<alu, second, Flags, cc, (ins GPR:$rn), "rn", true>;
class OperateIf<Alu alu, Operand2 second, FlagsClass Flags, Immediate cc>
    : RunIf<alu, second, Flags, cc, (ins GPR:$otherwise, GPR:$rn), "otherwise", true>;

multiclass Predicated<FlagsClass Flags, Immediate cc> {
  defvar when = !if(!eq(cc.Width, 4), "cc", "0 cc");
  let Reach = 0x100000 in
  def _B : Instruction<(outs), (ins cc:$cc, Flags:$flags, block:$target), "b$cc $target",
                       [{ if passes(cc, flags) { jump(target) } }]>,
      Encodes<[{ when 1010 target[25:2] @R_ARM_JUMP24 - 8 }],
              [{ 1101 when target[8:1] @ThumbBlock - 4;
                 11110 target[20] when target[17:12] 10 target[18] 0 target[19|11:1] @ThumbBlock - 4 }]>;
  defvar B = !cast<Instruction>(NAME # "_B");
  def : Invert<(B $cc, $flags, $target), (B [{ cc ^ 1 }], $flags, $target)>;

  def _MOVr : MoveIf<AluMov, PlainRegister, Flags, cc> { let Short = ShortMove; }
  def _MOVi : MoveIf<AluMov, ModifiedImmediate, Flags, cc> { let Short = [{ WithLowRegisters; HalfwordMove }]; }
  def _MVNi : MoveIf<AluMvn, ModifiedImmediate, Flags, cc>;
  def _ADDrr : UpdateIf<AluAdd, PlainRegister, Flags, cc> { let Short = [{ WithLowRegisters; ShortSum }]; }
  def _ADDri : UpdateIf<AluAdd, ModifiedImmediate, Flags, cc>;
  def _SUBrr : UpdateIf<AluSub, PlainRegister, Flags, cc>;
  def _RSBri : UpdateIf<AluRsb, ModifiedImmediate, Flags, cc>;
  def _ORRri : UpdateIf<AluOrr, ModifiedImmediate, Flags, cc>;
  def _EORrr : UpdateIf<AluEor, PlainRegister, Flags, cc>;
  def _EORri : UpdateIf<AluEor, ModifiedImmediate, Flags, cc>;
  def _SUBri : OperateIf<AluSub, ModifiedImmediate, Flags, cc>;

  foreach FPR = [SPR, DPR] in
  def _MOV#FPR : Instruction<(outs FPR:$rd), (ins cc:$cc, Flags:$flags, FPR:$otherwise, FPR:$rm),
                             "vmov${cc}." # !if(!eq(FPR, SPR), "f32", "f64") # " $rd, $rm",
                             [{ if passes(cc, flags) { rm } else { otherwise } }]>,
      VfpUnary<0b0000, 0b01, FPR>, Conditional<cc> {
    let Predicates = [!if(!eq(FPR, SPR), UsesVFP, UsesDoubles)];
    let Constraints = "$rd = $otherwise";
    let Condition = [{ OwnCondition }];
  }

  foreach move = ["_MOVr", "_MOVSPR", "_MOVDPR"] in {
    defvar Move = !cast<Instruction>(NAME # move);
    def : Retie<(Move $cc, $flags, $a, $b), (Move [{ cc ^ 1 }], $flags, $b, $a)>;
  }
}
defm IF : Predicated<NZCV, condition>;
defm IF_NZ : Predicated<NZ, nz_condition>;

class CompareIf<Operand2 second>
    : Flexible<AluCmp, second, "${cc}", (outs NZCV:$flags), (ins condition:$cc, NZCV:$before, GPR:$rn),
               [{ if passes(cc, before) { value } else { before } }], true, false>,
      Conditional<condition> {
  let Condition = [{ OwnCondition }];
  let Short = ShortForms<AluCmp, second>.Forms;
  let Clobbers = [NZ];
}
def IF_CMPrr : CompareIf<PlainRegister>;
def IF_CMPri : CompareIf<ModifiedImmediate>;
