define i64 @one_amount(i64 %p, i64 %q, i64 %r, i64 %s, i64 %n) {
  %first = call i64 @llvm.fshr.i64(i64 %p, i64 %q, i64 %n)
  %second = call i64 @llvm.fshr.i64(i64 %r, i64 %s, i64 %n)
  %both = xor i64 %first, %second
  ret i64 %both
}

define i16 @rotates_around_another_operand(i16 %x, i16 %y, i16 %z, i16 %other) {
  %tx = call i16 @llvm.fshl.i16(i16 %x, i16 %x, i16 5)
  %ty = call i16 @llvm.fshl.i16(i16 %y, i16 %y, i16 5)
  %tz = call i16 @llvm.fshr.i16(i16 %z, i16 %z, i16 11)
  %a = and i16 %tx, %other
  %b = and i16 %a, %ty
  %c = and i16 %b, %tz
  ret i16 %c
}

define i8 @amounts_or_directions_differ(i8 %x, i8 %y, i8 %z, i8 %n, i8 %m) {
  %tx = call i8 @llvm.fshl.i8(i8 %x, i8 %x, i8 %n)
  %ty = call i8 @llvm.fshl.i8(i8 %y, i8 %y, i8 %m)
  %tz = call i8 @llvm.fshr.i8(i8 %z, i8 %z, i8 %n)
  %a = or i8 %tx, %ty
  %b = or i8 %a, %tz
  ret i8 %b
}
