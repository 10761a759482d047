; Long division, a bit at a time from the dividend's highest. Gives the quotient, or else the remainder.
define internal i128 @patsel.divide(i128 %a, i128 %b, i1 %wants_quotient) {
start:
  %odd = or i128 %a, 1
  %skipped = call i128 @llvm.ctlz.i128(i128 %odd, i1 true)
  %aligned = shl i128 %a, %skipped
  %first = trunc i128 %skipped to i32
  br label %step
step:
  %done = phi i32 [ %first, %start ], [ %next, %step ]
  ; The dividend leaves at the top as the quotient enters at the bottom.
  %digits = phi i128 [ %aligned, %start ], [ %quotient, %step ]
  %rest = phi i128 [ 0, %start ], [ %remainder, %step ]
  %doubled = call i128 @llvm.fshl.i128(i128 %rest, i128 %digits, i128 1)
  %fits = icmp uge i128 %doubled, %b
  %less = sub i128 %doubled, %b
  %remainder = select i1 %fits, i128 %less, i128 %doubled
  %digit = zext i1 %fits to i128
  %shifted = shl i128 %digits, 1
  %quotient = or i128 %shifted, %digit
  %next = add i32 %done, 1
  %again = icmp ult i32 %next, 128
  br i1 %again, label %step, label %end
end:
  %result = select i1 %wants_quotient, i128 %quotient, i128 %remainder
  ret i128 %result
}

; The result is negative where `%sign` is.
define internal i128 @patsel.divide_signed(i128 %a, i128 %b, i1 %wants_quotient, i128 %sign) {
  %a.size = call i128 @llvm.abs.i128(i128 %a, i1 false)
  %b.size = call i128 @llvm.abs.i128(i128 %b, i1 false)
  %size = call i128 @patsel.divide(i128 %a.size, i128 %b.size, i1 %wants_quotient)
  %fill = ashr i128 %sign, 127
  %flipped = xor i128 %size, %fill
  %result = sub i128 %flipped, %fill
  ret i128 %result
}

define internal i128 @__udivti3(i128 %a, i128 %b) {
  %result = call i128 @patsel.divide(i128 %a, i128 %b, i1 true)
  ret i128 %result
}

define internal i128 @__umodti3(i128 %a, i128 %b) {
  %result = call i128 @patsel.divide(i128 %a, i128 %b, i1 false)
  ret i128 %result
}

define internal i128 @__divti3(i128 %a, i128 %b) {
  %sign = xor i128 %a, %b
  %result = call i128 @patsel.divide_signed(i128 %a, i128 %b, i1 true, i128 %sign)
  ret i128 %result
}

define internal i128 @__modti3(i128 %a, i128 %b) {
  %result = call i128 @patsel.divide_signed(i128 %a, i128 %b, i1 false, i128 %a)
  ret i128 %result
}
