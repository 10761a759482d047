; The exponent is moved to half's range, or to 1 for what becomes subnormal, and the surplus bits are rounded to even.
define internal half @__truncsfhf2(float %a) {
  %bits = bitcast float %a to i32
  %size = and i32 %bits, 2147483647
  %exponent = lshr i32 %size, 23
  %bounded = call i32 @llvm.umin.i32(i32 %exponent, i32 113)
  %excess = sub i32 %bounded, 1
  %excess.placed = shl i32 %excess, 23
  %rebased = sub i32 %size, %excess.placed
  %distance = sub i32 126, %bounded
  %shift = call i32 @llvm.umin.i32(i32 %distance, i32 31)
  %truncated = lshr i32 %rebased, %shift
  %odd = and i32 %truncated, 1
  %dropped = sub i32 31, %shift
  %almost.half = lshr i32 1073741823, %dropped
  %nudge = add i32 %almost.half, %odd
  %raised = add i32 %rebased, %nudge
  %rounded = lshr i32 %raised, %shift
  %number = call i32 @llvm.umin.i32(i32 %rounded, i32 31744)
  %is.nan = icmp ugt i32 %size, 2139095040
  %magnitude = select i1 %is.nan, i32 32256, i32 %number
  %top = lshr i32 %bits, 16
  %sign = and i32 %top, 32768
  %whole = or i32 %sign, %magnitude
  %narrow = trunc i32 %whole to i16
  %result = bitcast i16 %narrow to half
  ret half %result
}
