; compile rv64: --mtriple riscv64 --mattr +m

; The three accesses share one address.
define void @neighbours(ptr %base, i64 %i) {
  %field = getelementptr i8, ptr %base, i64 16
  %j = add i64 %i, 1
  %first = getelementptr i32, ptr %field, i64 %i
  %second = getelementptr i32, ptr %field, i64 %j
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  store i32 %sum, ptr %first
  ret void
}

define void @far(ptr %base) {
  %first = getelementptr i8, ptr %base, i64 70000
  %second = getelementptr i8, ptr %base, i64 70008
  %a = load i64, ptr %first
  store i64 %a, ptr %second
  ret void
}

define void @small_copy(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr align 8 %to, ptr align 8 %from, i64 14, i1 false)
  ret void
}

define i32 @under_aligned(ptr %at) {
  %word = load i32, ptr %at, align 2
  ret i32 %word
}
