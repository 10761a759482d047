	.intel_syntax noprefix
	.set r0, rax; .set r0d, eax; .set r0w, ax; .set r0b, al
	.set r1, rcx; .set r1d, ecx; .set r1w, cx; .set r1b, cl
	.set r2, rdx; .set r2d, edx; .set r2w, dx; .set r2b, dl
	.set r3, rbx; .set r3d, ebx; .set r3w, bx; .set r3b, bl
	.set r4, rsp; .set r4d, esp; .set r4w, sp; .set r4b, spl
	.set r5, rbp; .set r5d, ebp; .set r5w, bp; .set r5b, bpl
	.set r6, rsi; .set r6d, esi; .set r6w, si; .set r6b, sil
	.set r7, rdi; .set r7d, edi; .set r7w, di; .set r7b, dil
	.section .note.GNU-stack, "", @progbits
	.text
.Ltrap:
	ud2
