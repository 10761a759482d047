// Branches of each indirect kind, and an unwinder that passes signed return addresses.
int printf(const char *, ...), _setjmp(void *), _Unwind_Backtrace(int (*)(void *, int *), int *);
void longjmp(void *, int);
#define APART __attribute__((noinline)) static

static int count(void *context, int *frames) { return ++*frames, 0; }
APART int depth(int more) {
  if (more < 0) return 0;
  volatile char large[5000];
  int frames = large[more] = 0;
  if (more) frames = depth(more - 1);
  else _Unwind_Backtrace(count, &frames);
  return frames + large[more];
}

static long state[100];
APART int leave(int code) { return longjmp(state, code), 0; }
static int (*volatile through)(int) = leave;
APART int forward(int code) { return through(code); }

APART int choose(int key) {
  switch (key) {
    case 0: return depth(3) - depth(0);
    case 1: return printf("one ");
    case 2: return forward(key + 7);
    case 3: return printf("three ") + 1;
    case 4: return depth(-key);
    default: return -1;
  }
}

int main(int one) {
  int code = _setjmp(state);
  printf("%d %d ", code, choose(one - 1));
  return code ? 0 : choose(one + 1);
}
