
	.text
	.globl	update
	.p2align	4
	.type	update,@function
update:
	addl %esi, table(,%rdi,4)
	retq
	.size	update, .-update

	.text
	.globl	ties
	.p2align	4
	.type	ties,@function
ties:
	movq %rsi, %rax
	addq %rdi, %rax
	andq %rdi, %rax
	cmpq $5, %rdx
	cmovgeq %rdi, %rax
	subq %rdi, %rax
	retq
	.size	ties, .-ties

	.text
	.globl	extensions
	.p2align	4
	.type	extensions,@function
extensions:
	movq %rdi, %rax
	movq %rsi, %rcx
	shrl %cl, %eax
	movl %edi, %ecx
	imulq %rcx, %rax
	retq
	.size	extensions, .-extensions

	.text
	.globl	flags
	.p2align	4
	.type	flags,@function
flags:
	testl %esi, %esi
	jle .LBB4_2
	cmpl %edx, %esi
	jae .LBB4_2
.LBB4_1:
	movl %esi, (%rdi)
	addl $-1, %esi
	jne .LBB4_1
.LBB4_2:
	retq
	.size	flags, .-flags

	.text
	.globl	divide
	.p2align	4
	.type	divide,@function
divide:
	movq %rdi, %rax
	cltd
	idivl %esi
	xorl %edx, %eax
	retq
	.size	divide, .-divide

	.text
	.globl	orders
	.p2align	4
	.type	orders,@function
orders:
	movl (%rdi), %eax
	movl %eax, (%rdi)
	movl $1, (%rdi)
	mfence
	retq
	.size	orders, .-orders

	.section	.bss,"aw",@nobits
	.globl	table
	.p2align	2
	.type	table,@object
table:
	.zero	32
	.size	table, 32
	.section	.note.GNU-stack,"",@progbits
