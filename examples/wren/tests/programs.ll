@squares = constant [5 x i16] [i16 0, i16 1, i16 -4, i16 9, i16 -16]

define i32 @look_up(i32 %i) {
  %place = getelementptr i16, ptr @squares, i32 %i
  %entry = load i16, ptr %place
  %wide = sext i16 %entry to i32
  ret i32 %wide
}

define i64 @factorial(i64 %n) {
  %is_small = icmp ult i64 %n, 2
  br i1 %is_small, label %one, label %more
one:
  ret i64 1
more:
  %less = sub i64 %n, 1
  %rest = call i64 @factorial(i64 %less)
  %product = mul i64 %n, %rest
  ret i64 %product
}

define i32 @sixth(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f) {
  %difference = sub i32 %f, %a
  ret i32 %difference
}

; The frame is realigned, and too large for an offset to reach across.
define i32 @large_frame(i32 %x) {
  %buffer = alloca [40000 x i32], align 64
  %last = getelementptr i32, ptr %buffer, i32 39999
  store volatile i32 %x, ptr %last
  %address = ptrtoint ptr %buffer to i32
  %misalignment = and i32 %address, 63
  %kept = load volatile i32, ptr %last
  %result = call i32 @sixth(i32 %misalignment, i32 0, i32 0, i32 0, i32 0, i32 %kept)
  ret i32 %result
}

define i8 @bits(i8 %x, i8 %y) {
  %count = call i8 @llvm.ctpop.i8(i8 %x)
  %least = call i8 @llvm.smin.i8(i8 %count, i8 %y)
  ret i8 %least
}
