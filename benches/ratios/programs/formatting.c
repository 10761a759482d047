// stb's sprintf, writing the lines of a ledger.

#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>
#include <stdio.h>

int main(void) {
  static const char *const ACCOUNTS[] = {"rent", "groceries", "repairs to the roof"};
  char line[160];
  double balance = 12.5;
  long written = 0;
  for (int day = 1; day <= 4000; day++) {
    balance = balance * 1.003 + day % 17;
    written += stbsp_snprintf(line, sizeof line, "%05d %-12.12s %'14.2f %.4e %#llx", day, ACCOUNTS[day % 3],
                              balance, 1 / balance, 1000003ull * day * day);
  }
  printf("%ld characters, ending in %s\n", written, line);
}
