; As to a single.
define internal double @__extendhfdf2(half %a) {
  %narrow = bitcast half %a to i16
  %bits = zext i16 %narrow to i64
  %size = and i64 %bits, 32767
  %zeros = call i64 @llvm.ctlz.i64(i64 %size, i1 false)
  %steps = call i64 @llvm.usub.sat.i64(i64 %zeros, i64 53)
  %shift = add i64 %steps, 42
  %placed = shl i64 %size, %shift
  %bias = sub i64 1008, %steps
  %is.finite = icmp ult i64 %size, 31744
  %step = select i1 %is.finite, i64 %bias, i64 2016
  %step.placed = shl i64 %step, 52
  %number = add i64 %placed, %step.placed
  %is.zero = icmp eq i64 %size, 0
  %magnitude = select i1 %is.zero, i64 0, i64 %number
  %top = and i64 %bits, 32768
  %sign = shl i64 %top, 48
  %whole = or i64 %sign, %magnitude
  %result = bitcast i64 %whole to double
  ret double %result
}
