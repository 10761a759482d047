; compile rv64: --mtriple riscv64

define signext i32 @table(i32 signext %key) {
  switch i32 %key, label %other [ i32 -1, label %a  i32 0, label %b  i32 1, label %c  i32 3, label %d  i32 4, label %a ]
a:
  ret i32 10
b:
  ret i32 20
c:
  ret i32 30
d:
  ret i32 40
other:
  ret i32 0
}

define zeroext i1 @is_space(i8 zeroext %letter) {
  switch i8 %letter, label %no [ i8 9, label %yes  i8 10, label %yes  i8 13, label %yes  i8 32, label %yes ]
yes:
  ret i1 true
no:
  ret i1 false
}
