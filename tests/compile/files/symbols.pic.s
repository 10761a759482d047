	.attribute arch, "rv64i"

	.text
	.globl	sum
	.p2align	2
	.type	sum,@function
sum:
	.cfi_startproc
	addi sp, sp, -32
	.cfi_def_cfa_offset	32
	sd ra, 24(sp)
	sd s0, 16(sp)
	sd s1, 8(sp)
	.cfi_offset	1, -8
	.cfi_offset	8, -16
	.cfi_offset	9, -24
	.option push
	.option pic
	la a0, foreign
	.option pop
	lw s0, 0(a0)
	lla a0, near
	lw s1, 0(a0)
	la.tls.gd a0, each
	call __tls_get_addr
	lw a0, 0(a0)
	addw a1, s0, s1
	addw a0, a1, a0
	ld ra, 24(sp)
	ld s0, 16(sp)
	ld s1, 8(sp)
	addi sp, sp, 32
	.cfi_def_cfa_offset	0
	.cfi_restore	1
	.cfi_restore	8
	.cfi_restore	9
	ret
	.cfi_endproc
	.size	sum, .-sum

	.section	.bss,"aw",@nobits
	.globl	near
	.hidden	near
	.p2align	2
	.type	near,@object
near:
	.zero	4
	.size	near, 4

	.section	.tdata,"awT",@progbits
	.globl	each
	.p2align	2
	.type	each,@object
each:
	.ascii	"\001\000\000\000"
	.size	each, 4

	.section	.rodata,"a",@progbits
	.type	.LP3.text,@object
.LP3.text:
	.ascii	"a\"\012\000"
	.size	.LP3.text, 4

	.section	tables,"aw",@progbits
	.weak	table
	.p2align	3
	.type	table,@object
table:
	.8byte	.LP3.text
	.8byte	foreign+2
	.size	table, 16
	.globl	"two words"
	.set	"two words", near
	.section	.note.GNU-stack,"",@progbits
