define i32 @scale(i32 %x, i32 %y) {
  %small = mul i32 %x, 10
  %large = mul i32 %y, 1000
  %sum = add i32 %small, %large
  ret i32 %sum
}
