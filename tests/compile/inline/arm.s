@ Spellings that no record has.
mov r0, #-1; mov r1, #0x1234; and r0, r1, #0xffffff00; add r0, #4; add r0, r1, #-4; cmp r0, #-1; neg r0, r1
ldr r0, [ip]; str fp, [r13]; add r0, r1; push {r4, lr}
1: bcs 1b; bne 2f; bl outside
2: .word 2b - 1b
ldrexd r4, r5, [r1]; strexd r0, r10, r11, [r1]; ldrd r6, r7, [r1, #24]; strd r8, r9, [r0]; mrrc p15, 1, r2, r3, c14
