// Funnel shifts, rotates and byte swaps.

#ifndef PATSEL_COMBINES_PERMUTATIONS
#define PATSEL_COMBINES_PERMUTATIONS

include "bits.pat"

let Group = "permutations" in {

let When = [{ n % width(x) == 0 }] in {
  def fshl_by_nothing : Combine<(fshl $x, $y, imm:$n), (value $x)>;
  def fshr_by_nothing : Combine<(fshr $x, $y, imm:$n), (value $y)>;
}
let When = [{ n > 0 && n < width(x) }] in {
  def fshl_of_zero_below : Combine<(fshl $x, 0, imm:$n), (shl $x, $n)>;
  def fshl_of_zero_above : Combine<(fshl 0, $x, imm:$n), (lshr $x, [{ width(x) - n }])>;
}

foreach Funnel = [fshl, fshr] in {
  let When = [{ n > width(x) }] in
  def Funnel#_by_too_much : Combine<(Funnel $x, $y, imm:$n), (Funnel $x, $y, [{ n % width(x) }])>;
  def gather_#Funnel : Combine<(Funnel (Funnel $x, $x, imm:$a):$turned, $turned, imm:$b),
      (Funnel $x, $x, [{ (a + b) % width(x) }])>;

  // Two funnel shifts by one amount are one, even with another operand between them.
  foreach Logic = [and, or, xor] in {
    defvar first = (one_use (Funnel $a, $b, $n));
    defvar second = (one_use (Funnel $c, $d, $n));
    defvar merged = (Funnel (Logic $a, $c), (Logic $b, $d), $n);
    def Logic#_of_like_#Funnel : Combine<(Logic first, second), merged>;
    def Logic#_of_chained_#Funnel : Combine<(Logic (one_use (Logic first, $other)), second), (Logic merged, $other)>;
  }
}

foreach Join = [or, xor, add] in
let When = [{ left + right == width(x) }] in
def fshl_from_#Join : Combine<(Join (one_use (shl $x, imm:$left)), (one_use (lshr $y, imm:$right))), (fshl $x, $y, $left)>;

// The rotates that C can write without undefined behaviour.
let When = [{ mask == width(x) - 1 }] in {
  defvar forward = (and $n, imm:$mask);
  defvar backward = (and (sub 0, $n), imm:$mask);
  def rotate_left_from_shifts : Combine<(or (one_use (shl $x, forward)), (one_use (lshr $x, backward))), (fshl $x, $x, $n)>;
  def rotate_right_from_shifts : Combine<(or (one_use (lshr $x, forward)), (one_use (shl $x, backward))), (fshr $x, $x, $n)>;
}

def bswap_from_rotate : Combine<(fshl i16:$x, $x, 8), (bswap $x)>;
def bswap_from_shifts : Combine<
    (or (or (or (shl i32:$x, 24), (and (shl $x, 8), 0xff0000)), (and (lshr $x, 8), 0xff00)), (lshr $x, 24)), (bswap $x)>;

foreach Reverse = [bswap, bitreverse] in {
  foreach Logic = [and, or, xor] in
  def Logic#_of_like_#Reverse : Combine<(Logic (one_use (Reverse $x)), (one_use (Reverse $y))), (Reverse (Logic $x, $y))>;
  def ctpop_of_#Reverse : Combine<(ctpop (Reverse $x)), (ctpop $x)>;
}

}

#endif
