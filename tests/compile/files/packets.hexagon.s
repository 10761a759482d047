
	.text
	.globl	new_value
	.p2align	2
	.type	new_value,@function
new_value:
	{ r1 = add(r1,r2)
	memw(r0+#0) = r1.new
	jumpr r31 }
	.size	new_value, .-new_value

	.text
	.globl	new_select
	.p2align	2
	.type	new_select,@function
new_select:
	{ p0 = cmp.gt(r1,r0)
	if (p0.new) r0 = r1; if (!p0.new) r0 = #7
	jumpr r31 }
	.size	new_select, .-new_select

	.text
	.globl	new_branch
	.p2align	2
	.type	new_branch,@function
new_branch:
	{ p0 = cmp.eq(r0,#0)
	if (p0.new) jump:nt .LBB3_2 }
	{ r3:2 = combine(#0,#5)
	jump other }
.LBB3_2:
	jumpr r31
	.size	new_branch, .-new_branch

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
	r3 = and(r0,#-8)
	p0 = r0 }
	{ r2 = and(r1,#-8)
	r5:4 = memd(r3+#0) }
	r7:6 = memd(r2+#0)
	{ r1:0 = valignb(r7:6,r5:4,p0)
	jumpr r31 }
	.size	unaligned, .-unaligned
	.section	.note.GNU-stack,"",@progbits
