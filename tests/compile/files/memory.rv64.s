	.attribute arch, "rv64im_zmmul"

	.text
	.globl	neighbours
	.p2align	2
	.type	neighbours,@function
neighbours:
	.cfi_startproc
	slli a1, a1, 2
	add a0, a0, a1
	lw a1, 16(a0)
	lw a2, 20(a0)
	addw a1, a1, a2
	sw a1, 16(a0)
	ret
	.cfi_endproc
	.size	neighbours, .-neighbours

	.text
	.globl	far
	.p2align	2
	.type	far,@function
far:
	.cfi_startproc
	lui a1, 17
	add a0, a0, a1
	ld a1, 368(a0)
	sd a1, 376(a0)
	ret
	.cfi_endproc
	.size	far, .-far

	.text
	.globl	small_copy
	.p2align	2
	.type	small_copy,@function
small_copy:
	.cfi_startproc
	ld a2, 0(a1)
	sd a2, 0(a0)
	lw a2, 8(a1)
	sw a2, 8(a0)
	lhu a1, 12(a1)
	sh a1, 12(a0)
	ret
	.cfi_endproc
	.size	small_copy, .-small_copy

	.text
	.globl	under_aligned
	.p2align	2
	.type	under_aligned,@function
under_aligned:
	.cfi_startproc
	lhu a1, 0(a0)
	lhu a0, 2(a0)
	slliw a0, a0, 16
	or a0, a1, a0
	ret
	.cfi_endproc
	.size	under_aligned, .-under_aligned
	.section	.note.GNU-stack,"",@progbits
