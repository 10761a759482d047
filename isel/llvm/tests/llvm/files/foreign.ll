define void @f(i128 %t.1, <2 x i8> %v, i32) {
1:
  %t...6 = zext i128 %t.1 to i256
  %t...7 = zext i128 %t.1 to i256
  %t...8 = mul i256 %t...6, %t...7
  %t...9 = lshr i256 %t...8, 128
  %t...1 = trunc i256 %t...9 to i128
  %t...10 = sext <2 x i8> %v to <2 x i16>
  %t...11 = sext <2 x i8> %v to <2 x i16>
  %t...12 = mul <2 x i16> %t...10, %t...11
  %t...13 = lshr <2 x i16> %t...12, splat (i16 8)
  %t...2 = trunc <2 x i16> %t...13 to <2 x i8>
  %t...14 = call { <2 x i8>, <2 x i1> } @llvm.sadd.with.overflow.v2i8(<2 x i8> %v, <2 x i8> %v)
  %t...3 = extractvalue { <2 x i8>, <2 x i1> } %t...14, 1
  %t...4 = call i32 @llvm.abs.i32(i32 %0, i1 false)
  %t...15 = trunc i32 %0 to i8
  %t...16 = insertelement <2 x i8> poison, i8 %t...15, i32 0
  %t...5 = shufflevector <2 x i8> %t...16, <2 x i8> poison, <2 x i32> zeroinitializer
  ret void
}

declare i32 @llvm.abs.i32(i32, i1)

declare { <2 x i8>, <2 x i1> } @llvm.sadd.with.overflow.v2i8(<2 x i8>, <2 x i8>)
