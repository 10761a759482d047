; The top 64 bits, with the lowest set if any below them is, round as the whole number does.
define internal { i64, i32 } @patsel.top_bits(i128 %a) {
  %upper = lshr i128 %a, 64
  %high = trunc i128 %upper to i64
  %unused = call i64 @llvm.ctlz.i64(i64 %high, i1 false)
  %count = sub i64 64, %unused
  %dropped = zext i64 %count to i128
  %kept = lshr i128 %a, %dropped
  %back = shl i128 %kept, %dropped
  %is_inexact = icmp ne i128 %back, %a
  %sticky = zext i1 %is_inexact to i64
  %top = trunc i128 %kept to i64
  %bits = or i64 %top, %sticky
  %exponent = trunc i64 %count to i32
  %first = insertvalue { i64, i32 } poison, i64 %bits, 0
  %both = insertvalue { i64, i32 } %first, i32 %exponent, 1
  ret { i64, i32 } %both
}

define internal float @__floatuntisf(i128 %a) {
  %both = call { i64, i32 } @patsel.top_bits(i128 %a)
  %bits = extractvalue { i64, i32 } %both, 0
  %exponent = extractvalue { i64, i32 } %both, 1
  %biased = add i32 %exponent, 127
  %power = shl i32 %biased, 23
  %scale = bitcast i32 %power to float
  %rounded = uitofp i64 %bits to float
  %result = fmul float %rounded, %scale
  ret float %result
}

define internal float @__floattisf(i128 %a) {
  %size = call i128 @llvm.abs.i128(i128 %a, i1 false)
  %positive = call float @__floatuntisf(i128 %size)
  %negative = fneg float %positive
  %is_negative = icmp slt i128 %a, 0
  %result = select i1 %is_negative, float %negative, float %positive
  ret float %result
}

define internal double @__floatuntidf(i128 %a) {
  %both = call { i64, i32 } @patsel.top_bits(i128 %a)
  %bits = extractvalue { i64, i32 } %both, 0
  %exponent = extractvalue { i64, i32 } %both, 1
  %biased = add i32 %exponent, 1023
  %wide = zext i32 %biased to i64
  %power = shl i64 %wide, 52
  %scale = bitcast i64 %power to double
  %rounded = uitofp i64 %bits to double
  %result = fmul double %rounded, %scale
  ret double %result
}

define internal double @__floattidf(i128 %a) {
  %size = call i128 @llvm.abs.i128(i128 %a, i1 false)
  %positive = call double @__floatuntidf(i128 %size)
  %negative = fneg double %positive
  %is_negative = icmp slt i128 %a, 0
  %result = select i1 %is_negative, double %negative, double %positive
  ret double %result
}
