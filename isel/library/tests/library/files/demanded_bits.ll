; The mask touches only bits that the trunc drops. Without it the shift may wrap.
define i8 @high_bits_pass_through_shl(i64 %x, i64 %n) {
  %low = and i64 %x, 4095
  %moved = shl nuw nsw i64 %low, %n
  %byte = trunc nuw i64 %moved to i8
  ret i8 %byte
}

define i16 @low_bits_pass_through_right_shifts(i16 %x, i16 %n, i16 %m) {
  %high = and i16 %x, -16
  %once = lshr exact i16 %high, %n
  %twice = ashr exact i16 %once, %m
  %kept = and i16 %twice, 4080
  ret i16 %kept
}

; The second user needs the mask, so the flag is still true.
define i8 @another_user_demands_all(i32 %x, i32 %n, ptr %p) {
  %low = and i32 %x, 255
  %moved = shl nuw i32 %low, %n
  store i32 %moved, ptr %p
  %byte = trunc i32 %moved to i8
  ret i8 %byte
}

; Once the inner mask has gone, the sum's top bits are no longer known, and the outer one must stay.
define i32 @known_bits_are_forgotten(i32 %x, i32 %y) {
  %a = and i32 %x, 255
  %b = lshr i32 %y, 30
  %sum = add nuw i32 %a, %b
  %low = and i32 %sum, 255
  ret i32 %low
}

define <4 x i8> @in_each_lane(<4 x i32> %x, <4 x i32> %n) {
  %marked = or <4 x i32> %x, splat (i32 256)
  %moved = shl nsw <4 x i32> %marked, %n
  %bytes = trunc <4 x i32> %moved to <4 x i8>
  ret <4 x i8> %bytes
}
