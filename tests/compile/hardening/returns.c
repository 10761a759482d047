// Return addresses that functions sign, as they themselves, their callees and a profiler read them.
int printf(const char *, ...);
#define APART __attribute__((noinline))
#define UNSEEN __attribute__((no_instrument_function))

static void *volatile entered, *volatile left;
UNSEEN void __cyg_profile_func_enter(void *function, void *site) { entered = site; }
UNSEEN void __cyg_profile_func_exit(void *function, void *site) { left = site; }

APART UNSEEN void *leaf(void) { return __builtin_return_address(0); }
APART UNSEEN __attribute__((target("branch-protection=none"))) void *above(void) { return __builtin_return_address(1); }

static int callers_agree;
APART void *profiled(void) {
  callers_agree = above() == __builtin_return_address(0);
  return __builtin_return_address(0);
}

UNSEEN int main(void) {
  char *first = leaf(), *second = profiled(), *start = (char *)main;
  printf("%d %d %d", start < first && first < start + 400 && start < second && second < start + 400, callers_agree,
         entered == second && left == second);
  return 0;
}
