	.attribute arch, "rv64i"

	.text
	.globl	table
	.p2align	2
	.type	table,@function
table:
	.cfi_startproc
	addiw a0, a0, 1
	li a1, 5
	bgtu a0, a1, .LBB0_5
	slli a0, a0, 2
	lui a1, %hi(.LJTI0_0)
	addi a1, a1, %lo(.LJTI0_0)
	add a0, a1, a0
	lw a0, 0(a0)
	jr a0
.LBB0_1:
	li a0, 10
	ret
.LBB0_2:
	li a0, 20
	ret
.LBB0_3:
	li a0, 30
	ret
.LBB0_4:
	li a0, 40
	ret
.LBB0_5:
	mv a0, zero
	ret
	.cfi_endproc
	.size	table, .-table
	.section	.rodata,"a",@progbits
	.p2align	2
.LJTI0_0:
	.4byte	.LBB0_1
	.4byte	.LBB0_2
	.4byte	.LBB0_3
	.4byte	.LBB0_5
	.4byte	.LBB0_4
	.4byte	.LBB0_1

	.text
	.globl	is_space
	.p2align	2
	.type	is_space,@function
is_space:
	.cfi_startproc
	addiw a0, a0, 0
	li a1, 32
	bgt a0, a1, .LBB1_2
	.pushsection .rodata.cst8,"aM",@progbits,8
	.p2align 3
2:
	.quad 4294977024
	.popsection
	ld a1, 2b
	srl a0, a1, a0
	andi a0, a0, 1
	beq a0, zero, .LBB1_2
	li a0, 1
	ret
.LBB1_2:
	mv a0, zero
	ret
	.cfi_endproc
	.size	is_space, .-is_space
	.section	.note.GNU-stack,"",@progbits
