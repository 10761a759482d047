; compile arm: --mtriple armv7a-linux-gnueabihf --mcpu cortex-a9

; One compare serves a select and a branch, past a store.
define i32 @shared_compare(i32 %a, i32 %b, ptr %p) {
  %below = icmp ult i32 %a, %b
  %least = select i1 %below, i32 %a, i32 7
  store i32 %least, ptr %p
  br i1 %below, label %yes, label %no
yes:
  store volatile i32 %b, ptr %p
  ret i32 1
no:
  ret i32 %least
}

; The carry of the addition comes between, so the compare is made again.
define i64 @clobbered(i32 %a, i64 %x, i64 %y) {
  %zero = icmp eq i32 %a, 0
  %first = select i1 %zero, i64 %x, i64 %y
  %sum = add i64 %first, %x
  %second = select i1 %zero, i64 %sum, i64 %y
  ret i64 %second
}

define i32 @argument_condition(i1 %c, i32 %a, i32 %b) {
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

define i32 @long_compare(i64 %x, i64 %y) {
  %greater = icmp sgt i64 %x, %y
  %r = zext i1 %greater to i32
  ret i32 %r
}

define double @float_compare(double %x, double %y, float %f) {
  %negative = fcmp ult float %f, 0.0
  %r = select i1 %negative, double %x, double %y
  ret double %r
}

define i32 @overflow(i32 %a, i32 %b) {
  %both = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %sum = extractvalue { i32, i1 } %both, 0
  %overflowed = extractvalue { i32, i1 } %both, 1
  %r = select i1 %overflowed, i32 0, i32 %sum
  ret i32 %r
}
