// Stops at each instruction of shapes.c, and unwinds. The caller's registers must come out as they do at the first.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

extern char __start_stepped[], __stop_stepped[];
extern long (*const shapes[])(long);
void *volatile escaped;
volatile long one = 1;

#if defined __x86_64__
static const int saved[] = {3, 6, 12, 13, 14, 15};
#define PC(context) (context)->uc_mcontext.gregs[REG_RIP]
#elif defined __aarch64__
static const int saved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75};
#define PC(context) (context)->uc_mcontext.pc
#else
static const int saved[] = {8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 40, 41, 50};
#define PC(context) (context)->uc_mcontext.__gregs[0]
#endif
#define COUNT (sizeof saved / sizeof *saved)

static char original[1 << 16];
static _Unwind_Word first[COUNT + 2], found[COUNT + 2];
static volatile int stops, total, faults;

long outside(long n) { return n + 3; }

__attribute__((noinline)) static void caller(long (*shape)(long), long n) {
#if defined __x86_64__
  __asm__ volatile("lea -128(%rsp), %rsp; pushf; orl $0x100, (%rsp); popf; lea 128(%rsp), %rsp");
  shape(n);
  __asm__ volatile("lea -128(%rsp), %rsp; pushf; andl $~0x100, (%rsp); popf; lea 128(%rsp), %rsp");
#else
  // Zeros are no instruction.
  memset(__start_stepped, 0, __stop_stepped - __start_stepped);
  __builtin___clear_cache(__start_stepped, __stop_stepped);
  shape(n);
#endif
  total += stops;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *unused) {
  if (_Unwind_GetRegionStart(frame) != (_Unwind_Ptr)caller) return _URC_NO_REASON;
  for (unsigned i = 0; i < COUNT; i++) found[i] = _Unwind_GetGR(frame, saved[i]);
  found[COUNT] = _Unwind_GetIP(frame);
  found[COUNT + 1] = _Unwind_GetCFA(frame);
  return _URC_END_OF_STACK;
}

#if defined __x86_64__
// QEMU 7.2 enters a handler with the stack misaligned.
__attribute__((force_align_arg_pointer))
#endif
static void stop(int signal, siginfo_t *info, void *context) {
  char *pc = (char *)PC((ucontext_t *)context);
  if (pc < __start_stepped || pc >= __stop_stepped) return;
  memset(found, 0, sizeof found);
  _Unwind_Backtrace(visit, 0);
  if (stops++ == 0) memcpy(first, found, sizeof found);
  if (!found[COUNT] || memcmp(first, found, sizeof found)) printf("wrong at %p\n", pc), faults++;
#if !defined __x86_64__
  const char *bytes = original + (pc - __start_stepped);
  int size = 4;
#if defined __riscv
  size = (*bytes & 3) == 3 ? 4 : 2;
#endif
  memcpy(pc, bytes, size);
  __builtin___clear_cache(pc, pc + size);
#endif
}

int main(void) {
  struct sigaction action = {.sa_sigaction = stop, .sa_flags = SA_SIGINFO};
  sigaction(SIGTRAP, &action, 0);
  sigaction(SIGILL, &action, 0);
  char *page = (char *)((long)__start_stepped & -4096);
  mprotect(page, __stop_stepped - page, PROT_READ | PROT_WRITE | PROT_EXEC);
  memcpy(original, __start_stepped, __stop_stepped - __start_stepped);
  for (int i = 0; shapes[i]; i++)
    for (long n = 0; n < 3; n++) {
      stops = 0;
      caller(shapes[i], n);
    }
  printf("%d faults in %s stops\n", faults, total > 1000 ? "many" : "few");
}
