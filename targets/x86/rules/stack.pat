// What prologues and epilogues are made of.

include "frames.pat"

defvar SP = FixedRegister<GR64, RSP>;
def PUSH : Instruction<(outs SP:$top), (ins SP:$sp, GR64:$a), "pushq $a", [{ store(sp - 8, 64, a); sp - 8 }]>,
           Encoded<[{ rex(0), plus(0x50, a) }]>;
def POP : Instruction<(outs SP:$top, GR64:$dst), (ins SP:$sp), "popq $dst", [{ (sp + 8, load(sp, 64)) }]>,
          Encoded<[{ rex(0), plus(0x58, dst) }]>;

// The flags may be in use.
def AddOffset : AddOffsetPseudo<GPR>;
let When = [{ offset == 0 }] in def : Expand<(AddOffset $base, $offset), (MOV64rr $base)>;
let When = [{ offset != 0 && fits_signed(signed(offset), 32) }] in
def : Expand<(AddOffset $base, $offset), (LEA64 (Mem $base, NoReg, 0, [{ signed(offset) }]))>;
def : Expand<(AddOffset $base, $offset), (LEA64 (Mem $base, (MOVABS $offset), 0, 0))>;

def AlignDown : AlignDownPseudo<GPR>;
def : Expand<(AlignDown $address, $log), (AND64ri $address, [{ -(1 << log) }])>;
