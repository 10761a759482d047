; Names that an assembler could take for something else, and local ones that could be taken for each other.
; prints 0000000000000018
; prints 0000000087654321

declare void @show(i64)

@Tab = private constant i64 1
@.Tab = private constant i64 32
@BB0_1 = private constant i64 768
@.L.Tab = internal constant i64 16384
@.text = internal constant i64 327680
@0 = internal constant i64 6291456
@__unnamed_0 = internal constant i64 117440512
@"quote\22d" = internal constant i64 2147483648
@all = constant [8 x ptr] [ptr @Tab, ptr @.Tab, ptr @BB0_1, ptr @.L.Tab, ptr @.text, ptr @0, ptr @__unnamed_0, ptr @"quote\22d"]

define weak i64 @"x$y"(i64 %n) {
  %m = add i64 %n, 2
  %r = call i64 @"$x"(i64 %m)
  ret i64 %r
}

define weak i64 @"$x"(i64 %n) {
  %m = add i64 %n, 2
  %r = tail call i64 @"a b"(i64 %m)
  ret i64 %r
}

define weak i64 @"a b"(i64 %n) {
  %m = add i64 %n, 2
  %r = call i64 @"a@b"(i64 %m)
  ret i64 %r
}

define weak i64 @"a@b"(i64 %n) {
  %m = add i64 %n, 2
  %r = tail call i64 @"1a"(i64 %m)
  ret i64 %r
}

define weak i64 @"1a"(i64 %n) {
  %m = add i64 %n, 2
  %r = call i64 @"é"(i64 %m)
  ret i64 %r
}

define weak i64 @"é"(i64 %n) {
  %m = add i64 %n, 2
  %r = tail call i64 @"a0"(i64 %m)
  ret i64 %r
}

define weak i64 @"a0"(i64 %n) {
  %m = add i64 %n, 2
  %r = call i64 @"r0"(i64 %m)
  ret i64 %r
}

define weak i64 @"r0"(i64 %n) {
  %m = add i64 %n, 2
  %r = tail call i64 @"p0"(i64 %m)
  ret i64 %r
}

define weak i64 @"p0"(i64 %n) {
  %m = add i64 %n, 2
  %r = call i64 @"lr"(i64 %m)
  ret i64 %r
}

define weak i64 @"lr"(i64 %n) {
  %m = add i64 %n, 2
  %r = tail call i64 @"a,b;c#d"(i64 %m)
  ret i64 %r
}

define weak i64 @"a,b;c#d"(i64 %n) {
  %m = add i64 %n, 2
  %r = call i64 @"add"(i64 %m)
  ret i64 %r
}

define weak i64 @"add"(i64 %n) {
  %m = add i64 %n, 2
  ret i64 %m
}

define i32 @main() {
start:
  %count = call i64 @"x$y"(i64 0)
  call void @show(i64 %count)
  br label %each
each:
  %n = phi i32 [ 0, %start ], [ %next, %each ]
  %sum = phi i64 [ 0, %start ], [ %more, %each ]
  %place = getelementptr ptr, ptr @all, i32 %n
  %address = load volatile ptr, ptr %place
  %value = load i64, ptr %address
  %more = add i64 %sum, %value
  %next = add i32 %n, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %end, label %each
end:
  call void @show(i64 %more)
  ret i32 0
}
