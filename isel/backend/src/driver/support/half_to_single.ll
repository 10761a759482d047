; A subnormal is shifted until its first bit stands where a normal's hidden one does.
define internal float @__extendhfsf2(half %a) {
  %narrow = bitcast half %a to i16
  %bits = zext i16 %narrow to i32
  %size = and i32 %bits, 32767
  %zeros = call i32 @llvm.ctlz.i32(i32 %size, i1 false)
  %steps = call i32 @llvm.usub.sat.i32(i32 %zeros, i32 21)
  %shift = add i32 %steps, 13
  %placed = shl i32 %size, %shift
  %bias = sub i32 112, %steps
  %is.finite = icmp ult i32 %size, 31744
  %step = select i1 %is.finite, i32 %bias, i32 224
  %step.placed = shl i32 %step, 23
  %number = add i32 %placed, %step.placed
  %is.zero = icmp eq i32 %size, 0
  %magnitude = select i1 %is.zero, i32 0, i32 %number
  %top = and i32 %bits, 32768
  %sign = shl i32 %top, 16
  %whole = or i32 %sign, %magnitude
  %result = bitcast i32 %whole to float
  ret float %result
}
