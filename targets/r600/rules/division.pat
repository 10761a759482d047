// Division, a bit at a time. The hardware's reciprocal is an estimate whose error no meaning states, so no rule uses it.

// A quotient that has at most `count` bits.
class Quotient<int count> : Op<(i32 i32:$a, i32:$b), [{ a / max(b, 1) }]> {
  let Poison = [{ a >> count >= b }];
}
foreach count = 1...32 in def quotient#count : Quotient<count>;

def : Lower<(quotient1 $a, $b), (zext (icmp uge, $a, $b))>;
foreach top = 1...31 in {
  defvar goes = (icmp uge, (lshr $a, top), $b);
  defvar rest = (!cast<Op>("quotient" # top) (select goes, (sub $a, (shl $b, top)), $a), $b);
  def divide_bit#top : Lower<(!cast<Op>("quotient" # !add(top, 1)) $a, $b), (add (select goes, !shl(1, top), 0), rest)>;
}

def : Lower<(udiv i32:$a, $b), (quotient32 $a, $b)>;
let When = [{ known_zero(a, 0xffff0000) && !known_zero(a, 0xff00) }] in def : Lower<(udiv i32:$a, $b), (quotient16 $a, $b)>;
let When = [{ known_zero(a, 0xffffff00) }] in def : Lower<(udiv i32:$a, $b), (quotient8 $a, $b)>;

def with_sign : OutPatFrag<(ops $x, $sign), (sub (xor $x, $sign), $sign)>;
def magnitude : OutPatFrag<(ops $x), (with_sign $x, (sign_fill $x))>;
let Types = Integers in
def : Lower<(sdiv $a, $b), (with_sign (udiv (magnitude $a), (magnitude $b)), (sign_fill (xor $a, $b)))>;
