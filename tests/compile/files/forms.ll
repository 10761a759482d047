; compile a64: --mtriple aarch64-linux-gnu --relocation-model pic

@counter = external thread_local global i32

define i64 @operands(i64 %a, i32 %b, ptr %p) {
  %index = sext i32 %b to i64
  %at = getelementptr i64, ptr %p, i64 %index
  %word = load i64, ptr %at
  %high = lshr i64 %a, 12
  %field = and i64 %high, 255
  %scaled = shl i64 %word, 3
  %sum = add i64 %field, %scaled
  %masked = xor i64 %sum, 1085102592571150095
  ret i64 %masked
}

define i32 @chain(i32 %a, i64 %b, i32 %c) {
  %first = icmp slt i32 %a, -3
  %second = icmp eq i64 %b, 7
  %both = select i1 %first, i1 %second, i1 false
  %chosen = select i1 %both, i32 %a, i32 %c
  %bit = and i32 %chosen, 64
  %is_clear = icmp eq i32 %bit, 0
  br i1 %is_clear, label %count, label %done
count:
  store i32 %chosen, ptr @counter
  br label %done
done:
  ret i32 %chosen
}

define void @pairs(ptr %p, ptr %q) {
  %p1 = getelementptr i64, ptr %p, i64 1
  %q1 = getelementptr i64, ptr %q, i64 1
  %b = load i64, ptr %p1
  %a = load i64, ptr %p
  store i64 %b, ptr %q
  store i64 %a, ptr %q1
  ret void
}

; `%q` may point at either word, so nothing is joined across the access to it.
define i64 @no_pairs(ptr %p, ptr %q) {
  %p1 = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  store i8 1, ptr %q
  %b = load i64, ptr %p1
  store i64 %b, ptr %p
  %c = load i64, ptr %q
  store i64 %a, ptr %p1
  ret i64 %c
}

define <8 x i16> @shuffles(<8 x i16> %a, <8 x i16> %b) {
  %zipped = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 8, i32 poison, i32 9, i32 1, i32 10, i32 2, i32 11, i32 3>
  %odd = shufflevector <8 x i16> %zipped, <8 x i16> poison, <8 x i32> <i32 3, i32 3, i32 0, i32 7, i32 2, i32 2, i32 5, i32 4>
  ret <8 x i16> %odd
}
