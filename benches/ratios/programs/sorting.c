// Sorting, searching and dynamic programming on integers.

#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { COUNT = 1200 };
int keys[COUNT], spare[COUNT];
unsigned seed = 5;

KERNEL void shuffle(int n) {
  for (int i = 0; i < n; i++) keys[i] = (seed = seed * 1664525 + 1013904223) >> 16;
}

KERNEL void by_insertion(int *v, int n) {
  for (int i = 1; i < n; i++) {
    int key = v[i], j = i;
    for (; j > 0 && v[j - 1] > key; j--) v[j] = v[j - 1];
    v[j] = key;
  }
}

KERNEL void by_partition(int *v, int low, int high) {
  while (low < high) {
    int pivot = v[(low + high) / 2], i = low, j = high;
    while (i <= j) {
      while (v[i] < pivot) i++;
      while (v[j] > pivot) j--;
      if (i <= j) {
        int kept = v[i];
        v[i++] = v[j], v[j--] = kept;
      }
    }
    by_partition(v, low, j);
    low = i;
  }
}

KERNEL void by_merging(int *v, int *room, unsigned n) {
  if (n < 2) return;
  unsigned half = n / 2, i = 0, j = half, k = 0;
  by_merging(v, room, half), by_merging(v + half, room, n - half);
  while (i < half && j < n) room[k++] = v[j] < v[i] ? v[j++] : v[i++];
  while (i < half) room[k++] = v[i++];
  for (i = 0; i < k; i++) v[i] = room[i] ^ 0;
}

KERNEL void by_digits(int *v, int *room, int n) {
  for (int shift = 0; shift < 16; shift += 4) {
    unsigned short starts[17] = {0};
    for (int i = 0; i < n; i++) starts[(v[i] >> shift & 15) + 1]++;
    for (int i = 0; i < 16; i++) starts[i + 1] += starts[i];
    for (int i = 0; i < n; i++) room[starts[v[i] >> shift & 15]++] = v[i];
    int *sorted = room;
    room = v, v = sorted;
  }
}

KERNEL int find(const int *v, int n, int key) {
  for (int low = 0, high = n - 1; low <= high;) {
    int middle = (low + high) >> 1;
    if (v[middle] == key) return middle;
    if (v[middle] < key) low = middle + 1;
    else high = middle - 1;
  }
  return -1;
}

KERNEL int pack(const int *sizes, int n, int room) {
  static int best[600];
  for (int item = 0; item < n; item++)
    for (int size = sizes[item] % 64 + 1, left = room; left >= size; left--)
      if (best[left - size] + item > best[left]) best[left] = best[left - size] + item;
  return best[room];
}

KERNEL int count_primes(int limit) {
  static char is_composite[12000];
  int count = 0;
  for (int i = 2; i < limit; i++)
    if (!is_composite[i]) {
      count++;
      for (int j = i + i; j < limit; j += i) is_composite[j] = 1;
    }
  return count;
}

int main(void) {
  unsigned hash = 0;
  shuffle(400), by_insertion(keys, 400), hash += keys[99];
  shuffle(COUNT), by_partition(keys, 0, COUNT - 1), hash += keys[99];
  shuffle(COUNT), by_merging(keys, spare, COUNT), hash += keys[99];
  shuffle(COUNT), by_digits(keys, spare, COUNT);
  for (int i = 0; i < 1500; i++) hash = hash * 3 + find(keys, COUNT, i * 41);
  printf("%x %d %d\n", hash, pack(keys, 40, 599), count_primes(12000));
}
