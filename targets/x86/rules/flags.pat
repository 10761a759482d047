// The status flags, and the conditions that test them.

// Overflow, sign, zero, parity and carry, from the top.
def EFLAGS : FlagsClass<5>;
// The carry, where an instruction leaves the others undefined. Setting either class spoils the other.
def CF : FlagsClass<1>;
defvar AllFlags = [EFLAGS, CF];

def flags_of : Fn<(ops $r, $carries, $overflows), [{
  let is_even = popcount(wrap(r, 8)) % 2 == 0;
  int(overflows) << 4 | int(signed(r) < 0) << 3 | int(r == 0) << 2 | int(is_even) << 1 | int(carries)
}]>;
def flags_of_logic : Fn<(ops $r, $like), [{ flags_of(wrap(r, width(like)), false, false) }]>;
def flags_of_sum : Fn<(ops $a, $b, $carry), [{
  let sum = a + b + carry;
  flags_of(wrap(sum, width(a)), sum > ones(a), !fits_signed(signed(a) + signed(b) + carry, width(a)))
}]>;
def flags_of_difference : Fn<(ops $a, $b, $borrow), [{
  flags_of(wrap(a - b - borrow, width(a)), a < b + borrow, !fits_signed(signed(a) - signed(b) - borrow, width(a)))
}]>;

// Conditions come in pairs, of which the odd one is the opposite of the even one.
defvar IfO = 0;  defvar IfB = 2;     defvar IfAE = 3;   defvar IfE = 4;    defvar IfNE = 5;
defvar IfBE = 6;  defvar IfA = 7;    defvar IfS = 8;    defvar IfNS = 9;   defvar IfP = 10;
defvar IfNP = 11;  defvar IfL = 12;  defvar IfGE = 13;  defvar IfLE = 14;  defvar IfG = 15;
let Names = ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"] in {
  def condition : UImm<4>;
  def carry_condition : UImm<4> { let Valid = [{ imm == IfB || imm == IfAE }]; }
}
def passes : Fn<(ops $cc, $flags), [{
  let (o, s, z, p, c) = (bit(flags, 4), bit(flags, 3), bit(flags, 2), bit(flags, 1), bit(flags, 0));
  let even = cc & 14;
  let holds = if even == IfO { o } else if even == IfB { c } else if even == IfE { z } else if even == IfBE { c || z }
              else if even == IfS { s } else if even == IfP { p } else if even == IfL { s != o } else { z || s != o };
  holds != bit(cc, 0)
}]>;
