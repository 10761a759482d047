; See first.ll.

$once = comdat any
$pick = comdat any
$unnamed = comdat any

@once = linkonce_odr global i64 0, comdat
@member = global i64 7, comdat($unnamed)
@shared = common global i64 0
@overridden = global i64 8
@theirs = thread_local(initialexec) global [2 x i64] [i64 99, i64 6]
@zeroed = external thread_local(initialexec) global i64

@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @set_once, ptr @once}]

define internal void @set_once() comdat($once) {
  %old = load i64, ptr @once
  %new = add i64 %old, 1
  store i64 %new, ptr @once
  ret void
}

define linkonce_odr i64 @pick(i64 %n) comdat {
  %slot = alloca i64
  switch i64 %n, label %a [i64 1, label %b i64 2, label %c i64 3, label %d i64 4, label %e i64 5, label %f]
a:
  ret i64 0
b:
  store volatile i64 1, ptr %slot
  ret i64 3
c:
  store volatile i64 2, ptr %slot
  ret i64 4
d:
  store volatile i64 3, ptr %slot
  ret i64 1
e:
  store volatile i64 4, ptr %slot
  ret i64 2
f:
  store volatile i64 5, ptr %slot
  ret i64 5
}

define i64 @pick_there(i64 %n) {
  %picked = tail call i64 @pick(i64 %n)
  ret i64 %picked
}

define void @bump_there() {
  store i64 12, ptr @shared
  store i64 13, ptr @zeroed
  ret void
}
