; compile static: --mtriple riscv64
; compile pic: --mtriple riscv64 --relocation-model pic

@foreign = external global i32
@near = hidden global i32 0
@each = thread_local global i32 1
@text = private constant [4 x i8] c"a\22\0A\00"
@table = weak constant [2 x ptr] [ptr @text, ptr getelementptr (i8, ptr @foreign, i64 2)], section "tables"
@"two words" = alias i32, ptr @near

define i32 @sum() {
  %a = load i32, ptr @foreign
  %b = load i32, ptr @near
  %c = load i32, ptr @each
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}
