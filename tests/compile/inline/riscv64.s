# Spellings that no record has.
li x11, 0x7fffffff; li a2, -4096; not a0, a1; neg a0, a1; sext.w a0, a1; seqz a0, a1; snez fp, a1
add a0, a1, 100; sll a0, a1, 3; lw a0, (a1); amoadd.w a0, a1, 0(a2); lr.d.aq a0, (a1); fadd.d f1, f2, f3
1: beqz t0, 1b; bgez a0, 2f; bnez a0, 2f; j 1b; call outside; lui a0, %hi(data); addi a0, a0, %lo(data)
csrr a0, cycle; csrw fcsr, a0; csrwi frm, 1; rdtime a0; fence; nop
2: .word 2b - 1b
