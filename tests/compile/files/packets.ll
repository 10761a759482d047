; compile hexagon: --mtriple hexagon

declare void @other(i32, i64)

; A store, a select and a branch can each read a result of their own packet.
define void @new_value(ptr %to, i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  store i32 %sum, ptr %to
  ret void
}

define i32 @new_select(i32 %a, i32 %b) {
  %is_less = icmp slt i32 %a, %b
  %chosen = select i1 %is_less, i32 %b, i32 7
  ret i32 %chosen
}

define void @new_branch(i32 %a) {
  %is_zero = icmp eq i32 %a, 0
  br i1 %is_zero, label %done, label %call
call:
  tail call void @other(i32 %a, i64 5)
  ret void
done:
  ret void
}

; A constant extender is a word of the packet.
define void @extenders(i32 %a) {
  %masked = and i32 %a, 305419896
  tail call void @other(i32 %masked, i64 81985529216486895)
  ret void
}

; The first load may read what was stored, and the second cannot.
define i32 @aliases(ptr %p, ptr %q, i32 %v) {
  store i32 %v, ptr %p
  %maybe = load i32, ptr %q
  %next = getelementptr i32, ptr %p, i32 1
  %apart = load i32, ptr %next
  %sum = add i32 %maybe, %apart
  ret i32 %sum
}

define i64 @unaligned(ptr %p) {
  %value = load i64, ptr %p, align 1
  ret i64 %value
}
