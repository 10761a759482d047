/* For each line "FUNCTION A B C" of its input, prints the function's two results, or "trap". */
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

typedef struct { uint64_t first, second; } Results;
extern Results (*const functions[])(uint64_t, uint64_t, uint64_t);

static sigjmp_buf trapped;

static void on_trap(int number) { siglongjmp(trapped, number); }

int main(void) {
  const int signals[] = {SIGILL, SIGFPE, SIGSEGV, SIGBUS};
  for (int i = 0; i < 4; i++) sigaction(signals[i], &(struct sigaction){.sa_handler = on_trap}, NULL);
  uint64_t f, a, b, c;
  while (scanf("%" SCNu64 "%" SCNu64 "%" SCNu64 "%" SCNu64, &f, &a, &b, &c) == 4) {
    if (sigsetjmp(trapped, 1)) {
      puts("trap");
    } else {
      Results results = functions[f](a, b, c);
      printf("%" PRIu64 " %" PRIu64 "\n", results.first, results.second);
    }
  }
}
