; As from a single. To go by way of one would round twice.
define internal half @__truncdfhf2(double %a) {
  %bits = bitcast double %a to i64
  %size = and i64 %bits, 9223372036854775807
  %exponent = lshr i64 %size, 52
  %bounded = call i64 @llvm.umin.i64(i64 %exponent, i64 1009)
  %excess = sub i64 %bounded, 1
  %excess.placed = shl i64 %excess, 52
  %rebased = sub i64 %size, %excess.placed
  %distance = sub i64 1051, %bounded
  %shift = call i64 @llvm.umin.i64(i64 %distance, i64 63)
  %truncated = lshr i64 %rebased, %shift
  %odd = and i64 %truncated, 1
  %dropped = sub i64 63, %shift
  %almost.half = lshr i64 4611686018427387903, %dropped
  %nudge = add i64 %almost.half, %odd
  %raised = add i64 %rebased, %nudge
  %rounded = lshr i64 %raised, %shift
  %number = call i64 @llvm.umin.i64(i64 %rounded, i64 31744)
  %is.nan = icmp ugt i64 %size, 9218868437227405312
  %magnitude = select i1 %is.nan, i64 32256, i64 %number
  %top = lshr i64 %bits, 48
  %sign = and i64 %top, 32768
  %whole = or i64 %sign, %magnitude
  %narrow = trunc i64 %whole to i16
  %result = bitcast i16 %narrow to half
  ret half %result
}
