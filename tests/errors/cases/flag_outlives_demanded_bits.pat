include "std.pat"

def through_shl : DemandedBits<(shl $x, $n), (ops [{ ones(x) >> leading_zeros(demanded(result)) }]:$x)> {
  let Keeps = [nuw];
}
