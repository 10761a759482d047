; Idioms of numeric and embedded code, for which some machines have a shorter way.

@words = global [260 x i32] zeroinitializer, align 8
declare void @show(i64)

; `n - 1 - i`, as clang writes it, steps down. Nothing then reads the counter, which can end at zero.
define i32 @backwards(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %not = xor i32 %i, -1
  %index = add i32 %n, %not
  %at = getelementptr i32, ptr %p, i32 %index
  %word = load i32, ptr %at
  %total = sub i32 %word, %sum
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

; A counter that starts at the divisor needs no division.
define i32 @remainders(i32 %divisor, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [%divisor, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %rest = urem i32 %i, %divisor
  %total = add i32 %sum, %rest
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

; The register points at the first row, since the offsets of the others would be too far below the last.
define i32 @columns(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %row0 = getelementptr i32, ptr %p, i32 %i
  %word0 = load i32, ptr %row0
  %row1 = getelementptr i32, ptr %row0, i32 64
  %word1 = load i32, ptr %row1
  %row2 = getelementptr i32, ptr %row0, i32 128
  %word2 = load i32, ptr %row2
  %row3 = getelementptr i32, ptr %row0, i32 192
  %word3 = load i32, ptr %row3
  %first = sub i32 %word0, %word1
  %second = sub i32 %word2, %word3
  %both = xor i32 %first, %second
  %total = add i32 %sum, %both
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

; One compare serves both halves.
define i64 @least(i64 %a, i64 %b) {
  %below = icmp ult i64 %a, %b
  %chosen = select i1 %below, i64 %a, i64 7
  ret i64 %chosen
}

define i32 @is_small(i64 %a) {
  %below = icmp slt i64 %a, 64
  %answer = zext i1 %below to i32
  ret i32 %answer
}

define i32 @half_products(i16 %a, i16 %b) {
  %x = sext i16 %a to i32
  %y = sext i16 %b to i32
  %product = mul i32 %x, %y
  %shifted = ashr i32 %product, 3
  %scaled = mul i32 %x, -362
  %sum = add i32 %scaled, %shifted
  ret i32 %sum
}

define i8 @clamp(i16 %a) {
  %outside = icmp ugt i16 %a, 255
  %low = trunc i16 %a to i8
  %above = icmp sgt i16 %a, -1
  %limit = sext i1 %above to i8
  %byte = select i1 %outside, i8 %limit, i8 %low
  ret i8 %byte
}

; The halves are stored as they were loaded, and joined only for the result.
define i64 @copy_halves(ptr %to, ptr %from) {
  %both = load i64, ptr %from, align 4
  store i64 %both, ptr %to, align 4
  ret i64 %both
}

; A table within a structure is found once, and indexed by a byte.
define i32 @chase(ptr %p, i32 %first) {
entry:
  %table = getelementptr i8, ptr %p, i32 16
  br label %loop
loop:
  %word = phi i32 [%first, %entry], [%next, %loop]
  %shifted = lshr i32 %word, 8
  %byte = and i32 %shifted, 255
  %index = zext nneg i32 %byte to i64
  %at = getelementptr i32, ptr %table, i64 %index
  %next = load i32, ptr %at
  %done = icmp slt i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %next
}

define i32 @main() {
entry:
  br label %fill
fill:
  %i = phi i32 [0, %entry], [%next, %fill]
  %next = add i32 %i, 1
  %square = mul i32 %next, %next
  %word = mul i32 %square, -1640531535
  %at = getelementptr i32, ptr @words, i32 %i
  store i32 %word, ptr %at
  %done = icmp eq i32 %next, 260
  br i1 %done, label %run, label %fill
run:
  %r0 = call i32 @backwards(ptr @words, i32 9)
  %w0 = zext i32 %r0 to i64
  call void @show(i64 %w0)
  %r1 = call i32 @remainders(i32 5, i32 23)
  %w1 = zext i32 %r1 to i64
  call void @show(i64 %w1)
  %r2 = call i32 @columns(ptr @words, i32 7)
  %w2 = zext i32 %r2 to i64
  call void @show(i64 %w2)
  %r3 = call i64 @least(i64 4294967297, i64 4294967298)
  call void @show(i64 %r3)
  %r4 = call i64 @least(i64 8589934592, i64 4294967305)
  call void @show(i64 %r4)
  %r5 = call i32 @is_small(i64 63)
  %w5 = zext i32 %r5 to i64
  call void @show(i64 %w5)
  %r6 = call i32 @is_small(i64 64)
  %w6 = zext i32 %r6 to i64
  call void @show(i64 %w6)
  %r7 = call i32 @is_small(i64 4294967296)
  %w7 = zext i32 %r7 to i64
  call void @show(i64 %w7)
  %r8 = call i32 @is_small(i64 -1)
  %w8 = zext i32 %r8 to i64
  call void @show(i64 %w8)
  %r9 = call i32 @half_products(i16 -32768, i16 12345)
  %w9 = zext i32 %r9 to i64
  call void @show(i64 %w9)
  %r10 = call i8 @clamp(i16 -1)
  %w10 = zext i8 %r10 to i64
  call void @show(i64 %w10)
  %r11 = call i8 @clamp(i16 77)
  %w11 = zext i8 %r11 to i64
  call void @show(i64 %w11)
  %r12 = call i8 @clamp(i16 256)
  %w12 = zext i8 %r12 to i64
  call void @show(i64 %w12)
  %r13 = call i32 @chase(ptr @words, i32 -1000)
  %w13 = zext i32 %r13 to i64
  call void @show(i64 %w13)
  %r14 = call i64 @copy_halves(ptr @words, ptr getelementptr (i32, ptr @words, i32 5))
  call void @show(i64 %r14)
  %r15 = call i64 @copy_halves(ptr @words, ptr @words)
  call void @show(i64 %r15)
  ret i32 0
}
