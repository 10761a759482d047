// Every operation on `long double`, on each pair of some edge values.

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

typedef long double Long;
typedef long double complex Complex;
typedef struct { char tag; Long value; } Tagged;
#define APART __attribute__((noinline))

volatile Long values[] = {0, -0.0L, 1, -3, 0.1L, 1 + LDBL_EPSILON, 0x1p63L, -0x1p62L - 0.5L, LDBL_MAX, LDBL_TRUE_MIN, INFINITY, NAN};
volatile unsigned long largest = -1;
enum { COUNT = sizeof values / sizeof *values };

// The sign of a NaN is free.
static void show(Long x) { printf("%La ", isnan(x) ? NAN : x); }

APART Long half_of(Long x) { return x / 2; }
APART Long passed_on(int n, Long x) { return half_of(x); }
APART Long counted(Long x) { largest--; return x; }
APART void dropped(Long x) { counted(x); }
APART Complex exchanged(Complex z) { return __builtin_complex(cimagl(z), creall(z)); }
APART Tagged doubled(Tagged t) { t.value += t.value; return t; }
APART Long sum(int count, ...) {
  va_list rest;
  va_start(rest, count);
  Long total = 0;
  while (count--) total += va_arg(rest, Long) * va_arg(rest, double);
  return total;
}

int main(void) {
  for (int i = 0; i < COUNT; i++) {
    Long a = values[i];
    show(-a), show(fabsl(a)), show(sqrtl(a)), show(floorl(a)), show((double)a), show((float)a), show((__float128)a);
    show(passed_on(i, a)), show(doubled((Tagged){1, a}).value), show(largest), show((long)largest), dropped(a);
    printf("%d %d %d\n", isinf(a), !!signbit(a), isnormal(a));
    if (fabsl(a) < 0x1p63L) printf("%ld\n", (long)a);
    if (a >= 0 && a < 0x1p64L) printf("%lu\n", (unsigned long)a);
    for (int j = 0; j < COUNT; j++) {
      Long b = values[j];
      show(a + b), show(a - b), show(a * b), show(a / b), show(fmodl(a, b)), show(copysignl(a, b)), show(a < b ? a : b);
      Complex z = exchanged(__builtin_complex(a, b));
      show(creall(z)), show(cimagl(z)), show(sum(2, a, 0.5, b, 3.0));
      printf("%d%d%d%d%d\n", a < b, a <= b, a == b, a > b, isunordered(a, b));
    }
  }
}
