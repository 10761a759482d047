; The significand, moved by the exponent. Out of range any result will do, so one function serves both signs.
define internal i128 @__fixdfti(double %a) {
  %bits = bitcast double %a to i64
  %whole = sext i64 %bits to i128
  %fraction = and i128 %whole, 4503599627370495
  %significand = or i128 %fraction, 4503599627370496
  %upper = lshr i128 %whole, 52
  %exponent = and i128 %upper, 2047
  %up = call i128 @llvm.usub.sat.i128(i128 %exponent, i128 1075)
  %down = call i128 @llvm.usub.sat.i128(i128 1075, i128 %exponent)
  %up.bounded = call i128 @llvm.umin.i128(i128 %up, i128 127)
  %down.bounded = call i128 @llvm.umin.i128(i128 %down, i128 127)
  %raised = shl i128 %significand, %up.bounded
  %size = lshr i128 %raised, %down.bounded
  %fill = ashr i128 %whole, 127
  %flipped = xor i128 %size, %fill
  %result = sub i128 %flipped, %fill
  ret i128 %result
}

define internal i128 @__fixunsdfti(double %a) {
  %result = call i128 @__fixdfti(double %a)
  ret i128 %result
}

define internal i128 @__fixsfti(float %a) {
  %wide = fpext float %a to double
  %result = call i128 @__fixdfti(double %wide)
  ret i128 %result
}

define internal i128 @__fixunssfti(float %a) {
  %result = call i128 @__fixsfti(float %a)
  ret i128 %result
}
