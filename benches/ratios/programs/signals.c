// Checksums, a cipher, filters and big numbers: narrow integers in tables and buffers.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
static uint32_t table[256];
static uint8_t bytes[3000], box[256];
static int16_t wave[600], weights[24], smooth[600];

KERNEL uint32_t crc_by_table(const uint8_t *next, size_t n) {
  uint32_t crc = ~0u;
  while (n--) crc = table[(crc ^ *next++) & 255] ^ crc >> 8;
  return ~crc;
}

KERNEL uint16_t crc_by_bits(uint8_t byte, uint16_t crc) {
  for (uint8_t bit = 0; bit < 8; bit++, byte >>= 1) crc = (byte ^ crc) & 1 ? crc >> 1 ^ 0x8408 : crc >> 1;
  return crc;
}

KERNEL uint32_t adler(const uint8_t *data, int n) {
  uint32_t low = 1, high = 0;
  for (int i = 0; i < n; i++) low += data[i], high += low;
  return high % 65521 << 16 | low % 65521;
}

KERNEL void encipher(uint8_t *data, unsigned n, const char *key, unsigned length) {
  uint8_t j = 0, kept;
  for (unsigned i = 0; i < 256; i++) box[i] = i;
  for (unsigned i = 0; i < 256; i++) j += box[i] + key[i % length], kept = box[i], box[i] = box[j], box[j] = kept;
  for (uint8_t i = j = 0; n--; data++) {
    j += box[++i], kept = box[i], box[i] = box[j], box[j] = kept;
    *data ^= box[(uint8_t)(box[i] + kept)];
  }
}

KERNEL void convolve(const int16_t *in, const int16_t *by, int16_t *out, long n, long order) {
  for (long i = 0; i + order < n; i++) {
    int32_t sum = 0;
    for (long k = 0; k < order; k++) sum += in[i + k] * by[k];
    sum >>= 9;
    out[i] = sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum;
  }
}

KERNEL void square(uint32_t n, int32_t *to, const int16_t *m) {
  for (uint32_t i = 0; i < n; i++)
    for (uint32_t j = 0; j < n; j++) {
      to[i * n + j] = 0;
      for (uint32_t k = 0; k < n; k++) to[i * n + j] += (m[i * n + k] >> 4) * (m[k * n + j] >> 4);
    }
}

KERNEL void multiply(uint32_t *to, const uint32_t *a, const uint32_t *b, int n) {
  memset(to, 0, 2 * n * sizeof *to);
  for (int i = 0; i < n; i++) {
    uint64_t carry = 0;
    for (int j = 0; j < n; j++) carry += (uint64_t)a[i] * b[j] + to[i + j], to[i + j] = carry, carry >>= 32;
    to[i + n] = carry;
  }
}

int main(void) {
  static int32_t squared[24 * 24];
  uint32_t hash = 0, wide[200];
  for (uint32_t i = 0; i < 256; i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++) table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xedb88320;
  }
  for (int round = 0; round < 4; round++) {
    encipher(bytes, sizeof bytes, "a short key", 7 + round);
    hash = hash * 5 + crc_by_table(bytes, sizeof bytes) + adler(bytes, sizeof bytes);
  }
  for (int i = 0; i < 2000; i++) hash += crc_by_bits(bytes[i], hash);
  memcpy(wave, bytes, sizeof wave);
  for (int i = 0; i < 24; i++) weights[i] = bytes[i] - 128;
  convolve(wave, weights, smooth, 600, 24), square(24, squared, smooth), multiply(wide, table, table + 100, 100);
  printf("%x %x %x\n", hash, squared[77], wide[111]);
}
