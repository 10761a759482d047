target triple = "riscv64"

define i64 @scaled(i64 %a, i64 %b) {
  %s = shl i64 %a, 2
  %r = add i64 %b, %s
  ret i64 %r
}

define i64 @scaled_too_far(i64 %a, i64 %b) {
  %s = mul i64 %a, 32
  %r = add i64 %b, %s
  ret i64 %r
}

define i64 @constants(i64 %a, ptr %p) {
  %small = xor i64 %a, 5
  %large = xor i64 %a, 5000
  %dead = xor i64 %a, 7
  store volatile i64 %small, ptr %p
  ret i64 %large
}

define i64 @load_before_store(ptr %p, ptr %q, i64 %a) {
  %word = load i64, ptr %p
  store i8 0, ptr %q
  %rest = sub i64 %a, %word
  ret i64 %rest
}

define i32 @shared(i32 %x, i32 %y, ptr %p) {
  %inner = shl i32 %x, 3
  %both = and i32 %inner, %y
  %outer = shl i32 %both, 2
  store i32 %both, ptr %p
  ret i32 %outer
}

define i32 @too_far(i32 %x, i32 %y) {
  %inner = ashr i32 %x, 20
  %both = xor i32 %y, %inner
  %outer = ashr i32 %both, 15
  ret i32 %outer
}

define i64 @count(i64 %a) {
  %r = call i64 @llvm.ctpop.i64(i64 %a)
  ret i64 %r
}

define i16 @narrow(i16 %a, i16 %b) {
  %r = udiv i16 %a, %b
  ret i16 %r
}

define i64 @odd(i24 %a, i24 %b) {
  %r = udiv i24 %a, %b
  %wide = zext i24 %r to i64
  ret i64 %wide
}
