// Operands of two words, on ARM.
int printf(const char *, ...);
typedef unsigned long long u64;
#define APART __attribute__((noinline))

APART u64 add_atomically(u64 *cell, u64 step) {
  u64 sum;
  int failed;
  __asm__ volatile("1: ldrexd %0, %H0, [%3]; adds %Q0, %Q0, %Q4; adc %R0, %R0, %R4; strexd %1, %0, %H0, [%3]; teq %1, #0; bne 1b"
                   : "=&r"(sum), "=&r"(failed), "+Qo"(*cell) : "r"(cell), "r"(step) : "cc");
  return sum;
}

APART u64 exchange(u64 *cell, u64 new) {
  u64 old;
  __asm__ volatile("ldrd %0, [%1]; strd %2, %H2, [%1]" : "=&r"(old) : "r"(cell), "r"(new) : "memory", "r1");
  return old;
}

APART u64 multiply_add(unsigned a, unsigned b, u64 sum) {
  __asm__("umlal %Q0, %R0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

APART u64 product(unsigned a, unsigned b) {
  u64 both;
  __asm__("umull %Q0, %R0, %1, %2" : "=r"(both) : "r"(a), "r"(b));
  return both;
}

APART double negated(double a) {
  __asm__("eor %R0, %R0, #0x80000000" : "+r"(a));
  return a;
}

APART u64 named(u64 a) {
  register u64 fixed __asm__("r4") = a;
  __asm__("lsl r4, r4, #1; lsl r5, r5, #3" : "+r"(fixed));
  __asm__("" : "+r"(a));
  return fixed + a - 0x100000002;
}

int main(void) {
  u64 cell = 0x1ffffffff, sum = add_atomically(&cell, 0x100000002);
  printf("%llx %d", sum, sum == cell);
  printf(" %llx\n", add_atomically(&cell, 0x200000006));
  u64 old = exchange(&cell, 0x900000002);
  printf("%llx %llx %llx\n", old, cell, multiply_add(-1, -1, 5));
  printf("%llx %g %llx\n", product(3, 0xaaaaaaab), negated(1.5), named(0x100000002));
  return 0;
}
