; Computed jumps, tail calls, aliases and constant tables.

declare void @show(i64)

@places = constant [3 x ptr] [ptr blockaddress(@interpret, %double), ptr blockaddress(@interpret, %raise), ptr blockaddress(@interpret, %stop)]
@script = constant [7 x i8] c"\01\00\00\01\01\00\02"
@"odd name$1" = global { i8, ptr, i24 } { i8 1, ptr getelementptr (i8, ptr @script, i32 6), i24 -2 }
@other = alias i8, getelementptr (i8, ptr @script, i32 3)
@shared = common global [40 x i32] zeroinitializer, align 4
@absent = extern_weak global i32

; Each jump reaches phis over an edge that cannot be split.
define i64 @interpret(i64 %seed) {
entry:
  br label %raise
double:
  %a = phi i64 [ %doubled, %double ], [ %raised, %raise ]
  %i = phi i32 [ %i1, %double ], [ %j1, %raise ]
  %doubled = shl i64 %a, 1
  %i1 = add i32 %i, 1
  %to1 = call ptr @place(i32 %i1)
  indirectbr ptr %to1, [label %double, label %raise, label %stop]
raise:
  %b = phi i64 [ %seed, %entry ], [ %doubled, %double ], [ %raised, %raise ]
  %j = phi i32 [ 0, %entry ], [ %i1, %double ], [ %j1, %raise ]
  %raised = add i64 %b, 3
  %j1 = add i32 %j, 1
  %to2 = call ptr @place(i32 %j1)
  indirectbr ptr %to2, [label %double, label %raise, label %stop]
stop:
  %c = phi i64 [ %a, %double ], [ 77, %raise ]
  ret i64 %c
}

define internal ptr @place(i32 %step) {
  %at = getelementptr i8, ptr @script, i32 %step
  %code = load i8, ptr %at
  %entry = getelementptr ptr, ptr @places, i8 %code
  %place = load ptr, ptr %entry
  ret ptr %place
}

; Deeper than any stack, unless the call is a jump.
define i64 @count(ptr %self, i32 %left, i64 %sum) {
  %done = icmp eq i32 %left, 0
  br i1 %done, label %end, label %more
more:
  %fewer = sub i32 %left, 1
  %larger = add i64 %sum, 5
  %total = musttail call i64 %self(ptr %self, i32 %fewer, i64 %larger)
  ret i64 %total
end:
  ret i64 %sum
}

define i32 @main() {
  %interpreted = call i64 @interpret(i64 5)
  call void @show(i64 %interpreted)
  %counted = call i64 @count(ptr @count, i32 2000000, i64 0)
  call void @show(i64 %counted)

  %record = load { i8, ptr, i24 }, ptr @"odd name$1"
  %pointer = extractvalue { i8, ptr, i24 } %record, 1
  %narrow = extractvalue { i8, ptr, i24 } %record, 2
  %wide = sext i24 %narrow to i64
  call void @show(i64 %wide)
  %from = ptrtoint ptr @other to i64
  %to = ptrtoint ptr %pointer to i64
  %distance = sub i64 %to, %from
  call void @show(i64 %distance)

  store i32 9, ptr getelementptr (i32, ptr @shared, i32 39)
  call void @llvm.memcpy(ptr @shared, ptr getelementptr (i32, ptr @shared, i32 20), i32 80, i1 false)
  %copied = load i64, ptr getelementptr (i32, ptr @shared, i32 18), align 4
  call void @show(i64 %copied)
  %missing = icmp eq ptr @absent, null
  %flag = zext i1 %missing to i64
  call void @show(i64 %flag)
  ret i32 0
}
