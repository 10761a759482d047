include "std.pat"

def rare : Combine<(add i64:$x, imm:$c), (sub $x, [{ -c }])> {
  let When = [{ wrap(c * 0x9e3779b97f4a7c15, 64) == 0x0123456789abcdef }];
}
