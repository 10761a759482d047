// Spellings that no record has.
mov x0, #5; mov w1, -1; mov x2, #0x10000; mov x3, #0x5555555555555555; mov w4, #0xffff0000; mov x29, sp; mov sp, x1
ldr x0, [x1]; strb w0, [sp]; ldp x0, x1, [x2]; add x0, x1, 4; ADD X0, FP, LR; neg x0, x1; neg w0, w1; ror x0, x1, #3
1: bne 1b; b.cs 2f; cset w0, cc; cbz x0, 2f; bl outside; b outside; adrp x0, data; add x0, x0, :lo12:data; adr x1, 1b
isb sy; bti c; paciasp; autiasp; ret lr
.p2align 5
2: .inst 0xd503201f
.xword 2b - 1b
