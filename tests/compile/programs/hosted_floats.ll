; Intrinsics on floats, for a number of each class.

declare void @show(i64)

@numbers = constant [9 x double] [double 0.0, double -0.0, double 0x0000000000000007, double -2.5, double 1.0e100, double 7.75,
                                  double 0x7FF0000000000000, double 0xFFF0000000000000, double 0x7FF8000000000000]

define void @show_float(double %x) {
  %nan = fcmp uno double %x, 0.0
  %bits = bitcast double %x to i64
  %shown = select i1 %nan, i64 1, i64 %bits
  call void @show(i64 %shown)
  ret void
}

define void @try(double %x) {
  %is3 = call i1 @llvm.is.fpclass(double %x, i32 3)
  %in3 = zext i1 %is3 to i64
  call void @show(i64 %in3)
  %is60 = call i1 @llvm.is.fpclass(double %x, i32 60)
  %in60 = zext i1 %is60 to i64
  call void @show(i64 %in60)
  %is96 = call i1 @llvm.is.fpclass(double %x, i32 96)
  %in96 = zext i1 %is96 to i64
  call void @show(i64 %in96)
  %is264 = call i1 @llvm.is.fpclass(double %x, i32 264)
  %in264 = zext i1 %is264 to i64
  call void @show(i64 %in264)
  %is504 = call i1 @llvm.is.fpclass(double %x, i32 504)
  %in504 = zext i1 %is504 to i64
  call void @show(i64 %in504)
  %is519 = call i1 @llvm.is.fpclass(double %x, i32 519)
  %in519 = zext i1 %is519 to i64
  call void @show(i64 %in519)
  %is640 = call i1 @llvm.is.fpclass(double %x, i32 640)
  %in640 = zext i1 %is640 to i64
  call void @show(i64 %in640)
  %is1023 = call i1 @llvm.is.fpclass(double %x, i32 1023)
  %in1023 = zext i1 %is1023 to i64
  call void @show(i64 %in1023)
  %floor = call double @llvm.floor(double %x)
  call void @show_float(double %floor)
  %trunc = call double @llvm.trunc(double %x)
  call void @show_float(double %trunc)
  %round = call double @llvm.round(double %x)
  call void @show_float(double %round)
  %minimum = call double @llvm.minimum(double %x, double 1.0)
  call void @show_float(double %minimum)
  %maximum = call double @llvm.maximum(double %x, double 0.0)
  call void @show_float(double %maximum)
  %ldexp = call double @llvm.ldexp(double %x, i32 -3)
  call void @show_float(double %ldexp)
  %powi = call double @llvm.powi(double %x, i32 2)
  call void @show_float(double %powi)
  %fmuladd = call double @llvm.fmuladd(double %x, double 2.0, double 0.5)
  call void @show_float(double %fmuladd)
  %parts = call { double, i32 } @llvm.frexp(double %x)
  %fraction = extractvalue { double, i32 } %parts, 0
  call void @show_float(double %fraction)
  ret void
}

define i32 @main() {
entry:
  br label %each
each:
  %index = phi i32 [ 0, %entry ], [ %next, %each ]
  %at = getelementptr double, ptr @numbers, i32 %index
  %x = load double, ptr %at
  call void @try(double %x)
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %each, label %end
end:
  ret i32 0
}
