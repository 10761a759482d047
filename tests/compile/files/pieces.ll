; compile rv64: --mtriple riscv64-linux-gnu --mattr +m

; The halves are stored as they were loaded, and joined only for the result.
define i64 @copy_halves(ptr %to, ptr %from) {
  %both = load i64, ptr %from, align 4
  store i64 %both, ptr %to, align 4
  ret i64 %both
}

define i8 @clamp(i16 %a) {
  %outside = icmp ugt i16 %a, 255
  %low = trunc i16 %a to i8
  %above = icmp sgt i16 %a, -1
  %limit = sext i1 %above to i8
  %byte = select i1 %outside, i8 %limit, i8 %low
  ret i8 %byte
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
