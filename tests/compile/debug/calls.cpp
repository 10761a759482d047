// The tests name lines of this file by the comments at their ends.

extern "C" int putchar(int);

namespace outer {
template <class T> __attribute__((noinline)) T leaf(T letter) {
  putchar(letter); // leaf
  return letter + 1;
}

__attribute__((always_inline)) inline int inlined(int letter) {
  return leaf(letter) * 3; // inlined
}
} // namespace outer

__attribute__((noinline)) static int middle(int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += outer::inlined('a' + i); // middle
  return total;
}

int main(int count, char **) {
  int total = middle(count + 2); // main
  putchar('\n');
  return total == 0;
}
