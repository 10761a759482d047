// The arithmetic of stack frames.

include "frames.pat"

def AddOffset : AddOffsetPseudo<GPR>;
let When = [{ fits_signed(signed(offset), 12) }] in
def : Expand<(AddOffset $base, $offset), (ADDI $base, [{ signed(offset) }])>;
let Predicates = [RV32] in
def : Expand<(AddOffset $base, $offset), (ADD $base, (ADDI (LUI [{ upper20(offset) }]), [{ lower12(offset) }]))>;

def SetWord : OutPatFrag<(ops $upper, $lower), (ADDIW (LUI $upper), $lower)>;
def Append : OutPatFrag<(ops $x, $count, $low), (ADDI (SLLI $x, $count), $low)>;
let When = [{ is_word(signed(offset)) }] in
def : Expand<(AddOffset $base, $offset), (ADD $base, (SetWord [{ upper20(offset) }], [{ lower12(offset) }]))>;
def : Expand<(AddOffset $base, $offset),
             (ADD $base, (Append (Append (Append (SetWord [{ upper20(offset >> 32) }], [{ lower12(offset >> 32) }]),
                                                 11, [{ bits(offset, 31, 21) }]),
                                         11, [{ bits(offset, 20, 10) }]),
                                 10, [{ bits(offset, 9, 0) }]))>;

def AlignDown : AlignDownPseudo<GPR>;
let When = [{ log < 12 }] in def : Expand<(AlignDown $address, $log), (ANDI $address, [{ -(1 << log) }])>;
def : Expand<(AlignDown $address, $log), (SLLI (SRLI $address, [{ log }]), [{ log }])>;
