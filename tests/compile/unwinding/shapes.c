// Each shape of frame, for stepper.c to stop at every instruction of.
#define STEPPED __attribute__((noinline, section("stepped")))

long outside(long);
extern void *volatile escaped;
extern volatile long one;

#define BUSY { long a = one + 1, b = one + 2, c = one + 3, d = one + 4, e = one + 5; double f = one * 0.5, g = one * 1.5; \
  long x = outside(n); return ((((x * a) ^ b) * c) ^ d) * e + (long)(x * f * g); }

STEPPED static long leaf(long n) { volatile long words[4] = {n}; return words[n & 3]; }
STEPPED static long busy(long n) BUSY
STEPPED static long wrapped(long n) { if (__builtin_expect(n == 0, 1)) return 5; BUSY }
STEPPED static long rejoins(long n) {
  if (__builtin_expect(n == 1, 0)) n = outside(n) + outside(n + 1);
  for (long i = 0; i < one * 3; i++) n = n * 5 + (n >> 3);
  return n;
}
STEPPED static long exits(long n) {
  long x = outside(n);
  if (n == 0) return x;
  if (n == 1) return outside(x + n);
  return outside(x) * n;
}
STEPPED static long dynamic(long n) { escaped = __builtin_alloca(n * 100 + 1); BUSY }
STEPPED static long aligned(long n) { _Alignas(128) char bytes[40]; escaped = bytes; BUSY }
STEPPED static long both(long n) { _Alignas(128) char bytes[40]; escaped = bytes; escaped = __builtin_alloca(n + 1); BUSY }
STEPPED static long medium(long n) { char bytes[1000]; escaped = bytes; BUSY }
STEPPED static long huge(long n) { char bytes[70001]; escaped = bytes; BUSY }
STEPPED static long variadic(long n, ...) { __builtin_va_list list; __builtin_va_start(list, n); escaped = &list; BUSY }
STEPPED static long to_variadic(long n) { return variadic(n, 1, 2.0) + 1; }

long (*const shapes[])(long) = {leaf, busy, wrapped, rejoins, exits, dynamic, aligned, both, medium, huge, to_variadic, 0};
