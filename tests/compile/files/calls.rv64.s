	.attribute arch, "rv64imfd_zmmul"

	.text
	.globl	promised
	.p2align	2
	.type	promised,@function
promised:
	.cfi_startproc
	addw a0, a0, a1
	ret
	.cfi_endproc
	.size	promised, .-promised

	.text
	.globl	jump
	.p2align	2
	.type	jump,@function
jump:
	.cfi_startproc
	li a1, 1
	slli a1, a1, 62
	fmv.d.x fa0, a1
	mv a1, a0
	li a0, 1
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
	sd ra, 8(sp)
	.cfi_offset	1, -8
	fmv.x.d a1, fa0
	li a0, 1
	call list
	ld ra, 8(sp)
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
