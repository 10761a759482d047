
	.text
	.globl	byte_constant
	.p2align	2
	.type	byte_constant,@function
byte_constant:
	r0 = #-33686019
	{ v0 = vsplat(r0)
	jumpr r31 }
	.size	byte_constant, .-byte_constant

	.text
	.globl	halfword
	.p2align	2
	.type	halfword,@function
halfword:
	r0 = combine(r0.l,r0.l)
	{ v0 = vsplat(r0)
	jumpr r31 }
	.size	halfword, .-halfword

	.text
	.globl	pair_of_bytes
	.p2align	2
	.type	pair_of_bytes,@function
pair_of_bytes:
	r1 = vsplatb(r1)
	v0 = vsplat(r1)
	vmem(r0+#0) = v0
	{ vmem(r0+#1) = v0
	jumpr r31 }
	.size	pair_of_bytes, .-pair_of_bytes

	.text
	.globl	swap
	.p2align	2
	.type	swap,@function
swap:
	r0 = #50529027
	v1 = vsplat(r0)
	{ v0 = vdelta(v0,v1)
	jumpr r31 }
	.size	swap, .-swap

	.text
	.globl	least
	.p2align	2
	.type	least,@function
least:
	q0 = vcmp.gt(v0.b,v1.b)
	{ v0 = vmux(q0,v1,v0)
	jumpr r31 }
	.size	least, .-least
	.section	.note.GNU-stack,"",@progbits
