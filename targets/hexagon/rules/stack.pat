// The arithmetic of stack frames. A constant extender reaches any number.

include "frames.pat"

def AddOffset : AddOffsetPseudo<IntRegs>;
def : Expand<(AddOffset $base, $offset), (A2_addi $base, [{ signed(offset, 32) }])>;

def AlignDown : AlignDownPseudo<IntRegs>;
def : Expand<(AlignDown $address, $log), (A2_andir $address, [{ -(1 << log) }])>;
