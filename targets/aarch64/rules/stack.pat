// The arithmetic of stack frames.

include "frames.pat"

// The form of `add` that takes the stack pointer and a whole register.
def ADDXsp : Sized<X, (ins GPR64sp:$rn, GPR64:$rm), "add $rd, $rn, $rm, uxtx", [{ rn + rm }],
                   [{ 10001011001 rm 011 000 rn rd }], GPR64sp>;

def AddOffset : AddOffsetPseudo<GPRsp>;
multiclass AddInSteps<Instruction step, int sign> {
  defvar Distance = [{ sign * signed(offset) }];
  let When = [{ Distance >= int(sign < 0) && is_addend(Distance) }] in
  def : Expand<(AddOffset $base, $offset), (step $base, Distance)>;
  let When = [{ fits_unsigned(Distance, 24) }] in
  def : Expand<(AddOffset $base, $offset), (step (step $base, [{ page_of(Distance) }]), [{ wrap(Distance, 12) }])>;
}
defm : AddInSteps<ADDXri, 1>;
defm : AddInSteps<SUBXri, -1>;
def : Expand<(AddOffset $base, $offset),
             (ADDXsp $base, (MOVK (MOVK (MOVK (MOVZ [{ bits(offset, 15, 0) }], 0), [{ bits(offset, 31, 16) }], 1),
                                        [{ bits(offset, 47, 32) }], 2), [{ bits(offset, 63, 48) }], 3))>;

// `and` can write the stack pointer, but not read it.
def AlignDown : AlignDownPseudo<GPRsp>;
def : Expand<(AlignDown $address, $log), (ANDXri (ADDXri $address, 0), [{ wrap(-1 << log, 64) }])>;
