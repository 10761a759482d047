// The arithmetic of stack frames.

include "frames.pat"

// The assembler works out the steps.
let Size = 32 in def LongLI : Instruction<(outs GPR:$rd), (ins simm_xlen:$imm), "li $rd, $imm", [{ imm }]>;

def AddOffset : AddOffsetPseudo<GPR>;
let When = [{ fits_signed(signed(offset), 12) }] in
def : Expand<(AddOffset $base, $offset), (ADDI $base, [{ signed(offset) }])>;
def : Expand<(AddOffset $base, $offset), (ADD $base, (LongLI [{ signed(offset, XLEN) }]))>;

def AlignDown : AlignDownPseudo<GPR>;
let When = [{ log < 12 }] in def : Expand<(AlignDown $address, $log), (ANDI $address, [{ -(1 << log) }])>;
def : Expand<(AlignDown $address, $log), (SLLI (SRLI $address, [{ log }]), [{ log }])>;
