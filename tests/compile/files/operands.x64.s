
	.text
	.globl	loaded_first
	.p2align	4
	.type	loaded_first,@function
loaded_first:
	.cfi_startproc
	movaps %xmm0, %xmm1
	mulsd (%rdi), %xmm1
	addsd (%rsi), %xmm1
	movsd (%rdx), %xmm0
	subsd %xmm1, %xmm0
	retq
	.cfi_endproc
	.size	loaded_first, .-loaded_first
	.section	.note.GNU-stack,"",@progbits
