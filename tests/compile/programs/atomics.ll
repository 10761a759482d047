; Atomic operations on every size, and at every place in a word. Each must leave its neighbours alone.

@cell = global i64 -81985529216486896, align 8
@fixed = constant i64 1311768467463790320, align 8
declare void @show(i64)

define void @show_cell(i64 %old) {
  call void @show(i64 %old)
  %all = load atomic i64, ptr @cell acquire, align 8
  call void @show(i64 %all)
  ret void
}

define void @bytes(ptr %p) {
  %max = atomicrmw max ptr %p, i8 -9 seq_cst
  %add = atomicrmw add ptr %p, i8 200 monotonic
  %now = load atomic i8, ptr %p seq_cst, align 1
  %hit = cmpxchg ptr %p, i8 %now, i8 -3 seq_cst seq_cst
  %miss = cmpxchg weak ptr %p, i8 7, i8 8 release monotonic
  %found = extractvalue { i8, i1 } %miss, 0
  %did = extractvalue { i8, i1 } %hit, 1
  %did.not = extractvalue { i8, i1 } %miss, 1
  %first = select i1 %did, i8 %max, i8 0
  %second = select i1 %did.not, i8 0, i8 %add
  %some = xor i8 %first, %second
  %all = add i8 %some, %found
  %wide = zext i8 %all to i64
  call void @show_cell(i64 %wide)
  ret void
}

define void @halves(ptr %p) {
  %min = atomicrmw min ptr %p, i16 -300 acq_rel
  %nand = atomicrmw nand ptr %p, i16 4660 seq_cst
  %not = and i16 %nand, 4660
  %now = xor i16 %not, -1
  %hit = cmpxchg ptr %p, i16 %now, i16 %min seq_cst acquire
  %found = extractvalue { i16, i1 } %hit, 0
  %wide = sext i16 %found to i64
  call void @show_cell(i64 %wide)
  ret void
}

define i32 @main() {
  call void @bytes(ptr @cell)
  call void @bytes(ptr getelementptr (i8, ptr @cell, i32 3))
  call void @bytes(ptr getelementptr (i8, ptr @cell, i32 5))
  call void @halves(ptr getelementptr (i8, ptr @cell, i32 2))
  call void @halves(ptr getelementptr (i8, ptr @cell, i32 4))
  %float = atomicrmw xchg ptr @cell, float 1.5 seq_cst
  %bits = bitcast float %float to i32
  %word = zext i32 %bits to i64
  call void @show_cell(i64 %word)
  %sum = atomicrmw add ptr @cell, i64 4294967295 seq_cst
  call void @show_cell(i64 %sum)
  ; Only the upper half differs.
  %now = load volatile i64, ptr @cell, align 8
  %near = xor i64 %now, 4294967296
  %miss = cmpxchg ptr @cell, i64 %near, i64 1 seq_cst seq_cst
  %found = extractvalue { i64, i1 } %miss, 0
  call void @show_cell(i64 %found)
  ; This memory cannot be written.
  %fixed = load atomic i64, ptr @fixed seq_cst, align 8
  store atomic i64 %fixed, ptr @cell release, align 8
  fence seq_cst
  call void @show_cell(i64 0)
  store volatile i64 %near, ptr @cell, align 8
  call void @show_cell(i64 0)
  ret i32 0
}
