// Minimum, maximum, absolute value and saturation.

#ifndef PATSEL_COMBINES_EXTREMES
#define PATSEL_COMBINES_EXTREMES

include "bits.pat"

// `Pick` gives x where x is `strictly` y. `settled` says that it always does.
multiclass Extreme<Op Pick, Op Opposite, CondCode strictly, CondCode weakly, code settled> {
  foreach Test = [strictly, weakly] in
  def _from_#Test : Combine<(select (icmp Test, $x, $y), $x, $y), (Pick $x, $y)>;
  def _with_itself : Combine<(Pick $x, $x), (value $x)>;
  def _repeats : Combine<(Pick (Pick $x, $y):$both, $x), (value $both)>;
  def _absorbs : Combine<(Pick (Opposite $x, $y), $x), (value $x)>;
  def _gathers : Combine<(Pick (Pick $x, imm:$a), imm:$b), (Pick $x, (Pick $a, $b))>;
  let When = settled in
  def _settled : Combine<(Pick $x, $y), (value $x)>;
}

let Group = "extremes" in {

defm umin : Extreme<umin, umax, ult, ule, [{ known_max(x) <= known_min(y) }]>;
defm umax : Extreme<umax, umin, ugt, uge, [{ known_min(x) >= known_max(y) }]>;
defm smin : Extreme<smin, smax, slt, sle, [{ known_signed_max(x) <= known_signed_min(y) }]>;
defm smax : Extreme<smax, smin, sgt, sge, [{ known_signed_min(x) >= known_signed_max(y) }]>;

def abs_from_slt : Combine<(select (icmp slt, $x, 0), (sub 0, $x), $x), (abs $x)>;
def abs_from_sgt : Combine<(select (icmp sgt, $x, -1), $x, (sub 0, $x)), (abs $x)>;
def abs_from_smax : Combine<(smax $x, (sub 0, $x)), (abs $x)>;
def abs_of_negation : Combine<(abs (sub 0, $x)), (abs $x)>;
let When = [{ known_not_negative(x) }] in
def abs_without_sign : Combine<(abs $x), (value $x)>;

// Saturation that cannot happen, or must.
let When = [{ known_max(x) + known_max(y) <= ones(x) }] in
def uadd_sat_that_fits : Combine<(uadd_sat $x, $y), (nuw (add $x, $y))>;
let When = [{ known_min(x) >= known_max(y) }] in
def usub_sat_that_fits : Combine<(usub_sat $x, $y), (nuw (sub $x, $y))>;
let When = [{ known_max(x) <= known_min(y) }] in
def usub_sat_of_lesser : Combine<(usub_sat $x, $y), (value 0)>;
let When = [{ sign_bits(x) > 1 && sign_bits(y) > 1 }] in {
  def sadd_sat_that_fits : Combine<(sadd_sat $x, $y), (nsw (add $x, $y))>;
  def ssub_sat_that_fits : Combine<(ssub_sat $x, $y), (nsw (sub $x, $y))>;
}

}

#endif
