// Strings and state machines, with their state in small globals.

#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum State { START, WHOLE, FRACTION, EXPONENT, WORD, BAD, STATES };
static char text[4000], copy[8000];
static unsigned tokens[STATES];
unsigned char level, is_escaped, is_quoted, deepest;
unsigned short column, lines, widest;

KERNEL enum State scan(const char **from) {
  const char *next = *from;
  enum State state = START;
  for (char c; (c = *next) && c != ' ' && state != BAD; next++) {
    int is_digit = c >= '0' && c <= '9';
    switch (state) {
      case START: state = is_digit || c == '-' ? WHOLE : c == '.' ? FRACTION : WORD; break;
      case WHOLE: state = c == '.' ? FRACTION : is_digit ? WHOLE : BAD; break;
      case FRACTION: state = c == 'e' || c == 'E' ? EXPONENT : is_digit ? FRACTION : BAD; break;
      case EXPONENT: if (!is_digit) state = BAD; break;
      default: if (c == '"') state = BAD;
    }
  }
  *from = next + (*next == ' ');
  return state;
}

KERNEL void feed(unsigned char c) {
  if (c == '\n') lines++, column = 0;
  else if (++column > widest) widest = column;
  if (is_quoted && !is_escaped && c == '\\') return (void)(is_escaped = 1);
  if (c == '"' && !is_escaped) is_quoted = !is_quoted;
  if (!is_quoted && c == '(' && level < 200 && ++level > deepest) deepest = level;
  if (!is_quoted && c == ')' && level > 0) level--;
  is_escaped = 0;
}

KERNEL int escape(char *to, const char *from) {
  char *start = to;
  for (char c; (c = *from++); *to++ = c >= 'a' && c <= 'z' ? c - 32 : c)
    if (c == '"' || c == '\\') *to++ = '\\';
  *to = 0;
  return to - start;
}

KERNEL int count_matches(const char *in, int n, const char *wanted, int length) {
  int count = 0;
  for (int i = 0, j; i + length <= n; i++) {
    for (j = 0; j < length && in[i + j] == wanted[j];) j++;
    count += j == length;
  }
  return count;
}

KERNEL int distance(const char *a, const char *b, int n) {
  static unsigned short cost[101][101];
  for (int i = 0; i <= n; i++) cost[i][0] = cost[0][i] = i;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) {
      int changed = cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
      int skipped = 1 + (cost[i - 1][j] < cost[i][j - 1] ? cost[i - 1][j] : cost[i][j - 1]);
      cost[i][j] = changed < skipped ? changed : skipped;
    }
  return cost[n][n];
}

KERNEL int run_lengths(unsigned char *to, const char *from, int n) {
  int size = 0;
  for (int i = 0, run; i < n; i += run) {
    for (run = 1; i + run < n && run < 255 && from[i + run] == from[i];) run++;
    to[size++] = run, to[size++] = from[i];
  }
  return size;
}

int main(void) {
  unsigned seed = 9, hash = 0;
  for (int i = 0; i < 3999; i++) text[i] = "0011227.e-  ab()\"\\\n9"[((seed = seed * 134775813 + 1) >> 16) % 20];
  for (int round = 0; round < 3; round++) {
    for (const char *next = text + round; *next;) tokens[scan(&next)]++;
    for (int i = 0; text[i]; i++) feed(text[i]);
    hash = hash * 9 + escape(copy, text) + count_matches(text, 3999, "011", 1 + round);
    hash += run_lengths((unsigned char *)copy, text, 3999);
  }
  printf("%x %d %u %u %u %u\n", hash, distance(text, text + 300, 100), tokens[WHOLE], tokens[BAD], widest, deepest);
}
