define i16 @two_independent_shifts(i16 %x, i16 %y) {
  %first = ashr i16 %x, 6
  %both = or i16 %y, %first
  %second = ashr i16 %both, 9
  ret i16 %second
}

define i64 @one_shift_folds(i64 %x) {
  %first = lshr i64 %x, 10
  %flipped = xor i64 %first, 21845
  %second = lshr i64 %flipped, 4
  ret i64 %second
}

; The amounts add up to the width, by which a shift would be poison.
define i16 @amounts_reach_the_width(i16 %x, i16 %y) {
  %first = ashr i16 %x, 7
  %both = or i16 %y, %first
  %second = ashr i16 %both, 9
  ret i16 %second
}

define i32 @saturation_passes_or(i32 %x, i32 %y) {
  %first = call i32 @llvm.ushl.sat.i32(i32 %x, i32 3)
  %both = or i32 %first, %y
  %second = call i32 @llvm.ushl.sat.i32(i32 %both, i32 4)
  ret i32 %second
}

define i32 @but_not_xor(i32 %x, i32 %y) {
  %first = call i32 @llvm.ushl.sat.i32(i32 %x, i32 3)
  %both = xor i32 %first, %y
  %second = call i32 @llvm.ushl.sat.i32(i32 %both, i32 4)
  ret i32 %second
}

define i32 @and_not_with_a_sign(i32 %x, i32 %y) {
  %first = call i32 @llvm.sshl.sat.i32(i32 %x, i32 3)
  %both = or i32 %first, %y
  %second = call i32 @llvm.sshl.sat.i32(i32 %both, i32 4)
  ret i32 %second
}
