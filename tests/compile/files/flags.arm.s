	.syntax unified
	.arch armv7-a
	.fpu vfpv3-d16
	.eabi_attribute 28, 1
	.arm

	.text
	.globl	shared_compare
	.p2align	2
	.type	shared_compare,%function
shared_compare:
	.fnstart
	.set	.L$__aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr0
	.set	.L$__aeabi_unwind_cpp_pr1, __aeabi_unwind_cpp_pr1
	cmp r0, r1
	movhs r0, #7
	str r0, [r2, #0]
	bhs .LBB0_2
	str r1, [r2, #0]
	mov r0, #1
	bx lr
.LBB0_2:
	bx lr
	.fnend
	.size	shared_compare, .-shared_compare

	.text
	.globl	clobbered
	.p2align	2
	.type	clobbered,%function
clobbered:
	.fnstart
	.save	{r4, r14}
	push {r4, lr}
	mov r12, r0
	ldr r0, [sp, #8]
	ldr r1, [sp, #12]
	cmp r12, #0
	mov lr, r0
	moveq lr, r2
	mov r4, r1
	moveq r4, r3
	adds r2, lr, r2
	adc r3, r4, r3
	cmp r12, #0
	moveq r0, r2
	moveq r1, r3
	pop {r4, pc}
	.fnend
	.size	clobbered, .-clobbered

	.text
	.globl	argument_condition
	.p2align	2
	.type	argument_condition,%function
argument_condition:
	.fnstart
	tst r0, #1
	movne r2, r1
	mov r0, r2
	bx lr
	.fnend
	.size	argument_condition, .-argument_condition

	.text
	.globl	long_compare
	.p2align	2
	.type	long_compare,%function
long_compare:
	.fnstart
	cmp r2, r0
	sbcs r0, r3, r1
	mov r0, #0
	movlt r0, #1
	bx lr
	.fnend
	.size	long_compare, .-long_compare

	.text
	.globl	float_compare
	.p2align	2
	.type	float_compare,%function
float_compare:
	.fnstart
	vcmp.f32 s4, #0
	vmrs APSR_nzcv, fpscr
	vmovlt.f64 d1, d0
	vmov.f64 d0, d1
	bx lr
	.fnend
	.size	float_compare, .-float_compare

	.text
	.globl	overflow
	.p2align	2
	.type	overflow,%function
overflow:
	.fnstart
	mov r2, r0
	add r0, r2, r1
	cmn r2, r1
	movvs r0, #0
	bx lr
	.fnend
	.size	overflow, .-overflow
	.weak	__aeabi_unwind_cpp_pr0
	.weak	__aeabi_unwind_cpp_pr1
	.section	.note.GNU-stack,"",%progbits
