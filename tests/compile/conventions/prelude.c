// patsel compiles this file with OURS defined, and clang without. `call_all` follows, with all that it calls.

#ifdef OURS
#define OWN(name) ours_##name
#define OTHER(name) theirs_##name
#define SHARED extern
#define SIDE 'p'
#else
#define OWN(name) theirs_##name
#define OTHER(name) ours_##name
#define SHARED
#define SIDE 'c'
#endif

// LLVM has few forced tail calls. And where an argument goes by reference, as any large one does on RISC-V and
// AArch64, clang would pass the address of a dead copy.
#if defined(OURS) && !defined(__riscv) && !defined(__aarch64__)
#define TAIL __attribute__((musttail))
#else
#define TAIL
#endif

void fill(volatile void *object, int size);
void compare(int side, int line, const volatile void *found, const volatile void *wanted, int size);

#define FILL(object) fill(&(object), sizeof(object))
// x87's long double is padded.
#define SIZE(object) _Generic((object), long double: __LDBL_MANT_DIG__ == 64 ? 10 : sizeof(object), default: sizeof(object))
#define SAME(found, wanted) compare(SIDE, __LINE__, &(found), &(wanted), SIZE(wanted))
#define SAME_LANES(found, wanted, count) compare(SIDE, __LINE__, &(found), &(wanted), count * sizeof(wanted)[0])
// This relies on the bits above a narrow integer, where the ABI promises them.
#define SAME_NUMBER(found, wanted) { long long a_ = (found), b_ = (wanted); SAME(a_, b_); }

// The callee fills all the registers that it can, and the caller keeps values in those that should be preserved.
#define TWELVE(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9) X(n##a) X(n##b)
#define READ(n) __typeof__(cells[0] + 0) kept##n = cells[0x##n];
#define WRITE(n) copies[0x##n] = kept##n;
#define CHECK(n) SAME(copies[0x##n], cells[0x##n]);
#define PRESERVES(T) \
  SHARED volatile T T##_cells[64], T##_copies[64]; \
  void OTHER(spoil_##T)(void); \
  void OWN(spoil_##T)(void) { \
    volatile T *cells = T##_cells, *copies = T##_copies; \
    TWELVE(READ, 1) TWELVE(READ, 2) TWELVE(READ, 3) TWELVE(WRITE, 1) TWELVE(WRITE, 2) TWELVE(WRITE, 3) \
  } \
  static void keep_##T(void) { \
    volatile T *cells = T##_cells, *copies = T##_copies; \
    FILL(T##_cells); \
    TWELVE(READ, 0) OTHER(spoil_##T)(); TWELVE(WRITE, 0) TWELVE(CHECK, 0) \
  }
PRESERVES(long)
PRESERVES(float)
PRESERVES(double)

// These arguments need more alignment than the stack has. The caller moves the stack too.
// LLVM's own calls put an unnamed vector in a register, where its `va_arg` does not look.
#ifdef __HVX__
typedef int Whole __attribute__((vector_size(128)));
typedef struct { Whole a, b, c; } Three;
SHARED Three three;
void OTHER(take_aligned)(Three, char *, ...);
void OWN(take_aligned)(Three named, char *room, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, room);
  Whole unnamed = __builtin_va_arg(rest, Whole);
  SAME(named, three);
  if (room) SAME(unnamed, three.b);
}
static void pass_aligned(void) {
  FILL(three);
#ifdef OURS
  for (volatile int size = 8; size <= 16; size += 8) OTHER(take_aligned)(three, __builtin_alloca(size), three.b);
#endif
  OTHER(take_aligned)(three, 0, three.b);
}
#else
static void pass_aligned(void) {}
#endif

static void call_all(void);
void OTHER(run)(void);
void OWN(run)(void) { keep_long(), keep_float(), keep_double(), pass_aligned(), call_all(); }

#ifndef OURS
int putchar(int);

void fill(volatile void *object, int size) {
  static unsigned state;
  for (int i = 0; i < size; i++) ((volatile char *)object)[i] = (state = state * 1664525 + 1013904223) >> 24;
}

static void print(const char *text) { while (*text) putchar(*text++); }
static void print_number(unsigned n) { if (n > 9) print_number(n / 10); putchar('0' + n % 10); }

__attribute__((noinline)) void compare(int side, int line, const volatile void *found, const volatile void *wanted, int size) {
  int differs = 0;
  for (int i = 0; i < size; i++) differs |= ((volatile char *)found)[i] != ((volatile char *)wanted)[i];
  if (differs) print_number(line), print(side == 'p' ? " in patsel's code\n" : " in clang's code\n");
}

int main(void) { OWN(run)(), OTHER(run)(), print("done\n"); return 0; }
#endif

// Some targets lack these types.
#ifdef __hexagon__
typedef int half;
#else
typedef _Float16 half;
#endif
#if defined(__riscv) || defined(__x86_64__)
typedef long double quad;
#else
typedef double quad;
#endif

