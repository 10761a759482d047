# Spellings that no record has.
mov %rbx, %rax; mov $0xffffffff, %edi; mov $0x123456789, %rcx; mov %al, (%rdi); mov $255, %cl
lea (%rdi,%rsi), %rax; lea 8(,%rax,4), %ecx; lea data+4(%rip), %rdx; movzx %al, %ecx; movsx %ax, %rcx
and $0xfffffff0, %eax; sal $3, %r9; shr %eax; shl %cl, %rdx; inc %rax; decl (%rax); cmpb $0x80, (%rdi)
lock; cmpxchg %ecx, (%rdx); lock incl (%rax); lock xadd %rax, (%rbx); rep; nop; rep stosb; xchg (%rax), %ecx
movq %fs:0x28, %rax; setz %al; setnc (%rdi); cmovnz %eax, %ecx; cmovgel %eax, %ecx; cqo; push %rbp; pop %rbp; pushf
1: jz 1b; jnae 2f; call outside@PLT; jmp outside; call *%rax; jmp *8(%rax)
.skip 200, 0x90
2: jmp 1b; ret
.intel_syntax noprefix
mov rax, rbx; xchg rcx, rbx; add eax, 5; mov qword ptr [rdi + 8*rsi - 16], rax; lea rax, [rip + data]
inc dword ptr [rax]; lock cmpxchg qword ptr [rdi], rsi; movzx eax, byte ptr [rsi + rdx]; mov rax, qword ptr fs:[40]
shl rax, cl; imul eax, ecx, 12; call rax; jne 2b; sete al; rep movsb; addsd xmm0, qword ptr [rax]; cpuid
.att_syntax
.balign 4, 0xcc
.word 1, -2; .long 2b - 1b, 'a' << 8 | 010; .ascii "#;\n" /* a comment
of two lines */
