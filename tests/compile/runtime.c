// What test programs need on a target that has no C library.

typedef __SIZE_TYPE__ size;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef __INT64_TYPE__ i64;

#if defined(__arm__)
enum { WRITE = 4, EXIT = 1 };
#elif defined(__x86_64__)
enum { WRITE = 1, EXIT = 60 };
#else
enum { WRITE = 64, EXIT = 93 };
#endif

extern int main(void);

#if __ARM_ARCH_PROFILE == 'M'
// A board has no Linux. Its debugger, which is QEMU, prints a letter or stops.
static void ask_debugger(int service, const void *argument) {
  __asm__ volatile("mov r0, %0; mov r1, %1; bkpt #0xab" : : "r"(service), "r"(argument) : "r0", "r1", "memory");
}

void _start(void) {
  *(volatile u32 *)0xe000ed88 = 0xf << 20;  // switches the float and vector unit on
  __asm__ volatile("isb" ::: "memory");
  u32 outcome[] = {0x20026, main()};
  ask_debugger(0x20, outcome);
}

__attribute__((used, section(".reset"))) static void *const reset[] = {(void *)0x68000000, _start};

int putchar(int letter) {
  ask_debugger(3, &letter);
  return letter;
}
#else
static void ask_linux(long service, long first, const void *second, long third) {
#if defined(__riscv)
  __asm__ volatile("mv a7, %0; mv a0, %1; mv a1, %2; mv a2, %3; ecall"
                   :
                   : "r"(service), "r"(first), "r"(second), "r"(third)
                   : "a0", "a1", "a2", "a7", "memory");
#elif defined(__arm__)
  __asm__ volatile("mov r7, %0; mov r0, %1; mov r1, %2; mov r2, %3; svc #0"
                   :
                   : "r"(service), "r"(first), "r"(second), "r"(third)
                   : "r0", "r1", "r2", "r7", "memory");
#elif defined(__aarch64__)
  __asm__ volatile("mov x8, %0; mov x0, %1; mov x1, %2; mov x2, %3; svc #0"
                   :
                   : "r"(service), "r"(first), "r"(second), "r"(third)
                   : "x0", "x1", "x2", "x8", "memory");
#elif defined(__hexagon__)
  __asm__ volatile("r6 = %0\n r0 = %1\n r1 = %2\n r2 = %3\n trap0(#1)"
                   :
                   : "r"(service), "r"(first), "r"(second), "r"(third)
                   : "r0", "r1", "r2", "r6", "memory");
#elif defined(__x86_64__)
  __asm__ volatile("syscall" : "+a"(service) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
#endif
}

#if defined(__x86_64__)
// No call has pushed a return address.
__attribute__((force_align_arg_pointer))
#endif
void _start(void) { ask_linux(EXIT, main(), 0, 0); }

int putchar(int letter) {
  ask_linux(WRITE, 1, &letter, 1);
  return letter;
}
#endif

void *memset(void *start, int byte, size length) {
  for (char *at = start; length; length--) *at++ = byte;
  return start;
}

void *memmove(void *destination, const void *source, size length) {
  for (size done = 0; done != length; done++) {
    size at = destination > source ? length - 1 - done : done;
    ((char *)destination)[at] = ((const char *)source)[at];
  }
  return destination;
}

void *memcpy(void *, const void *, size) __attribute__((alias("memmove")));

// Leaves the remainder in `*dividend`.
static u64 divide(u64 *dividend, u64 divisor) {
  u64 quotient = 0, step = 1;
  for (; (i64)divisor > 0; divisor *= 2) step *= 2;
  for (; step; step /= 2, divisor /= 2)
    if (*dividend >= divisor) *dividend -= divisor, quotient += step;
  return quotient;
}

static u64 with_sign_of(i64 sign, u64 number) { return sign < 0 ? -number : number; }

u64 __udivdi3(u64 a, u64 b) { return divide(&a, b); }
u64 __umoddi3(u64 a, u64 b) { return divide(&a, b), a; }
i64 __divdi3(i64 a, i64 b) { return with_sign_of(a ^ b, __udivdi3(with_sign_of(a, a), with_sign_of(b, b))); }
i64 __moddi3(i64 a, i64 b) { return with_sign_of(a, __umoddi3(with_sign_of(a, a), with_sign_of(b, b))); }

#if defined(__hexagon__)
#define DIVISION(name, word) \
  u64 __hexagon_##name##di3(u64 a, u64 b) { return __##name##di3(a, b); } \
  word __hexagon_##name##si3(word a, word b) { return __##name##di3(a, b); }
DIVISION(udiv, u32)
DIVISION(umod, u32)
DIVISION(div, int)
DIVISION(mod, int)
void *__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void *, const void *, size) __attribute__((alias("memmove")));
#endif

#if __ARM_ARCH_PROFILE == 'M'
// llc calls the EABI's names. A division gives the quotient and the remainder together, in r0 to r3.
typedef u64 Both __attribute__((vector_size(16)));
__attribute__((pcs("aapcs"))) Both __aeabi_uldivmod(u64 a, u64 b) { return (Both){__udivdi3(a, b), __umoddi3(a, b)}; }
__attribute__((pcs("aapcs"))) Both __aeabi_ldivmod(i64 a, i64 b) { return (Both){__divdi3(a, b), __moddi3(a, b)}; }
#define MEMORY(alignment) \
  void __aeabi_memcpy##alignment(void *to, const void *from, size length) { memmove(to, from, length); } \
  void __aeabi_memmove##alignment(void *to, const void *from, size length) { memmove(to, from, length); } \
  void __aeabi_memset##alignment(void *start, size length, int byte) { memset(start, byte, length); } \
  void __aeabi_memclr##alignment(void *start, size length) { memset(start, 0, length); }
MEMORY()
MEMORY(4)
MEMORY(8)
#endif

// llc may call these; patsel does not.
#define SHIFT(name, type, step) \
  type name(type value, int count) { for (volatile int left = count; left; left--) value step 1; return value; }
SHIFT(__ashldi3, u64, <<=)
SHIFT(__lshrdi3, u64, >>=)
SHIFT(__ashrdi3, i64, >>=)

#if defined(__riscv) && __riscv_xlen == 32 || __ARM_ARCH_PROFILE == 'M'
// For what the processor cannot do itself. The programs have one thread.
#define NAMED(name, bytes) __asm__("__atomic_" #name "_" #bytes)
#define UPDATE(name, T, bytes, new) \
  T name##bytes(T *, T) NAMED(name, bytes); \
  T name##bytes(T *cell, T a) { T old = *cell; *cell = new; return old; }
#define ATOMICS(T, bytes) \
  UPDATE(store, T, bytes, a) UPDATE(exchange, T, bytes, a) \
  UPDATE(fetch_add, T, bytes, old + a) UPDATE(fetch_nand, T, bytes, ~(old & a)) \
  T load##bytes(T *) NAMED(load, bytes); \
  T load##bytes(T *cell) { return *cell; } \
  _Bool swap##bytes(T *, T *, T) NAMED(compare_exchange, bytes); \
  _Bool swap##bytes(T *cell, T *expected, T new) { return *cell == *expected ? (*cell = new, 1) : (*expected = *cell, 0); }
ATOMICS(unsigned char, 1)
ATOMICS(unsigned short, 2)
ATOMICS(u32, 4)
ATOMICS(u64, 8)
#endif
