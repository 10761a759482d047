// xxHash's four functions, on keys of every length up to some blocks.

#define XXH_STATIC_LINKING_ONLY
#define XXH_IMPLEMENTATION
#define XXH_VECTOR 0
#include <stdio.h>
#include <xxhash.h>

int main(void) {
  static unsigned char key[1500];
  XXH64_hash_t chain = 1;
  for (size_t length = 0; length < sizeof key; length++) {
    chain = XXH64(key, length, chain + XXH32(key, length, chain));
    chain = XXH3_64bits_withSeed(key, length, chain) ^ XXH3_128bits(key, length).high64;
    key[length] = chain;
  }
  printf("%016llx\n", (unsigned long long)chain);
}
