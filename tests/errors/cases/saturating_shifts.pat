include "std.pat"

foreach Shift = [ushl_sat, sshl_sat] in
foreach Logic = [or, xor] in
def spread_#Shift#_#Logic : Combine<
    (Shift (Logic (Shift $x, imm:$c0), $y), imm:$c1),
    (Logic (Shift $x, [{ c0 + c1 }]), (Shift $y, $c1))> {
  let When = [{ c0 + c1 < width(x) }];
}
