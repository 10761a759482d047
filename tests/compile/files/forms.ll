; compile x64: --mtriple x86_64-linux-gnu
; compile x64-v3-pic: --mtriple x86_64-linux-gnu --mcpu x86-64-v3 --relocation-model pic

@table = dso_local global [8 x i32] zeroinitializer

; A read, a change and a write are one instruction, with a scaled index.
define void @update(i64 %i, i32 %n) {
  %p = getelementptr i32, ptr @table, i64 %i
  %old = load i32, ptr %p
  %new = add i32 %old, %n
  store i32 %new, ptr %p
  ret void
}

; Each of these would overwrite `%a`, which is read again.
define i64 @ties(i64 %a, i64 %b, i64 %c) {
  %sum = add i64 %a, %b
  %masked = and i64 %a, %sum
  %less = icmp slt i64 %c, 5
  %chosen = select i1 %less, i64 %masked, i64 %a
  %r = sub i64 %chosen, %a
  ret i64 %r
}

; Only the argument needs its upper half cleared.
define i64 @extensions(i32 %a, i32 %n) {
  %shifted = lshr i32 %a, %n
  %x = zext i32 %shifted to i64
  %y = zext i32 %a to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

; The decrement sets the flags for the loop, and each condition has its own branch.
define void @flags(ptr %p, i32 %n, i32 %limit) {
entry:
  %some = icmp sgt i32 %n, 0
  %few = icmp ult i32 %n, %limit
  %both = and i1 %some, %few
  br i1 %both, label %loop, label %done
loop:
  %left = phi i32 [ %n, %entry ], [ %next, %loop ]
  store volatile i32 %left, ptr %p
  %next = add i32 %left, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; One division gives both results.
define i32 @divide(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  %r = srem i32 %a, %b
  %both = xor i32 %q, %r
  ret i32 %both
}

; Only a sequentially consistent store needs a fence.
define void @orders(ptr %p) {
  %v = load atomic i32, ptr %p seq_cst, align 4
  store atomic i32 %v, ptr %p release, align 4
  fence acquire
  store atomic i32 1, ptr %p seq_cst, align 4
  ret void
}
