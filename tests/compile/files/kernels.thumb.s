	.syntax unified
	.arch armv7-a
	.fpu vfpv3-d16
	.eabi_attribute 28, 1
	.thumb

	.text
	.globl	backwards
	.thumb
	.thumb_func
	.p2align	2
	.type	backwards,%function
backwards:
	.fnstart
	.set	.L$__aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr0
	.set	.L$__aeabi_unwind_cpp_pr1, __aeabi_unwind_cpp_pr1
	add r0, r0, r1, lsl #2
	subs r2, r0, #4
	movs r0, #0
.LBB0_1:
	ldr r3, [r2], #-4
	subs r0, r3, r0
	subs r1, r1, #1
	bne .LBB0_1
	bx lr
	.fnend
	.size	backwards, .-backwards

	.text
	.globl	remainders
	.thumb
	.thumb_func
	.p2align	2
	.type	remainders,%function
remainders:
	.fnstart
	mov r2, r0
	subs r1, r1, r2
	movs r3, #0
	movs r0, #0
.LBB1_1:
	add r0, r0, r3
	adds r3, r3, #1
	cmp r3, r2
	it eq
	moveq r3, #0
	subs r1, r1, #1
	bne .LBB1_1
	bx lr
	.fnend
	.size	remainders, .-remainders

	.text
	.globl	columns
	.thumb
	.thumb_func
	.p2align	2
	.type	columns,%function
columns:
	.fnstart
	.save	{r4, r14}
	push {r4, lr}
	mov r2, r0
	movs r0, #0
.LBB2_1:
	ldr r3, [r2, #0]
	ldr r12, [r2, #256]
	ldr lr, [r2, #512]
	ldr r4, [r2, #768]
	adds r2, r2, #4
	sub r3, r3, r12
	sub r12, lr, r4
	eor r3, r3, r12
	add r0, r0, r3
	subs r1, r1, #1
	bne .LBB2_1
	pop {r4, pc}
	.fnend
	.size	columns, .-columns

	.text
	.globl	least
	.thumb
	.thumb_func
	.p2align	2
	.type	least,%function
least:
	.fnstart
	cmp r0, r2
	sbcs r2, r1, r3
	itt hs
	movhs r0, #7
	movhs r1, #0
	bx lr
	.fnend
	.size	least, .-least

	.text
	.globl	is_small
	.thumb
	.thumb_func
	.p2align	2
	.type	is_small,%function
is_small:
	.fnstart
	cmp r0, #64
	sbcs r0, r1, #0
	mov r0, #0
	it lt
	movlt r0, #1
	bx lr
	.fnend
	.size	is_small, .-is_small

	.text
	.globl	half_products
	.thumb
	.thumb_func
	.p2align	2
	.type	half_products,%function
half_products:
	.fnstart
	smulbb r1, r0, r1
	asrs r1, r1, #3
	movw r2, #65174
	smlabb r0, r0, r2, r1
	bx lr
	.fnend
	.size	half_products, .-half_products

	.text
	.globl	clamp
	.thumb
	.thumb_func
	.p2align	2
	.type	clamp,%function
clamp:
	.fnstart
	uxth r1, r0
	sbfx r2, r0, #15, #1
	mvns r2, r2
	cmp r1, #255
	it hi
	movhi r0, r2
	bx lr
	.fnend
	.size	clamp, .-clamp

	.text
	.globl	chase
	.thumb
	.thumb_func
	.p2align	2
	.type	chase,%function
chase:
	.fnstart
	mov r2, r1
	mov r1, r0
	mov r0, r2
	adds r1, r1, #16
.LBB7_1:
	ubfx r2, r0, #8, #8
	ldr r0, [r1, r2, lsl #2]
	cmp r0, #0
	bpl .LBB7_1
	bx lr
	.fnend
	.size	chase, .-chase
	.weak	__aeabi_unwind_cpp_pr0
	.weak	__aeabi_unwind_cpp_pr1
	.section	.note.GNU-stack,"",%progbits
