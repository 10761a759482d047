@ Conditions that an `it` holds.
.syntax unified
.thumb
cmp r0, #1; ite eq; moveq r0, #1; movne r0, r1; adds r0, r1, #4; add r0, r1; ldr r0, [r1]; dmb; yield; svc 0
1: cbz r0, 2f; bne 1b; bl outside; nop
2: bx lr
ldrexd r4, r5, [r1]; strexd r0, r10, r11, [r1]; ldrd r6, r7, [r1, #24]; strd r8, r9, [r0]; mrrc p15, 1, r2, r3, c14
