; compile bonaire: --mtriple=amdgcn-amd-amdhsa --mcpu=bonaire
; compile gfx900: --mtriple=amdgcn-amd-amdhsa --mcpu=gfx900

@table = addrspace(1) global [4 x i32] zeroinitializer

define amdgpu_kernel void @fill(ptr addrspace(1) %out, i32 %count) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %work, label %done
work:
  %square = mul i32 %i, %i
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %square, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

define amdgpu_cs i32 @uniform(i32 inreg %x) {
  %inner = lshr i32 %x, 3
  %logic = xor i32 %inner, 1000000
  %outer = lshr i32 %logic, 2
  ret i32 %outer
}

define i16 @divergent(i16 %x, i16 inreg %y) {
  %sum = add i16 %x, %y
  %least = call i16 @llvm.umin(i16 %sum, i16 1000)
  ret i16 %least
}
