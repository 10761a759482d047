// What can be chosen only in the final code: instructions that set the flags as they compute, and short branches.

class SetsSignAndZero {
  code Both = [{ (value, sign_and_zero(wrap(value, 32))) }];
}
defvar ResultAndFlags = (outs GPR:$rd, NZ:$flags);

// It saves the compare of a result with zero. In Thumb it is mostly shorter too, if nothing minds the flags.
multiclass InPlaceOf<dag plain, Instruction twin, bit may_be_short = true> {
  def : Peephole<(CMPZ plain), !setdagop(plain, twin)>;
  if may_be_short then {
    let Predicates = [T32] in def : Peephole<plain, !setdagop(plain, twin)>;
  }
}

let Clobbers = [NZCV] in {
  class Twin<Alu alu, Operand2 second, bit has_first = true>
      : Flexible<alu, second, "s", ResultAndFlags, !if(has_first, (ins GPR:$rn), (ins)), [{ Both }], true, true, has_first>,
        SetsSignAndZero {
    let Short = ShortForms<alu, second>.Forms;
  }
  def SHIFTiS : ShiftByConstant<true, ResultAndFlags, [{ Both }]>, SetsSignAndZero {
    let Short = [{ 000 how n rm[2:0] rd[2:0] where how != 3 }];
  }
  def SHIFTrS : ShiftByRegister<true, ResultAndFlags, [{ Both }]>, SetsSignAndZero {
    let Short = [{ 010000 {if how == ROR { 7 } else { how + 2 }}[3:0] rs[2:0] rd[2:0] where rm == rd }];
    // Until its first field is worked out, the short form could be that of any logic.
    let isAlias = true;
  }
}
defm : InPlaceOf<(SHIFTi $a, $how, $n), SHIFTiS>;
defm : InPlaceOf<(SHIFTr $a, $how, $n), SHIFTrS>;

foreach alu = [AluAdd, AluSub, AluRsb, AluAnd, AluOrr, AluEor, AluBic] in
foreach second = [PlainRegister, ModifiedImmediate] in {
  defvar name = !toupper(alu.Mnemonic) # !if(second.isImmediate, "ri", "rr");
  def name # "S" : Twin<alu, second>;
  defm : InPlaceOf<(!cast<Instruction>(name) $a, $b), !cast<Instruction>(name # "S"), !not(!empty(ShortForms<alu, second>.Forms))>;
}

let Predicates = [T32] in {
  def MOViS : Twin<AluMov, ModifiedImmediate, false>;
  def MVNrS : Twin<AluMvn, PlainRegister, false>;
  def : Peephole<(MOVi $c), (MOViS $c)>;
  def : Peephole<(MVNr $a), (MVNrS $a)>;
  def : Peephole<(ADCrr $flags, $a, $b), (ADCSrr $flags, $a, $b)>;
  def : Peephole<(SBCrr $flags, $a, $b), (SBCSrr $flags, $a, $b)>;
}

// It goes only forwards, by up to 126 bytes.
def zero_condition : UImm<1> { let Names = ["z", "nz"]; }
let Predicates = [T32], Reach = 64 in
def CBZ : Instruction<(outs), (ins zero_condition:$cc, LowGPR:$rn, block:$target), "cb$cc $rn, $target",
                      [{ if (rn == 0) != bit(cc, 0) { jump(target) } }]>,
    Encoded<[{ 1011 cc 0 target[6] 1 target[5:1] rn[2:0] @ThumbBlock - 4 where unsigned(target) }]>;
def : Peephole<(IF_NZ_B $cc, (CMPZ $a), $target), (CBZ $cc, $a, $target)>;

def : Peephole<(TBH $table, $index), (TBB $table, $index)>;
