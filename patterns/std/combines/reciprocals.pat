// Division by a constant, as shifts or as a multiplication by its reciprocal.

#ifndef PATSEL_COMBINES_RECIPROCALS
#define PATSEL_COMBINES_RECIPROCALS

include "bits.pat"

// 2^(width + shift) / d, rounded up, and by how much d times that overshoots. d is no power of two.
def scaled_reciprocal : Fn<(ops $x, $d, $shift), [{ (1 << width(x) + shift) / d + 1 }]>;
def reciprocal_error : Fn<(ops $x, $d, $shift), [{ d - (1 << width(x) + shift) % d }]>;

// Newton's method doubles the correct low bits of an odd number's inverse, and the number itself has three.
def inverse_step : Fn<(ops $odd, $guess), [{ wrap(guess * wrap(2 - odd * guess, 64), 64) }]>;
def modular_inverse : Fn<(ops $number), [{
  let odd = wrap(number, 64);
  inverse_step(odd, inverse_step(odd, inverse_step(odd, inverse_step(odd, inverse_step(odd, odd)))))
}]>;

def divisor_size : Fn<(ops $c), [{ abs(signed(c)) }]>;

// `quotient` is x / c.
multiclass UnsignedDivision<dag quotient, code when> {
  let When = [{ c > 2 && !is_power_of_two(c) && when }] in {
    def _quotient : Combine<(udiv $x, imm:$c), quotient>;
    def _remainder : Combine<(urem $x, imm:$c), (sub $x, (mul quotient, $c))>;
  }
}

// `quotient` is x / |c|.
multiclass SignedDivision<dag quotient, code when> {
  let When = [{ signed(c) > 1 && when }] in {
    def _quotient : Combine<(sdiv $x, imm:$c), quotient>;
    def _remainder : Combine<(srem $x, imm:$c), (sub $x, (mul quotient, $c))>;
  }
  let When = [{ signed(c) < -1 && when }] in
  def _negated : Combine<(sdiv $x, imm:$c), (sub 0, quotient)>;
}

let Group = "reciprocals" in {

// The reciprocal is exact enough if its error, times the greatest dividend, stays below the scale.
defm udiv_by_short_reciprocal : UnsignedDivision<
    (lshr (mulhu $x, [{ scaled_reciprocal(x, c, log2(c)) }]), [{ log2(c) }]),
    [{ known_not_negative(x) || reciprocal_error(x, c, log2(c)) <= 1 << log2(c) }]>;

// Else it takes one more bit than a word has, so the dividend is added once more, by halves.
defvar LongReciprocalProduct = (mulhu $x, [{ (((2 << log2(c)) - c) << width(x)) / c + 1 }]);
defm udiv_by_long_reciprocal : UnsignedDivision<
    (lshr (add (lshr (sub $x, LongReciprocalProduct), 1), LongReciprocalProduct), [{ log2(c) }]),
    [{ !known_not_negative(x) && reciprocal_error(x, c, log2(c)) > 1 << log2(c) }]>;

// A shift rounds down, so a negative dividend is first raised by |c| - 1.
defm sdiv_by_shift : SignedDivision<
    (ashr (add $x, (lshr (ashr $x, [{ width(x) - 1 }]), [{ width(x) - log2(divisor_size(c)) }])), [{ log2(divisor_size(c)) }]),
    [{ is_power_of_two(divisor_size(c)) }]>;

defm sdiv_by_short_reciprocal : SignedDivision<
    (add (ashr (mulhs $x, [{ scaled_reciprocal(x, divisor_size(c), log2(divisor_size(c)) - 1) }]), [{ log2(divisor_size(c)) - 1 }]),
         (lshr $x, [{ width(x) - 1 }])),
    [{ let d = divisor_size(c); !is_power_of_two(d) && reciprocal_error(x, d, log2(d) - 1) <= 1 << log2(d) }]>;

// This reciprocal reads as negative, which adding the dividend makes good.
defm sdiv_by_long_reciprocal : SignedDivision<
    (add (ashr (add (mulhs $x, [{ scaled_reciprocal(x, divisor_size(c), log2(divisor_size(c))) }]), $x), [{ log2(divisor_size(c)) }]),
         (lshr $x, [{ width(x) - 1 }])),
    [{ let d = divisor_size(c); !is_power_of_two(d) && reciprocal_error(x, d, log2(d) - 1) > 1 << log2(d) }]>;

// Without a remainder, as in a difference of pointers, the low half of a product is enough.
let When = [{ c != 0 && !is_power_of_two(c) }],
    Trusted = "five of Newton's steps give 96 bits of an odd number's inverse, which no solver follows in a wide word" in {
  def exact_udiv_by_inverse : Combine<(exact (udiv $x, imm:$c)),
      (mul (lshr $x, [{ trailing_zeros(c) }]), [{ modular_inverse(c >> trailing_zeros(c)) }])>;
  def exact_sdiv_by_inverse : Combine<(exact (sdiv $x, imm:$c)),
      (mul (ashr $x, [{ trailing_zeros(c) }]), [{ modular_inverse(signed(c) >> trailing_zeros(c)) }])>;
}

}

#endif
