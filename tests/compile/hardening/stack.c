// Overflows must meet the protector's guard, and no frame may jump the page below a stack.
typedef unsigned long size;
int printf(const char *, ...), fflush(void *), fork(void), wait(int *), mprotect(void *, size, int);
void *memset(void *, int, size), _exit(int);
int pthread_attr_init(void *), pthread_attr_setstack(void *, void *, size), pthread_join(size, void *);
int pthread_create(size *, void *, void *(*)(void *), void *), setrlimit(int, void *);
#define APART __attribute__((noinline)) static

void __stack_chk_fail(void) { _exit(7); }
APART void fill(char *buffer, size bytes) { memset(buffer, 'x', bytes); __asm__ volatile("" : : "r"(buffer) : "memory"); }
APART void touch(volatile char *buffer) { buffer[0] = 1; }

// One word past the end is enough, though the function has other objects.
#define OVERFLOWS(name, bytes) \
  APART void name(size extra) { \
    char buffer[bytes], other; \
    touch(&other), fill(buffer, extra ? bytes + 24 : bytes); \
  }
OVERFLOWS(small, 8)
OVERFLOWS(paged, 10000)
OVERFLOWS(huge, 200000)

// Each touches only its lowest byte.
APART void unrolled(size bytes) { char buffer[60000]; touch(buffer); }
APART void looped(size bytes) { char buffer[300000]; touch(buffer); }
APART void aligned(size bytes) { _Alignas(256) char buffer[60000]; char more[bytes / 1000]; touch(buffer), touch(more); }
APART void varying(size bytes) { char buffer[bytes]; touch(buffer); }

enum { PAGE = 4096, STACK = 256 * PAGE };
static _Alignas(65536) char memory[STACK];
static void (*action)(size);
static int is_guarded;

// The guard is one page, some way below this frame, with memory on both sides.
static void *in_thread(void *unused) {
  char here;
  if (is_guarded) mprotect((void *)(((size)&here & -PAGE) - 5 * PAGE), PAGE, 0);
  action(50000);
  _exit(0);
}

// How a child ends: with 0, with 7 from the protector, or with 100 for a signal.
static int outcome(void (*what)(size), int is_hostile, int has_thread) {
  fflush(0);
  if (fork() == 0) {
    size attributes[32], thread, no_core[2] = {0};
    if (!has_thread) what(is_hostile), _exit(0);
    setrlimit(4, no_core), action = what, is_guarded = is_hostile;
    pthread_attr_init(attributes), pthread_attr_setstack(attributes, memory, STACK);
    pthread_create(&thread, attributes, in_thread, 0), pthread_join(thread, 0);
  }
  int status;
  wait(&status);
  return status & 127 ? 100 : status >> 8;
}

int main(void) {
  void (*all[])(size) = {small, paged, huge, unrolled, looped, aligned, varying};
  for (int i = 0; i < 7; i++) printf("%d/%d ", outcome(all[i], 0, i > 2), outcome(all[i], 1, i > 2));
  return 0;
}
