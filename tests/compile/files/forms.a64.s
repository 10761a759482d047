	.arch armv8-a

	.text
	.globl	operands
	.p2align	2
	.type	operands,@function
operands:
	.cfi_startproc
	ldr x1, [x2, w1, sxtw #3]
	ubfm x0, x0, #12, #19
	add x0, x0, x1, lsl #3
	eor x0, x0, #0xf0f0f0f0f0f0f0f
	ret
	.cfi_endproc
	.size	operands, .-operands

	.text
	.globl	chain
	.p2align	2
	.type	chain,@function
chain:
	.cfi_startproc
	cmn w0, #3
	ccmp x1, #7, #0, lt
	csel x2, x0, x2, eq
	tbz x2, #6, .LBB2_3
	mov x0, x2
	ret
.LBB2_3:
	stp x29, x30, [sp, #-16]!
	.cfi_def_cfa_offset	16
	.cfi_offset	30, -8
	.cfi_offset	29, -16
	adrp x0, :tlsdesc:counter
	ldr x1, [x0, :tlsdesc_lo12:counter]
	add x0, x0, :tlsdesc_lo12:counter
	.tlsdesccall counter
	blr x1
	mrs x1, tpidr_el0
	str w2, [x1, x0]
	ldp x29, x30, [sp], #16
	.cfi_def_cfa_offset	0
	.cfi_restore	30
	.cfi_restore	29
	mov x0, x2
	ret
	.cfi_endproc
	.size	chain, .-chain

	.text
	.globl	pairs
	.p2align	2
	.type	pairs,@function
pairs:
	.cfi_startproc
	ldp x0, x2, [x0, #0]
	stp x2, x0, [x1, #0]
	ret
	.cfi_endproc
	.size	pairs, .-pairs

	.text
	.globl	no_pairs
	.p2align	2
	.type	no_pairs,@function
no_pairs:
	.cfi_startproc
	mov x2, x0
	ldr x3, [x2, #0]
	movz x4, #1
	strb w4, [x1, #0]
	ldr x4, [x2, #8]
	str x4, [x2, #0]
	ldr x0, [x1, #0]
	str x3, [x2, #8]
	ret
	.cfi_endproc
	.size	no_pairs, .-no_pairs

	.text
	.globl	shuffles
	.p2align	2
	.type	shuffles,@function
shuffles:
	.cfi_startproc
	zip1 v0.8h, v1.8h, v0.8h
	adrp x0, .LCPI5_0
	add x0, x0, #:lo12:.LCPI5_0
	ldr q1, [x0, #0]
	tbl v0.16b, {v0.16b}, v1.16b
	ret
	.cfi_endproc
	.size	shuffles, .-shuffles
	.section	.rodata,"a",@progbits
	.p2align	4
.LCPI5_0:
	.ascii	"\006\007\006\007\000\001\016\017\004\005\004\005\012\013\010\011"
	.section	.note.GNU-stack,"",@progbits
