; Stack arguments go where the stack pointer is now, not where it was at an earlier call.

declare void @show(i64)

define void @last([16 x i32] %words, i64 %last) {
  call void @show(i64 %last)
  ret void
}

define i32 @main() {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i1, %first ]
  call void @last([16 x i32] zeroinitializer, i64 %i)
  %i1 = add i64 %i, 1
  %more = icmp ult i64 %i1, 2
  br i1 %more, label %first, label %second
second:
  %j = phi i64 [ %i1, %first ], [ %j1, %second ]
  %room = alloca i64, i64 %j
  store volatile i64 %j, ptr %room
  call void @last([16 x i32] zeroinitializer, i64 %j)
  %j1 = add i64 %j, 1
  %again = icmp ult i64 %j1, 5
  br i1 %again, label %second, label %end
end:
  ret i32 0
}
