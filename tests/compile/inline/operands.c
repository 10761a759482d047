// Each kind of operand of inline assembly, and module assembly.
int printf(const char *, ...);

#if defined __x86_64__
#define PICK(x86, aarch64, riscv, arm) x86
#elif defined __aarch64__
#define PICK(x86, aarch64, riscv, arm) aarch64
#elif defined __riscv
#define PICK(x86, aarch64, riscv, arm) riscv
#else
#define PICK(x86, aarch64, riscv, arm) arm
#endif
#define APART __attribute__((noinline)) static

__asm__(".text\n.p2align 2\n.globl successor\n.type successor, %function\nsuccessor:\n"
        PICK("lea 1(%rdi), %rax; ret", "add x0, x0, 1; ret", "addi a0, a0, 1; ret", "add r0, r0, #1; bx lr")
        "\n.size successor, . - successor\n"
        ".pushsection .data\n.p2align 3\n.set SEVEN, 3 + 2 * 2\nlisted: .long SEVEN, 2f - 1f, successor - .\n"
        "1: .asciz \"a;b\\101\"\n2:\n.popsection");
long successor(long);
extern const int listed[] __attribute__((visibility("hidden")));

APART long early(long a, long b) {
  long sum;
  __asm__(PICK("mov %1, %0; add %2, %0; add %1, %0", "add %0, %1, %2; add %0, %0, %1", "add %0, %1, %2; add %0, %0, %1",
               "add %0, %1, %2; add %0, %1")
          : "=&r"(sum) : "r"(a), "r"(b) : "cc");
  return sum * a + b;
}

APART long several(long a, long b) {
  long first, second;
  __asm__(PICK("sub %1, %0; add %4, %1", "sub %0, %0, %1; add %1, %1, %4", "sub %0, %0, %1; addi %1, %1, %4",
               "sub %0, %0, %1; add %1, %1, %4")
          : "=r"(first), "=r"(second) : "0"(a), "1"(b), "I"(17));
  return first * 1000 + second + a;
}

APART int in_memory(int *cell, int step) {
  int old;
  __asm__(PICK("mov %1, %0; mov %2, %1", "ldr %w0, %1; str %w2, %1", "lw %0, %1; sw %2, %1", "ldr %0, %1; str %2, %1")
          : "=&r"(old), "+m"(*cell) : "r"(step));
  __asm__("" : "+rm"(step), "+g"(old));
  return old + step;
}

APART long loops(long count) {
  long total = 0;
  __asm__(PICK("1: add %1, %0; dec %1; jnz 1b; jmp .Ldone%=; ud2; .Ldone%=:",
               "1: add %0, %0, %1; subs %1, %1, 1; bne 1b; b .Ldone%=; brk 5; .Ldone%=:",
               "1: add %0, %0, %1; addi %1, %1, -1; bnez %1, 1b; j .Ldone%=; unimp; .Ldone%=:",
               "1: add %0, %0, %1; subs %1, %1, #1; bne 1b; b .Ldone%=; udf #0; .Ldone%=:")
          : "+r"(total), "+r"(count) : : "cc");
  return total;
}

// Its caller keeps a value in the register that this overwrites.
APART long clobbers(long a) {
  __asm__ volatile(PICK("xor %%ebx, %%ebx; mov $0xffffffff, %%edi", "mov x19, 0; mov w0, -1", "li s1, 0; li a0, 0x123456789",
                        "mov r4, #0; mov r0, #-1")
                   : : : PICK("rbx", "x19", "s1", "r4"), PICK("rdi", "x0", "x10", "r0"));
  return a + 1;
}

APART double floats(double a, double b) {
  __asm__(PICK("mulsd %1, %0", "fmul %d0, %d0, %d1", "fmul.d %0, %0, %1", "vmul.f64 %P0, %P0, %P1")
          : PICK("+x", "+w", "+f", "+w")(a) : PICK("x", "w", "f", "w")(b));
  return a + b;
}

APART unsigned bits_of(float a) {
  unsigned bits;
  __asm__(PICK("mov %1, %0", "mov %w0, %w1", "mv %0, %1", "mov %0, %1") : "=r"(bits) : "r"(a));
  return bits;
}

// The register has more bits set than an `int` may leave there.
APART long narrow(long a) {
  int low;
  __asm__(PICK("mov %1, %q0", "mov %x0, %1", "mv %0, %1", "mov %0, %1") : "=r"(low) : "r"(a));
  return low;
}

APART long named(long a) {
  register long fixed __asm__(PICK("r10", "x5", "a5", "r3")) = a;
  __asm__(PICK("shl %%r10", "lsl x5, x5, #1", "slli x15, x15, 1", "lsl r3, r3, #1") : "+r"(fixed));
  return fixed;
}

APART int condition(long a, long b) {
  int is_less = a < b;
#if defined __x86_64__
  __asm__("cmp %2, %1" : "=@ccl"(is_less) : "r"(a), "rm"(b));
#elif defined __aarch64__
  __asm__("cmp %1, %2" : "=@cclt"(is_less) : "r"(a), "r"(b));
#endif
  return is_less;
}

// A branch round this must allow for its size.
APART long skips(long a) {
  if (a & 4) __asm__ volatile(".rept 9000\n" PICK("add $1, %0", "add %0, %0, 1", "addi %0, %0, 1", "add %0, #1") "\n.endr" : "+r"(a));
  return a;
}

static long recorded;
APART void records(long a) {
  __asm__ volatile(PICK("mov %0, %c1(%%rip)", "adrp x9, %1; str %0, [x9, :lo12:%1]", "lla t0, %1; sd %0, (t0)", "str %0, %1")
                   "\n.pushsection marks, \"a\"\n.byte %c2\n.popsection"
                   : : "r"(a), PICK("i"(&recorded), "S"(&recorded), "S"(&recorded), "m"(recorded)), "n"(5)
                   : "memory", PICK("cc", "x9", "t0", "cc"));
}
extern const char __start_marks[];

int main(int count) {
  int cell = 40;
  long kept = successor(count);
  printf("%ld %ld %ld\n", early(count + 2, 5), several(count + 8, 2), loops(count + 9));
  printf("%d", in_memory(&cell, count + 1));
  printf(" %d %ld %ld\n", cell, clobbers(kept), kept);
  printf("%g %x %ld %ld\n", floats(count + 0.5, 3), bits_of(count), narrow((long)(count * 0x7ffffffffull)), named(count + 20));
  printf("%d %d %ld %ld\n", condition(count, 2), condition(count, 1), skips(count), skips(count + 3));
  records(count + 6);
  printf("%ld %d %d %d %s", recorded, __start_marks[0], listed[0], listed[1], (const char *)&listed[3]);
  printf(" %d\n", (long)&listed[2] + listed[2] == (long)successor);
  return 0;
}
