include "std.pat"

def merge_shifts : Combine<(lshr (lshr $x, imm:$c0), imm:$c1), (lshr $x, [{ c0 + c1 }])> {
  let When = [{ c0 + c1 <= width(x) }];
}
