// A variable of each model. The linker rewrites the code for them, if they are in the program itself.

#include <stdio.h>

__thread int any = 1;
static __thread long local[2] = {2, 3};
__attribute__((tls_model("initial-exec"))) __thread int initial = 4;

__attribute__((noinline)) double step(int a, double x) { return x * (any += a) + local[a & 1]++ + initial++ + a; }

void show(void) {
  for (int i = 0; i < 4; i++) printf("%g\n", step(i, 0.5));
}
