; What every test program prints with.

declare i32 @putchar(i32)

; Prints a number in hexadecimal, on a line of its own.
define void @show(i64 %number) {
start:
  br label %digits
digits:
  %shift = phi i64 [ 60, %start ], [ %next, %digits ]
  %moved = lshr i64 %number, %shift
  %place = and i64 %moved, 15
  %address = getelementptr i8, ptr @hex, i64 %place
  %digit = load i8, ptr %address
  %letter = zext i8 %digit to i32
  call i32 @putchar(i32 %letter)
  %next = sub i64 %shift, 4
  %more = icmp sge i64 %next, 0
  br i1 %more, label %digits, label %end
end:
  call i32 @putchar(i32 10)
  ret void
}

@hex = private constant [16 x i8] c"0123456789abcdef"
