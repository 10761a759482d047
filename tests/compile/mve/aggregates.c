// Vectors of one size make a homogeneous aggregate, whatever their lanes.
typedef int Words __attribute__((vector_size(16)));
typedef short Halves __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef long long Longs __attribute__((vector_size(16)));
typedef struct { Floats f; Words w; Longs l; } Three;
typedef struct { Halves h; Words w; } Two;

Three step(float, Three);
// Only one register is left for the struct, so all of it goes on the stack.
int late(Words, Words, Words, Two, float);

#if defined(OURS) == defined(CALLEE)
Three step(float by, Three t) { return (Three){t.f + by, t.w * 2, t.l - 1}; }
int late(Words a, Words b, Words c, Two t, float x) { return a[0] + b[1] + c[2] + t.h[7] * t.w[3] + (int)x; }
#else
int putchar(int);
static void check(int holds) { putchar(holds ? 'y' : 'n'); }
int main(void) {
  Words w = {1, 2, 3, 4};
  Three t = step(8, (Three){{1, 2, 3, 4}, w, {50, 60}});
  check(t.f[0] == 9);
  check(t.f[3] == 12);
  check(t.w[0] == 2 && t.w[3] == 8);
  check(t.l[0] == 49 && t.l[1] == 59);
  check(late(w, w, w, (Two){{0, 0, 0, 0, 0, 0, 0, 100}, w}, 7000) == 7406);
  putchar('\n');
  return 0;
}
#endif
