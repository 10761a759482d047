; Intrinsics at their edges, with the values that LangRef gives.

@nan = global double 0x7FF8000000000000
@signalling = global double 0x7FF0000000000001
@minus.two = global i16 -2
@huge = global i64 4294967296
@large = global double 1.0e12
declare void @show(i64)

define void @show_double(double %x) {
  %bits = bitcast double %x to i64
  call void @show(i64 %bits)
  ret void
}

define i32 @main() {
  %mark = call ptr @llvm.invariant.start.p0(i64 8, ptr @nan)
  %nan = load volatile double, ptr @nan
  call void @llvm.invariant.end.p0(ptr %mark, i64 8, ptr @nan)
  %greatest = call double @llvm.maximum.f64(double 1.0, double %nan)
  call void @show_double(double %greatest)
; prints 7ff8000000000000
  %signalling = load volatile double, ptr @signalling
  %quiet = call double @llvm.canonicalize.f64(double %signalling)
  call void @show_double(double %quiet)
; prints 7ff8000000000001
  %narrow = load volatile i16, ptr @minus.two
  %quarter = call double @llvm.ldexp.f64.i16(double 1.0, i16 %narrow)
  call void @show_double(double %quarter)
; prints 3fd0000000000000
  %power = call double @llvm.powi.f64.i16(double 2.0, i16 %narrow)
  call void @show_double(double %power)
; prints 3fd0000000000000
  %wide = load volatile i64, ptr @huge
  %infinity = call double @llvm.ldexp.f64.i64(double 1.0, i64 %wide)
  call void @show_double(double %infinity)
; prints 7ff0000000000000
  %large = load volatile double, ptr @large
  %whole = call i64 @llvm.lrint.i64.f64(double %large)
  call void @show(i64 %whole)
; prints 000000e8d4a51000
  ret i32 0
}
