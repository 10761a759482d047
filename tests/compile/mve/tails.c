// For MVE, clang does a loop's last elements under `llvm.get.active.lane.mask`.
#define LOOPS(name)                                                                \
  void name##add(char *restrict to, const char *from, int n) {                     \
    for (int i = 0; i < n; i++) to[i] += from[i] > 9 ? from[i] : 3;                \
  }                                                                                \
  int name##dot(const int *a, const short *b, int n) {                             \
    int sum = 0;                                                                   \
    for (int i = 0; i < n; i++) sum += a[i] * b[i];                                \
    return sum;                                                                    \
  }

#ifdef OURS
LOOPS(our_)
#else
#pragma clang optimize off
LOOPS(plain_)
void our_add(char *, const char *, int);
int our_dot(const int *, const short *, int), putchar(int);
static char from[40], ours[40], plain[40];
static int words[40];
static short halves[40];
int main(void) {
  for (int i = 0; i < 40; i++) from[i] = i, words[i] = 7 - i, halves[i] = 3 * i + 1;
  for (int n = 1; n < 40; n += 11) {
    our_add(ours, from, n);
    plain_add(plain, from, n);
    int agree = our_dot(words, halves, n) == plain_dot(words, halves, n);
    for (int i = 0; i < 40; i++) agree &= ours[i] == plain[i];
    putchar(agree ? 'y' : 'n');
  }
  putchar('\n');
  return 0;
}
#endif
