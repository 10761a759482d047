// Operations that give back an operand or a constant. Known bits find others, such as `and x, 0`.

#ifndef PATSEL_COMBINES_IDENTITIES
#define PATSEL_COMBINES_IDENTITIES

include "bits.pat"

class RightIdentity<Op op, int identity> : Combine<(op $x, identity), (value $x)>;
class RightAbsorber<Op op, int absorber, int outcome = absorber> : Combine<(op $x, absorber), (value outcome)>;
class Cancels<Op op, int outcome> : Combine<(op $x, $x), (value outcome)>;

// Nothing that a more specific rule could do is better.
let Group = "identities", AddedComplexity = 200 in {

let Types = BoolAndInts in {
  foreach Any = [add, sub, or, xor] in def Any#_with_zero : RightIdentity<Any, 0>;
  def and_with_ones : RightIdentity<and, -1>;
  foreach Any = [and, or] in def Any#_with_itself : Combine<(Any $x, $x), (value $x)>;
  foreach Any = [sub, xor] in def Any#_with_itself : Cancels<Any, 0>;
}

foreach Any = [shl, lshr, ashr, ushl_sat, sshl_sat, uadd_sat, sadd_sat, usub_sat, ssub_sat] in
def Any#_with_zero : RightIdentity<Any, 0>;
foreach Any = [mul, udiv, sdiv] in def Any#_with_one : RightIdentity<Any, 1>;

def mulhs_with_zero : RightAbsorber<mulhs, 0>;
foreach Any = [urem, srem, mulhu] in def Any#_with_one : RightAbsorber<Any, 1, 0>;
def uadd_sat_with_ones : RightAbsorber<uadd_sat, -1>;
def usub_sat_with_ones : RightAbsorber<usub_sat, -1, 0>;

foreach Any = [ushl_sat, sshl_sat, sdiv] in def Any#_of_zero : Combine<(Any 0, $x), (value 0)>;
foreach Funnel = [fshl, fshr] in def Funnel#_of_zeros : Combine<(Funnel 0, 0, $n), (value 0)>;

foreach Any = [usub_sat, ssub_sat, urem, srem] in def Any#_with_itself : Cancels<Any, 0>;
foreach Any = [udiv, sdiv] in def Any#_with_itself : Cancels<Any, 1>;

foreach Undoes = [bswap, bitreverse, fneg] in def Undoes#_twice : Combine<(Undoes (Undoes $x)), (value $x)>;
foreach Settles = [abs, fabs] in def Settles#_twice : Combine<(Settles (Settles $x):$once), (value $once)>;

}

#endif
