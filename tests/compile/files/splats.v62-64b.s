
	.text
	.globl	byte_constant
	.p2align	2
	.type	byte_constant,@function
byte_constant:
	r0 = #-3
	v1.b = vsplat(r0)
	{ v0 = v1
	jumpr r31 }
	.size	byte_constant, .-byte_constant

	.text
	.globl	halfword
	.p2align	2
	.type	halfword,@function
halfword:
	v1.h = vsplat(r0)
	{ v0 = v1
	jumpr r31 }
	.size	halfword, .-halfword

	.text
	.globl	pair_of_bytes
	.p2align	2
	.type	pair_of_bytes,@function
pair_of_bytes:
	v0.b = vsplat(r1)
	vmem(r0+#0) = v0
	vmem(r0+#1) = v0
	vmem(r0+#2) = v0
	{ vmem(r0+#3) = v0
	jumpr r31 }
	.size	pair_of_bytes, .-pair_of_bytes

	.text
	.globl	swap
	.p2align	2
	.type	swap,@function
swap:
	r0 = #3
	v2.b = vsplat(r0)
	v0 = vdelta(v0,v2)
	{ v1 = vdelta(v1,v2)
	jumpr r31 }
	.size	swap, .-swap

	.text
	.globl	least
	.p2align	2
	.type	least,@function
least:
	{ v0.b = vmin(v0.b,v2.b)
	v1.b = vmin(v1.b,v3.b)
	jumpr r31 }
	.size	least, .-least
	.section	.note.GNU-stack,"",@progbits
