; With second.ll, all that two files can share. Together they print the numbers from 1 to 16.

$once = comdat any
$pick = comdat any
$unnamed = comdat any

declare void @show(i64)
declare extern_weak void @absent()
declare i64 @pick_there(i64)
declare void @bump_there()

@once = linkonce_odr global i64 0, comdat
@order = global i64 0
@member = global i64 7, comdat($unnamed)
@shared = common global i64 0
@overridden = weak global i64 99
@own = internal thread_local global i64 5
@theirs = external thread_local global [2 x i64]
@zeroed = thread_local global i64 0
@pair = global [2 x i64] [i64 99, i64 9]
@second_of_pair = alias i64, getelementptr (i8, ptr @pair, i64 8)
@ten = private constant i64 10
@eleven = private global i64 11
@near = private constant [2 x i32] [
  i32 sub (i32 ptrtoint (ptr @ten to i32), i32 ptrtoint (ptr @near to i32)),
  i32 sub (i32 ptrtoint (ptr @eleven to i32), i32 ptrtoint (ptr @near to i32))]
@step = private constant i32 sub (i32 ptrtoint (ptr blockaddress(@main, %far) to i32), i32 ptrtoint (ptr blockaddress(@main, %close) to i32))
@aligned = global i8 0, align 256
@remark = private constant [2 x i8] c"x\00", section "llvm.metadata"
@note = internal constant [3 x i32] [i32 0, i32 0, i32 7], section ".note.own", align 4
@placed = global i64 14, section ".rodata"

@llvm.global_ctors = appending global [3 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 65535, ptr @set_once, ptr @once},
  {i32, ptr, ptr} {i32 300, ptr @later, ptr null},
  {i32, ptr, ptr} {i32 200, ptr @sooner, ptr null}]
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @last, ptr null}]

define internal void @set_once() comdat($once) {
  %old = load i64, ptr @once
  %new = add i64 %old, 1
  store i64 %new, ptr @once
  ret void
}

define internal void @sooner() {
  store i64 1, ptr @order
  ret void
}

define internal void @later() {
  %old = load i64, ptr @order
  %new = shl i64 %old, 1
  store i64 %new, ptr @order
  ret void
}

define internal void @last() {
  call void @show(i64 16)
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

define internal void @show_at(ptr %place) {
  %value = load volatile i64, ptr %place
  call void @show(i64 %value)
  ret void
}

define internal void @show_near(ptr %entry) {
  %distance = load volatile i32, ptr %entry
  %place = getelementptr i8, ptr @near, i32 %distance
  call void @show_at(ptr %place)
  ret void
}

define i32 @main() {
  call void @show_at(ptr @once)
  call void @show_at(ptr @order)
  %here = call i64 @pick(i64 1)
  call void @show(i64 %here)
  %there = call i64 @pick_there(i64 2)
  call void @show(i64 %there)
  call void @show_at(ptr @own)
  call void @show_at(ptr getelementptr (i8, ptr @theirs, i64 8))
  call void @show_at(ptr @member)
  call void @show_at(ptr @overridden)
  call void @show_at(ptr @second_of_pair)
  call void @show_near(ptr @near)
  call void @show_near(ptr getelementptr (i8, ptr @near, i64 4))
  call void @bump_there()
  call void @show_at(ptr @shared)
  call void @show_at(ptr @zeroed)
  call void @show_at(ptr @placed)
  %distance = load volatile i32, ptr @step
  %to = getelementptr i8, ptr blockaddress(@main, %close), i32 %distance
  indirectbr ptr %to, [label %close, label %far]
close:
  ret i32 1
far:
  %slot = alloca ptr
  store volatile ptr @aligned, ptr %slot
  %address = load volatile ptr, ptr %slot
  %number = ptrtoint ptr %address to i64
  %low = and i64 %number, 255
  %nothing = ptrtoint ptr @absent to i64
  %zero = or i64 %low, %nothing
  %fifteen = add i64 %zero, 15
  call void @show(i64 %fifteen)
  ret i32 0
}
