	.attribute arch, "rv32im_zmmul"

	.text
	.globl	promised
	.p2align	2
	.type	promised,@function
promised:
	.cfi_startproc
	add a0, a0, a1
	ret
	.cfi_endproc
	.size	promised, .-promised

	.text
	.globl	jump
	.p2align	2
	.type	jump,@function
jump:
	.cfi_startproc
	mv a2, a1
	mv a1, a0
	li a0, 1
	mv a3, zero
	lui a4, 262144
	tail wide
	.cfi_endproc
	.size	jump, .-jump

	.text
	.globl	unnamed
	.p2align	2
	.type	unnamed,@function
unnamed:
	.cfi_startproc
	addi sp, sp, -16
	.cfi_def_cfa_offset	16
	sw ra, 12(sp)
	.cfi_offset	1, -4
	mv a2, a0
	li a0, 1
	mv a3, a1
	call list
	lw ra, 12(sp)
	addi sp, sp, 16
	.cfi_def_cfa_offset	0
	.cfi_restore	1
	ret
	.cfi_endproc
	.size	unnamed, .-unnamed

	.text
	.globl	through_memory
	.p2align	2
	.type	through_memory,@function
through_memory:
	.cfi_startproc
	sw zero, 0(a0)
	sw a1, 4(a0)
	sw zero, 8(a0)
	ret
	.cfi_endproc
	.size	through_memory, .-through_memory
	.section	.note.GNU-stack,"",@progbits
