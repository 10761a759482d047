// Gives each case the same operands, rich in carries and in floats at the edges, and prints a hash of its results.

#include <stdint.h>
#include <stdio.h>

extern const struct Case {
  const char *name;
  void (*run)(void *, void *, void *);
} cases[];

enum { WORDS = 16, ROUNDS = 1500 };

static uint64_t state;

static uint32_t draw(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32;
}

static uint32_t word(void) {
  uint32_t bits = draw(), power = bits & 0xff800000;
  uint32_t kinds[8] = {0, -1, -1, bits, bits, bits % 300, power, power - 1};
  return kinds[draw() % 8];
}

int main(void) {
  for (const struct Case *each = cases; each->name; each++) {
    uint64_t hash = state = 1;
    for (int round = 0; round < ROUNDS; round++) {
      _Alignas(64) uint32_t a[WORDS], b[WORDS], result[WORDS] = {0};
      uint32_t a_length = draw() % 12, b_length = draw() % 12, a_fill = -(draw() % 2), b_fill = -(draw() % 2);
      for (uint32_t i = 0; i < WORDS; i++) {
        a[i] = i > a_length ? a_fill : word();
        b[i] = round % 8 == 0 ? a[i] : i > b_length ? b_fill : word();
      }
      each->run(a, b, result);
      for (int i = 0; i < WORDS; i++) hash = (hash ^ result[i] ^ hash >> 29) * 0x100000001b3;
    }
    printf("%s %llx\n", each->name, (unsigned long long)hash);
  }
}
