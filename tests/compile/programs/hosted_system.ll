; Atomic operations, thread-local variables, constructors and setjmp.

declare void @show(i64)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

@cell = global i64 81985529216486895, align 8
@own = thread_local global [2 x i64] [i64 3, i64 4], align 8
@zeroed = thread_local(initialexec) global i64 0, align 8
@state = global [128 x i64] zeroinitializer, align 16
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @late, ptr null }, { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]

define internal void @early() {
  store i64 11, ptr @zeroed
  ret void
}

define internal void @late() {
  %first = load i64, ptr @zeroed
  %base = call ptr @llvm.threadlocal.address(ptr @own)
  %at = getelementptr i64, ptr %base, i32 1
  %second = load i64, ptr %at
  %both = mul i64 %first, %second
  call void @show(i64 %both)
  ret void
}

define void @atomics() {
  %add = atomicrmw add ptr @cell, i32 -5 seq_cst
  %add.wide = sext i32 %add to i64
  call void @show(i64 %add.wide)
  %sub = atomicrmw sub ptr @cell, i64 99 seq_cst
  call void @show(i64 %sub)
  %xchg = atomicrmw xchg ptr @cell, i8 7 seq_cst
  %xchg.wide = sext i8 %xchg to i64
  call void @show(i64 %xchg.wide)
  %nand = atomicrmw nand ptr @cell, i32 4660 seq_cst
  %nand.wide = sext i32 %nand to i64
  call void @show(i64 %nand.wide)
  %and = atomicrmw and ptr @cell, i64 -257 seq_cst
  call void @show(i64 %and)
  %or = atomicrmw or ptr @cell, i16 1025 seq_cst
  %or.wide = sext i16 %or to i64
  call void @show(i64 %or.wide)
  %xor = atomicrmw xor ptr @cell, i32 -1 seq_cst
  %xor.wide = sext i32 %xor to i64
  call void @show(i64 %xor.wide)
  %umax = atomicrmw umax ptr @cell, i64 -9 seq_cst
  call void @show(i64 %umax)
  %min = atomicrmw min ptr @cell, i16 -300 seq_cst
  %min.wide = sext i16 %min to i64
  call void @show(i64 %min.wide)
  fence acquire
  %old = load atomic i32, ptr @cell acquire, align 4
  %hit = cmpxchg ptr @cell, i32 %old, i32 -2 seq_cst seq_cst
  %miss = cmpxchg ptr @cell, i32 %old, i32 6 seq_cst monotonic
  %won = extractvalue { i32, i1 } %hit, 1
  %found = extractvalue { i32, i1 } %miss, 0
  %outcome = select i1 %won, i32 %found, i32 0
  store atomic i32 %outcome, ptr getelementptr (i32, ptr @cell, i32 1) seq_cst, align 4
  %all = load atomic i64, ptr @cell monotonic, align 8
  call void @show(i64 %all)
  ret void
}

define i32 @main() {
  call void @atomics()
  %kept = load volatile i64, ptr @cell
  %again = call i32 @_setjmp(ptr @state)
  %first = icmp eq i32 %again, 0
  br i1 %first, label %leave, label %back
leave:
  %other = xor i64 %kept, 1
  call void @show(i64 %other)
  call void @show(i64 %other)
  call void @longjmp(ptr @state, i32 1)
  unreachable
back:
  call void @show(i64 %kept)
  ret i32 0
}
