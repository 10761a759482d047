; compile rv64: --mtriple riscv64 --mattr +m,+d
; compile rv32: --mtriple riscv32 --mattr +m
; compile arm: --mtriple armv7a-linux-gnueabihf --mcpu cortex-a9

declare i64 @wide(i32, i64, double)
declare void @list(i32, ...)

; The caller has extended both, so nothing is done again.
define signext i32 @promised(i8 zeroext %byte, i32 signext %word) {
  %wide = zext i8 %byte to i32
  %sum = add i32 %wide, %word
  ret i32 %sum
}

define i64 @jump(i64 %a) {
  %result = tail call i64 @wide(i32 1, i64 %a, double 2.0)
  ret i64 %result
}

; On RV32 an unnamed double starts at an even register.
define void @unnamed(double %x) {
  call void (i32, ...) @list(i32 1, double %x)
  ret void
}

define { i32, i32, i32 } @through_memory(i32 %a) {
  %result = insertvalue { i32, i32, i32 } zeroinitializer, i32 %a, 1
  ret { i32, i32, i32 } %result
}
