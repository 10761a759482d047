
	.text
	.globl	new_values
	.p2align	2
	.type	new_values,@function
new_values:
	{ r3 = add(r1,r2)
	memw(r0+#0) = r3.new
	p0 = cmp.gt(r2,r1) }
	r0 = mux(p0,r2,#7)
	{ p1 = cmp.eq(r0,#0)
	if (p1.new) jump:nt .LBB1_3 }
	jumpr r31
.LBB1_3:
	allocframe(#8)
	{ memw(r29+#0) = r0
	r0 = r1
	r3:2 = combine(#0,#5)
	call other }
	r0 = memw(r29+#0)
	deallocframe
	jumpr r31
	.size	new_values, .-new_values

	.text
	.globl	extenders
	.p2align	2
	.type	extenders,@function
extenders:
	{ r0 = and(r0,#305419896)
	r2 = #-1985229329 }
	{ r3 = #19088743
	jump other }
	.size	extenders, .-extenders

	.text
	.globl	aliases
	.p2align	2
	.type	aliases,@function
aliases:
	{ memw(r0+#0) = r2
	r3 = memw(r0+#4) }
	r2 = memw(r1+#0)
	{ r0 = add(r2,r3)
	jumpr r31 }
	.size	aliases, .-aliases

	.text
	.globl	unaligned
	.p2align	2
	.type	unaligned,@function
unaligned:
	{ r1 = add(r0,#7)
	r2 = and(r0,#-8)
	p0 = r0 }
	{ r7:6 = memd(r2+#0)
	r3 = and(r1,#-8) }
	r5:4 = memd(r3+#0)
	{ r1:0 = valignb(r5:4,r7:6,p0)
	jumpr r31 }
	.size	unaligned, .-unaligned
	.section	.note.GNU-stack,"",@progbits
