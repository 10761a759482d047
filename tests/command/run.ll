; Small programs for `patsel run`. A line `; ARGUMENTS => RESULT` is a call of the function below it.

; 48,18 => 6
; 4294967295,65535 => 65535
define i32 @gcd(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %x = phi i32 [%a, %entry], [%y, %loop]
  %y = phi i32 [%b, %entry], [%rest, %loop]
  %rest = urem i32 %x, %y
  %done = icmp eq i32 %rest, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %y
}

; The bits above these arguments are noise.
; 200,3,1 => 25
; -56,3,0 => -7
define signext i8 @narrow(i8 %a, i16 %n, i1 %is_logical) {
  %by = trunc i16 %n to i8
  %logical = lshr i8 %a, %by
  %arithmetic = ashr i8 %a, %by
  %r = select i1 %is_logical, i8 %logical, i8 %arithmetic
  ret i8 %r
}

; 0xffffffffffffffff,3,-1 => 55340232221128654844
define i128 @wide(i128 %a, i128 %b, i128 %c) {
  %product = mul i128 %a, %b
  %r = add i128 %product, %c
  ret i128 %r
}

; -1000000000000000000000000,1000000007 => -999999993000000
define i128 @wide_quotient(i128 %a, i128 %b) {
  %r = sdiv i128 %a, %b
  ret i128 %r
}

; 1,2,3,4,5,6,7,8,9,10000000000,-11 => 9999999981
define i64 @on_the_stack(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i64 %h, i8 %i, i64 %j, i16 %k) {
  %wide_i = zext i8 %i to i64
  %wide_k = sext i16 %k to i64
  %wide_a = zext i32 %a to i64
  %1 = add i64 %j, %wide_k
  %2 = sub i64 %1, %wide_i
  %r = add i64 %2, %wide_a
  ret i64 %r
}

; 1.5,-0.25,3 => 2.625
; inf,0,1 => NaN
define double @floats(double %a, float %b, i32 %n) {
  %wide = fpext float %b to double
  %product = fmul double %a, %wide
  %count = sitofp i32 %n to double
  %r = fadd double %product, %count
  ret double %r
}

; 12 => 144
define i32 @fibonacci(i32 %n) {
  %is_small = icmp ult i32 %n, 2
  br i1 %is_small, label %small, label %large
small:
  ret i32 %n
large:
  %less = sub i32 %n, 1
  %least = sub i32 %n, 2
  %a = call i32 @fibonacci(i32 %less)
  %b = call i32 @fibonacci(i32 %least)
  %r = add i32 %a, %b
  ret i32 %r
}

@numbers = global [4 x i16] [i16 7, i16 -8, i16 9, i16 1000]
@last = alias i16, getelementptr (i16, ptr @numbers, i32 3)
@pointers = constant { ptr, ptr } { ptr getelementptr (i16, ptr @numbers, i32 1), ptr @fibonacci }
@counter = thread_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @construct, ptr null }]

define internal void @construct() {
  store i32 10, ptr @counter
  ret void
}

;  => 1047
define i32 @globals() {
  %second = load volatile ptr, ptr @pointers
  %callee = load volatile ptr, ptr getelementptr ({ ptr, ptr }, ptr @pointers, i32 0, i32 1)
  %n = load i32, ptr @counter
  %fifty_five = call i32 %callee(i32 %n)
  %a = load i16, ptr %second
  %b = load i16, ptr @last
  %sum = add i16 %a, %b
  %wide = sext i16 %sum to i32
  %r = add i32 %wide, %fifty_five
  ret i32 %r
}

; 0 => 5
; 3 => 8
; 5 => 2
; 6 => -1
define i32 @jump_table(i32 %n) {
  switch i32 %n, label %other [i32 0, label %a  i32 1, label %b  i32 2, label %c
                               i32 3, label %d  i32 4, label %a  i32 5, label %e]
a:
  %five = tail call i32 @fibonacci(i32 5)
  ret i32 %five
b:
  ret i32 11
c:
  ret i32 12
d:
  %eight = tail call i32 @fibonacci(i32 6)
  ret i32 %eight
e:
  ret i32 2
other:
  ret i32 -1
}

@labels = constant [2 x ptr] [ptr blockaddress(@computed_goto, %even), ptr blockaddress(@computed_goto, %odd)]

; 0 => 20
; 1 => 21
define i32 @computed_goto(i32 %n) {
  %place = getelementptr ptr, ptr @labels, i32 %n
  %label = load ptr, ptr %place
  indirectbr ptr %label, [label %even, label %odd]
even:
  ret i32 20
odd:
  ret i32 21
}

@greeting = constant [6 x i8] c"hello\00"
declare i32 @putchar(i32)
declare i32 @memcmp(ptr, ptr, ptr)

; 5000 => e-1
define i32 @library(i32 %size) {
  %large = alloca [5000 x i8], align 64
  %dynamic = alloca i8, i32 %size
  call void @llvm.memset(ptr %large, i8 122, i32 %size, i1 false)
  call void @llvm.memcpy(ptr %large, ptr @greeting, i32 5, i1 false)
  call void @llvm.memmove(ptr %dynamic, ptr %large, i32 %size, i1 false)
  %at = getelementptr i8, ptr %dynamic, i32 1
  %letter = load i8, ptr %at
  %code = zext i8 %letter to i32
  call i32 @putchar(i32 %code)
  %r = call i32 @memcmp(ptr @greeting, ptr %dynamic, ptr inttoptr (i32 6 to ptr))
  ret i32 %r
}
