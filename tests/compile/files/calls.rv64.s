	.attribute arch, "rv64imfd_zmmul"

	.text
	.globl	promised
	.p2align	2
	.type	promised,@function
promised:
	addw a0, a0, a1
	ret
	.size	promised, .-promised

	.text
	.globl	jump
	.p2align	2
	.type	jump,@function
jump:
	li a1, 1
	slli a1, a1, 62
	fmv.d.x fa0, a1
	mv a1, a0
	li a0, 1
	tail wide
	.size	jump, .-jump

	.text
	.globl	unnamed
	.p2align	2
	.type	unnamed,@function
unnamed:
	addi sp, sp, -16
	sd ra, 8(sp)
	fmv.x.d a1, fa0
	li a0, 1
	call list
	ld ra, 8(sp)
	addi sp, sp, 16
	ret
	.size	unnamed, .-unnamed

	.text
	.globl	through_memory
	.p2align	2
	.type	through_memory,@function
through_memory:
	sw zero, 0(a0)
	sw a1, 4(a0)
	sw zero, 8(a0)
	ret
	.size	through_memory, .-through_memory
	.section	.note.GNU-stack,"",@progbits
