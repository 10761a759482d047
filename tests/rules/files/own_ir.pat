// Rules for an IR that is not patsel's, each written to show one thing that generated code does.

include "std.pat"

let isCommutable = true in def average : BinaryOp<[{ a + b >> 1 }]>;

def add_zero : Combine<(add $x, 0), (value $x)>;
def and_ones : Combine<(and $x, -1), (value $x)>;
def add_self : Combine<(add $x, $x), (shl $x, 1)> { let Group = "shifts"; }
def double : Combine<(mul $x, 2), (add $x, $x)>;
def scale : Combine<(mul $x, imm:$c), (shl $x, [{ log2(c) }])> { let When = [{ is_power_of_two(c) }]; }

def carry_free_average : Combine<(add (and $x, $y), (one_use (lshr (xor $x, $y), 1))), (average $x, $y)>;
def below_one : Combine<(icmp ult, $x, 1), (icmp eq, $x, 0)>;
def invert : Combine<(not (icmp cond:$p, $x, $y)), (icmp [{ p ^ 7 }], $x, $y)>;
def extend_once : Combine<(zext (zext $x)), (zext $x)>;
def negate_twice : Combine<(sub 0, (nsw (sub 0, $x))), (value $x)> { let Types = [i32]; }
def needless_mask : Combine<(and $x, imm:$c), (value $x)> { let When = [{ known_zero(x, ones(x) ^ c) }]; }
def favoured : Combine<(umin $x, $x), (value $x)> { let RustGuard = "is_favoured"; }

def : KnownBits<(zext $x), [{ ones(result) ^ ones(x) }], [{ 0 }]>;
def : SignBits<(sext $x), [{ width(result) - width(x) + 1 }]>;
def : DemandedBits<(and $x, imm:$c), (ops [{ demanded(result) & c }]:$x)>;

// More rules than one function tries, in a `match` and in a row.
foreach n = 1000...1259 in {
  def minus_#n : Combine<(sub i32:$x, n), (add $x, !sub(0, n))>;
  def from_#n : Combine<(sub imm:$c, i32:$x), (add (not $x), !add(n, 1))> { let When = [{ c == n }]; }
}
