; Accesses to two words at once, which some machines do only in certain registers, among many live values.

@cells = global [16 x i64] [i64 320255973501901, i64 640511947003802, i64 960767920505703, i64 1281023894007604, i64 1601279867509505, i64 1921535841011406, i64 2241791814513307, i64 2562047788015208, i64 2882303761517109, i64 3202559735019010, i64 3522815708520911, i64 3843071682022812, i64 4163327655524713, i64 4483583629026614, i64 4803839602528515, i64 5124095576030416], align 8
declare void @show(i64)

define i32 @main() {
  %v0 = load volatile i64, ptr getelementptr (i64, ptr @cells, i32 0), align 8
  %v1 = load volatile i64, ptr getelementptr (i64, ptr @cells, i32 1), align 8
  %v2 = load volatile i64, ptr getelementptr (i64, ptr @cells, i32 2), align 8
  %v3 = load volatile i64, ptr getelementptr (i64, ptr @cells, i32 3), align 8
  %v4 = load volatile i64, ptr getelementptr (i64, ptr @cells, i32 4), align 8
  %v5 = load volatile i64, ptr getelementptr (i64, ptr @cells, i32 5), align 8
  %v6 = load volatile i64, ptr getelementptr (i64, ptr @cells, i32 6), align 8
  %hit = cmpxchg ptr @cells, i64 %v0, i64 %v5 seq_cst seq_cst
  %old = extractvalue { i64, i1 } %hit, 0
  %new = atomicrmw xchg ptr @cells, i64 %v6 seq_cst
  store volatile i64 %v0, ptr getelementptr (i64, ptr @cells, i32 8), align 8
  store volatile i64 %v1, ptr getelementptr (i64, ptr @cells, i32 9), align 8
  store volatile i64 %v2, ptr getelementptr (i64, ptr @cells, i32 10), align 8
  store volatile i64 %v3, ptr getelementptr (i64, ptr @cells, i32 11), align 8
  store volatile i64 %v4, ptr getelementptr (i64, ptr @cells, i32 12), align 8
  store volatile i64 %v5, ptr getelementptr (i64, ptr @cells, i32 13), align 8
  store volatile i64 %v6, ptr getelementptr (i64, ptr @cells, i32 14), align 8
  %last = load volatile i64, ptr getelementptr (i64, ptr @cells, i32 11), align 8
  call void @show(i64 %old)
  call void @show(i64 %new)
  call void @show(i64 %last)
  call void @show(i64 %v0)
  call void @show(i64 %v1)
  call void @show(i64 %v2)
  call void @show(i64 %v3)
  call void @show(i64 %v4)
  call void @show(i64 %v5)
  call void @show(i64 %v6)
  ret i32 0
}
