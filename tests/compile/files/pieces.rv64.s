	.attribute arch, "rv64im_zmmul"

	.text
	.globl	copy_halves
	.p2align	2
	.type	copy_halves,@function
copy_halves:
	.cfi_startproc
	mv a2, a0
	lw a3, 0(a1)
	slli a4, a3, 32
	srli a4, a4, 32
	lw a1, 4(a1)
	slli a5, a1, 32
	or a0, a4, a5
	sw a3, 0(a2)
	sw a1, 4(a2)
	ret
	.cfi_endproc
	.size	copy_halves, .-copy_halves

	.text
	.globl	clamp
	.p2align	2
	.type	clamp,@function
clamp:
	.cfi_startproc
	slli a1, a0, 48
	srli a2, a1, 48
	srai a1, a1, 48
	srliw a1, a1, 15
	xori a1, a1, -1
	li a3, 255
	bleu a2, a3, 1f
	mv a0, a1
1:
	ret
	.cfi_endproc
	.size	clamp, .-clamp

	.text
	.globl	chase
	.p2align	2
	.type	chase,@function
chase:
	.cfi_startproc
	mv a2, a0
	addiw a0, a1, 0
.LBB2_1:
	srli a1, a0, 6
	andi a1, a1, 1020
	add a1, a2, a1
	lw a0, 16(a1)
	bge a0, zero, .LBB2_1
	ret
	.cfi_endproc
	.size	chase, .-chase
	.section	.note.GNU-stack,"",@progbits
