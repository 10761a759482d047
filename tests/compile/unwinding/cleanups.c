// C's cleanups, and what a function can ask about its callers.
int printf(const char *, ...);

static void release(long *id) { printf("released %ld ", *id); }

__attribute__((noinline)) static int sees(void *frame, void *return_address) {
  __builtin_unwind_init();
  return (__builtin_frame_address(1) == frame) + 2 * (__builtin_return_address(1) == return_address) +
         4 * ((char *)__builtin_dwarf_cfa() < (char *)frame && __builtin_dwarf_cfa() >= __builtin_frame_address(0));
}

long c_with_cleanup(long (*callee)(long), long argument) {
  __attribute__((cleanup(release))) long id = sees(__builtin_frame_address(0), __builtin_return_address(0));
  return callee(argument) + id;
}
