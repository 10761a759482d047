; compile v60: --mtriple hexagon --mcpu hexagonv60 --mattr +hvxv60,+hvx-length128b
; compile v62: --mtriple hexagon --mcpu hexagonv62 --mattr +hvxv62,+hvx-length128b
; compile v62-64b: --mtriple hexagon --mcpu hexagonv62 --mattr +hvxv62,+hvx-length64b

define <128 x i8> @byte_constant() {
  ret <128 x i8> splat (i8 -3)
}

define <64 x i16> @halfword(i16 %lane) {
  %one = insertelement <64 x i16> poison, i16 %lane, i32 0
  %every = shufflevector <64 x i16> %one, <64 x i16> poison, <64 x i32> zeroinitializer
  ret <64 x i16> %every
}

define void @pair_of_bytes(ptr %to, i8 %lane) {
  %one = insertelement <256 x i8> poison, i8 %lane, i32 0
  %every = shufflevector <256 x i8> %one, <256 x i8> poison, <256 x i32> zeroinitializer
  store <256 x i8> %every, ptr %to
  ret void
}

; Its control vector is a splat.
define <32 x i32> @swap(<32 x i32> %words) {
  %swapped = call <32 x i32> @llvm.bswap.v32i32(<32 x i32> %words)
  ret <32 x i32> %swapped
}

; v60 has no such instruction.
define <128 x i8> @least(<128 x i8> %a, <128 x i8> %b) {
  %least = call <128 x i8> @llvm.smin.v128i8(<128 x i8> %a, <128 x i8> %b)
  ret <128 x i8> %least
}
