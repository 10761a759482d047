// Each kind of handler, and exceptions through each shape of frame with values in every saved register.
extern "C" int printf(const char *, ...);
extern "C" long c_with_cleanup(long (*)(long), long);
namespace std {
typedef void (*handler)();
handler set_unexpected(handler) noexcept;
handler set_terminate(handler) noexcept;
} // namespace std
extern "C" void exit(int);

#define APART __attribute__((noinline))

volatile long one = 1;
volatile double half = 0.5;
void *volatile escaped;

struct Guard {
  long id;
  ~Guard() { printf("~%ld ", id); }
};
struct Base { long code; };
struct Derived : Base { Derived() : Base{30} {} };
namespace {
struct Private { int code; };
}

APART long raise(long kind) {
  switch (kind) {
  case 1: throw 10L;
  case 2: throw 2.5;
  case 3: throw Derived();
  case 4: throw Private{40};
  case 5: throw 'x';
  }
  return kind + 100;
}

// A result in the registers that the exception comes in, a result in memory, and arguments on the stack.
struct Pair { long a, b; };
struct Large { long words[6]; };
APART Pair pair(long kind) { return {raise(kind), kind}; }
APART Large large(long kind) { return {{1, 2, 3, 4, 5, raise(kind)}}; }
APART long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long kind) {
  return raise(kind) + a + b + c + d + e + f + g + h + i;
}

APART long handlers(long kind) {
  long stage = 0;
  try {
    Guard guard{kind};
    stage = raise(0);
    Pair both = pair(kind < 3 ? kind : 0);
    stage += both.a * both.b;
    stage += large(kind == 3 ? kind : 0).words[5];
    stage += many(one, one, one, one, one, one, one, one, stage, kind);
  } catch (long value) {
    return stage + value;
  } catch (double value) {
    return stage + long(value * 8);
  } catch (const Base &base) {
    return stage + base.code;
  } catch (Private own) {
    return stage + own.code;
  } catch (...) {
    return -stage;
  }
  return stage;
}

APART long retries() {
  long sum = 0;
  for (long kind = 0; kind < 7 * one; kind++) {
    try {
      try {
        sum += raise(kind);
      } catch (long) {
        sum *= 3;
        throw;
      }
    } catch (...) {
      sum += kind;
    }
  }
  return sum;
}

APART long filtered(long kind) throw(long, Base) { return raise(kind) + 1; }
APART long sealed(long kind) noexcept { return raise(kind) + 1; }

template <int N> APART long shared(long kind) {
  Guard guard{N};
  return raise(kind) + N;
}

// These keep more values than there are saved registers, across a call.
#define LOAD long a = one, b = one * 2, c = one * 3, d = one * 4, e = one * 5, f = one * 6, g = one * 7, h = one * 8, \
  i = one * 9, j = one * 10, k = one * 11, l = one * 12, m = one * 13; \
  double p = half, q = half * 3, r = half * 5, s = half * 7, t = half * 9, u = half * 11, v = half * 13, w = half * 15
#define MIX(x) ((((((((((((((x) * a + b) ^ c) * 3 + d) ^ e) * 3 + f) ^ g) * 3 + h) ^ i) * 3 + j) ^ k) * 3 + l) ^ m) + \
  long((((((((x) * p + q) * 2 + r) * 2 + s) * 2 + t) * 2 + u) * 2 + v) * 2 + w))
#define THROUGH { one = 7, half = 8; LOAD; one = 1, half = 0.5; long x = raise(kind); return MIX(x); }

APART long plain(long kind) THROUGH
APART long wrapped(long kind) { if (__builtin_expect(kind < 0, 1)) return 0; THROUGH }
APART long dynamic(long kind) { escaped = __builtin_alloca(one * 100); THROUGH }
APART long aligned(long kind) { alignas(128) char bytes[40]; escaped = bytes; THROUGH }
APART long both(long kind) { alignas(128) char bytes[40]; escaped = bytes; escaped = __builtin_alloca(one); THROUGH }
APART long medium(long kind) { char bytes[400]; escaped = bytes; THROUGH }
APART long huge(long kind) { char bytes[70001]; escaped = bytes; THROUGH }
APART long variadic(long kind, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, kind);
  escaped = &list;
  THROUGH
}
APART long to_variadic(long kind) { return variadic(kind, 1, 2) + 1; }
APART long through_c(long kind) { return c_with_cleanup(plain, kind) + 1; }

APART long keeps(long (*callee)(long)) {
  LOAD;
  try {
    return callee(1);
  } catch (long x) {
    return MIX(x);
  }
}

int main() {
  for (long kind = 0; kind < 6; kind++) printf("%ld\n", handlers(kind));
  printf("%ld\n", retries());
  long (*const shapes[])(long) = {plain, wrapped, dynamic, aligned, both, medium, huge, to_variadic, through_c, shared<1>, shared<2>, filtered};
  for (auto shape : shapes) printf("%ld\n", keeps(shape));

  std::set_unexpected([] { printf("unexpected "); throw 77L; });
  for (long kind = 2; kind < 4; kind++) {
    try {
      filtered(kind);
    } catch (long value) {
      printf("%ld\n", value);
    } catch (Base &base) {
      printf("%ld\n", base.code);
    }
  }
  std::set_terminate([] { printf("terminated\n"); exit(0); });
  try {
    return sealed(1);
  } catch (...) {
    return 1;
  }
}
