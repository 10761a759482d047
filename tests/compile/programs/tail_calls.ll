; Calls that must be jumps, with arguments on it, copies, and a result in memory.
; prints 0000000000000034
; prints 0000000000000001
; prints 0000000000000009
; prints 0000000000000067

%Big = type [9 x i64]
@first = global %Big [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9]
@second = global %Big zeroinitializer
declare void @show(i64)

; The last two arguments change places at every turn.
define i64 @many(i32 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %m = sub i32 %n, 1
  %more = add i64 %h, 1
  %r = musttail call i64 @many(i32 %m, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %i, i64 %more)
  ret i64 %r
end:
  ret i64 %i
}

; So do these two copies.
define void @copies(i32 %n, ptr byval(%Big) align 8 %a, ptr byval(%Big) align 8 %b) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %m = sub i32 %n, 1
  musttail call void @copies(i32 %m, ptr byval(%Big) align 8 %b, ptr byval(%Big) align 8 %a)
  ret void
end:
  %low = load i64, ptr %b
  call void @show(i64 %low)
  %last = getelementptr i64, ptr %b, i32 8
  %high = load i64, ptr %last
  call void @show(i64 %high)
  ret void
}

define [5 x i128] @wide(i32 %n, i128 %a, i128 %b) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %m = sub i32 %n, 1
  %more = add i128 %a, 2
  %r = musttail call [5 x i128] @wide(i32 %m, i128 %b, i128 %more)
  ret [5 x i128] %r
end:
  %all = insertvalue [5 x i128] zeroinitializer, i128 %a, 4
  ret [5 x i128] %all
}

define i32 @main() {
  %many = call i64 @many(i32 100, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 2)
  call void @show(i64 %many)
  call void @copies(i32 101, ptr byval(%Big) align 8 @first, ptr byval(%Big) align 8 @second)
  %all = call [5 x i128] @wide(i32 100, i128 3, i128 4)
  %last = extractvalue [5 x i128] %all, 4
  %low = trunc i128 %last to i64
  call void @show(i64 %low)
  ret i32 0
}
