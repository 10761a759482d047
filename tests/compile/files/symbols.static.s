	.attribute arch, "rv64i"

	.text
	.globl	sum
	.p2align	2
	.type	sum,@function
sum:
	.cfi_startproc
	lui a0, %hi(foreign)
	lw a0, %lo(foreign)(a0)
	lui a1, %hi(near)
	lw a1, %lo(near)(a1)
	.option push
	.option norelax
	lui a2, %tprel_hi(each)
	addi a2, a2, %tprel_lo(each)
	.option pop
	mv a3, tp
	add a2, a3, a2
	lw a2, 0(a2)
	addw a0, a0, a1
	addw a0, a0, a2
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

	.section	tables,"a",@progbits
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
