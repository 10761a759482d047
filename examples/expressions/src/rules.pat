// Some of the library's combines, and an operation that the library has never heard of.

include "std.pat"
include "bits.pat"
include "combines/identities.pat"
include "combines/arithmetic.pat"
include "combines/shifts.pat"

// The mean, rounded down. Integers in a meaning do not wrap, so the sum cannot overflow.
def average : Op<(AnyInt AnyInt:$a, AnyInt:$b), [{ (a + b) / 2 }]> { let isCommutable = true; }

def average_without_carry : Combine<(add (and $a, $b), (lshr (xor $a, $b), 1)), (average $a, $b)>;
def average_of_equals : Combine<(average $a, $a), (value $a)>;
def average_with_zero : Combine<(average $a, 0), (lshr $a, 1)>;
