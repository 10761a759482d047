; One of everything that the reader takes.
source_filename = "everything.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

%outer = type { i8, %inner, [3 x i16] }
%inner = type { i32, i64 }
%"odd name" = type opaque

$group = comdat any

@table = internal constant [2 x %inner] [%inner { i32 1, i64 2 }, %inner zeroinitializer], align 8
@"with space" = external global %"odd name"
@0 = private unnamed_addr constant [4 x i8] c"};\22\00"
@counter = thread_local(initialexec) global i32 0, section ".tbss.counter", comdat($group)
@targets = constant [2 x ptr] [ptr blockaddress(@computed, %left), ptr blockaddress(@computed, %2)]
@other = weak alias i64, getelementptr (i8, ptr @table, i64 8)
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @start, ptr null }]

declare signext i32 @print(ptr noundef, ...)
declare void @take(ptr byval(%outer) align 16, i8 zeroext) cold
declare i32 @llvm.ctlz.i32(i32, i1)

define internal void @start() {
  call void @llvm.trap()
  unreachable
}

define i64 @integers(i32 %a, i32 %b, i128 %wide) {
  %sum = add nuw nsw i32 %a, -1 ; a comment with a } and a "
  %both = or disjoint i32 %sum, %b
  %zeros = tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %both, i1 true)
  %least = call i32 @llvm.smin.i32(i32 %zeros, i32 undef)
  %order = call i8 @llvm.ucmp.i8.i32(i32 %least, i32 %b)
  %less = icmp samesign ult i8 %order, 255
  %big = lshr exact i128 %wide, 170141183460469231731687303715884105728
  %low = trunc nuw i128 %big to i64
  %frozen = freeze i64 %low
  %chosen = select i1 %less, i64 %frozen, i64 ptrtoint (ptr getelementptr (%inner, ptr @table, i64 1, i32 1) to i64)
  %mixed = add i64 %chosen, xor (i64 ptrtoint (ptr @0 to i64), i64 5)
  ret i64 %mixed
}

define double @floats(float %x, half %h, fp128 %q) {
  %a = fadd fast float %x, 1.500000e+00
  %b = fmul nnan float %a, 0x7FF4000000000000
  %c = call nsz float @llvm.fma.f32(float %b, float 0x36A0000000000000, float -0.0)
  %d = fneg half %h
  %e = fcmp uno half %d, 0xH3C00
  %f = fdiv fp128 %q, 0xL00000000000000014000000000000000
  %g = fptrunc fp128 %f to double
  %i = fpext float %c to double
  %j = call double @llvm.floor.f64(double %i)
  %k = select i1 %e, double %g, double %j
  ret double %k
}

define <4 x i32> @vectors(<4 x i32> %v, i32 %s, i64 %i, i1 %c, ptr %p) {
  %first = insertelement <4 x i32> poison, i32 %s, i64 0
  %all = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %a = add <4 x i32> %all, splat (i32 7)
  %b = mul <4 x i32> %a, <i32 1, i32 2, i32 poison, i32 4>
  %d = xor <4 x i32> %b, <i32 7, i32 7, i32 7, i32 7>
  %mixed = shufflevector <4 x i32> %d, <4 x i32> %v, <4 x i32> <i32 7, i32 poison, i32 0, i32 4>
  %lane = extractelement <4 x i32> %mixed, i64 %i
  %many = getelementptr i32, ptr %p, <4 x i32> %v
  %one = extractelement <4 x ptr> %many, i32 1
  store i32 %lane, ptr %one
  %whole = select i1 %c, <4 x i32> %v, <4 x i32> %mixed
  ret <4 x i32> %whole
}

define %inner @memory(ptr %p, i32 %n, ptr addrspace(1) %far) #0 {
entry:
  %room = alloca %outer, i32 %n, align 16
  %field = getelementptr inbounds nuw %outer, ptr %room, i32 %n, i32 2, i64 -1
  %old = load volatile i16, ptr %field
  %near = addrspacecast ptr addrspace(1) %far to ptr
  store atomic i16 %old, ptr %near release, align 2
  %was = atomicrmw volatile umax ptr %p, i32 %n syncscope("singlethread") monotonic
  %pair = cmpxchg weak ptr %p, i32 %was, i32 0 release acquire, align 4
  fence seq_cst
  %done = extractvalue { i32, i1 } %pair, 1
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %room, ptr align 4 %p, i64 32, i1 false)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]
  %same = call i32 asm sideeffect "", "=r,0,~{memory}"(i32 %was)
  %next = va_arg ptr %p, i64
  %built = insertvalue %inner undef, i64 %next, 1
  call void @take(ptr byval(%outer) align 16 %room, i8 1)
  call i32 (ptr, ...) @print(ptr @0, i32 %same, double 2.0)
  br i1 %done, label %end, label %again, !prof !0
again:
  br label %end
end:
  %result = phi %inner [ { i32 1, i64 2 }, %again ], [ %built, %entry ]
  ret %inner %result
}

define i32 @computed(i32 %0, ptr %to) {
  switch i32 %0, label %2 [
    i32 9, label %left
    i32 -1, label %2
    i32 3, label %left
    i32 4, label %jump
  ], !prof !1
jump:
  indirectbr ptr %to, [label %left, label %2, label %left]
left:
  %x = phi i32 [ 1, %1 ], [ 1, %1 ], [ %0, %jump ], [ %0, %jump ], [ %y, %left ], [ 5, %never ]
  %y = add i32 %x, 1
  %again = icmp ne i32 %y, 0
  br i1 %again, label %left, label %2
never:
  %self = add i32 %self, 1
  br label %left
2:
  ret i32 0
}

define i32 @debugged(i32 %a) !dbg !5 {
  %twice = mul i32 %a, 2, !dbg !8
    #dbg_value(i32 %twice, !7, !DIExpression(), !8)
  %unused = add i32 %a, 1, !dbg !8
    #dbg_value(!DIArgList(i32 %unused, i32 %a), !7, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !8)
  ret i32 %twice, !dbg !8
}

attributes #0 = { nounwind memory(argmem: readwrite) alignstack=16 "target-cpu"="generic-rv64" "target-features"="+m,+a" }

!llvm.module.flags = !{!2, !3}
!llvm.dbg.cu = !{!4}

!0 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!1 = !{!"branch_weights", i32 1, i32 10, i32 2, i32 20, i32 0}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"target-abi", !"lp64d"}
!4 = distinct !DICompileUnit(language: DW_LANG_C11, file: !6, emissionKind: FullDebug)
!5 = distinct !DISubprogram(name: "debugged)", file: !6, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !4)
!6 = !DIFile(filename: "everything.c", directory: "")
!7 = !DILocalVariable(name: "x", scope: !5)
!8 = !DILocation(line: 1, scope: !5)
