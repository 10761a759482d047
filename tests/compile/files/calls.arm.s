	.syntax unified
	.arch armv7-a
	.fpu vfpv3-d16
	.eabi_attribute 28, 1
	.arm

	.text
	.globl	promised
	.p2align	2
	.type	promised,%function
promised:
	.fnstart
	.set	.L$__aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr0
	.set	.L$__aeabi_unwind_cpp_pr1, __aeabi_unwind_cpp_pr1
	add r0, r0, r1
	bx lr
	.fnend
	.size	promised, .-promised

	.text
	.globl	jump
	.p2align	2
	.type	jump,%function
jump:
	.fnstart
	movw r2, #:lower16:(.LCPI3_0)
	movt r2, #:upper16:(.LCPI3_0)
	vldr d0, [r2, #0]
	mov r2, r0
	mov r0, #1
	mov r3, r1
	b wide
	.fnend
	.size	jump, .-jump
	.section	.rodata,"a",%progbits
	.p2align	3
.LCPI3_0:
	.ascii	"\000\000\000\000\000\000\000@"

	.text
	.globl	unnamed
	.p2align	2
	.type	unnamed,%function
unnamed:
	.fnstart
	.save	{r14}
	.pad	#4
	push {lr}
	sub sp, sp, #4
	vmov r2, r3, d0
	mov r0, #1
	bl list
	add sp, sp, #4
	pop {pc}
	.fnend
	.size	unnamed, .-unnamed

	.text
	.globl	through_memory
	.p2align	2
	.type	through_memory,%function
through_memory:
	.fnstart
	mov r1, r0
	mov r0, #0
	mov r2, #0
	bx lr
	.fnend
	.size	through_memory, .-through_memory
	.weak	__aeabi_unwind_cpp_pr0
	.weak	__aeabi_unwind_cpp_pr1
	.section	.note.GNU-stack,"",%progbits
