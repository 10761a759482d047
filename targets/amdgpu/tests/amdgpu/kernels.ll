define amdgpu_kernel void @axpy(ptr addrspace(1) %y, ptr addrspace(1) %x, float %a, i32 %count) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 64
  %i = add i32 %first, %item
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %work, label %done
work:
  %xi = getelementptr inbounds float, ptr addrspace(1) %x, i32 %i
  %yi = getelementptr inbounds float, ptr addrspace(1) %y, i32 %i
  %xv = load float, ptr addrspace(1) %xi
  %yv = load float, ptr addrspace(1) %yi
  %r = call float @llvm.fma.f32(float %a, float %xv, float %yv)
  store float %r, ptr addrspace(1) %yi
  br label %done
done:
  ret void
}

; The count is the same in all the lanes that are still in the loop, but not once they have left it.
define amdgpu_kernel void @collatz(ptr addrspace(1) %out) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %start = add i32 %item, 1
  br label %test
test:
  %n = phi i32 [ %start, %entry ], [ %half, %even ], [ %more, %odd ]
  %steps = phi i32 [ 0, %entry ], [ %next, %even ], [ %next, %odd ]
  %next = add i32 %steps, 1
  %is_one = icmp eq i32 %n, 1
  br i1 %is_one, label %done, label %step
step:
  %is_odd = trunc i32 %n to i1
  br i1 %is_odd, label %odd, label %even
odd:
  %triple = mul i32 %n, 3
  %more = add i32 %triple, 1
  br label %test
even:
  %half = lshr i32 %n, 1
  br label %test
done:
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %steps, ptr addrspace(1) %at
  ret void
}

; A uniform loop that would never end, if it ran with no lane in it.
define amdgpu_kernel void @sum(ptr %out, ptr addrspace(4) %in, i8 %count, i1 %negate) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %n = zext i8 %count to i32
  %inside = icmp ult i32 %item, %n
  br i1 %inside, label %loop, label %skip
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ %item, %entry ], [ %more, %loop ]
  %from = getelementptr i32, ptr addrspace(4) %in, i32 %i
  %term = load i32, ptr addrspace(4) %from
  %more = add i32 %total, %term
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %minus = sub i32 0, %more
  %result = select i1 %negate, i32 %minus, i32 %more
  %at = getelementptr i32, ptr %out, i32 %item
  store i32 %result, ptr %at
  ret void
skip:
  ret void
}

define amdgpu_kernel void @quads(ptr addrspace(1) %data, <4 x i32> %bias, i16 %which) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %item
  %old = load <4 x i32>, ptr addrspace(1) %at
  %scaled = mul <4 x i32> %old, <i32 1, i32 2, i32 3, i32 4>
  %biased = add <4 x i32> %scaled, %bias
  %marked = insertelement <4 x i32> %biased, i32 %item, i16 %which
  %is_odd = trunc i32 %item to i1
  br i1 %is_odd, label %write, label %done
write:
  store <4 x i32> %marked, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

; The arguments lie at 0, 8, 16, 24, 32, 40 and 48.
define amdgpu_kernel void @fields(ptr addrspace(1) %out, i8 %a, <4 x i16> %b, { i32, i8 } %c, i8 %d, double %e, i32 %f) {
  %b3 = extractelement <4 x i16> %b, i32 3
  %c1 = extractvalue { i32, i8 } %c, 1
  store volatile i16 %b3, ptr addrspace(1) %out
  store volatile i8 %c1, ptr addrspace(1) %out
  store volatile i8 %d, ptr addrspace(1) %out
  store volatile double %e, ptr addrspace(1) %out
  ret void
}
