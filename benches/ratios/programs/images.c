// stb's image codecs: a picture is written as PNG and as JPEG, and read back.

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 160, HEIGHT = 120, CHANNELS = 3, BYTES = WIDTH * HEIGHT * CHANNELS };

static unsigned char picture[BYTES], file[2 * BYTES];
static int length;

static void append(void *nothing, void *bytes, int count) {
  memcpy(file + length, bytes, count);
  length += count;
}

static void read_back(const char *format) {
  int width, height, channels;
  unsigned char *copy = stbi_load_from_memory(file, length, &width, &height, &channels, CHANNELS);
  long error = 0;
  for (int at = 0; at < BYTES; at++) error += abs(copy[at] - picture[at]);
  printf("%s: %d bytes, error %ld\n", format, length, error);
  stbi_image_free(copy);
  length = 0;
}

int main(void) {
  for (int at = 0; at < BYTES; at++) {
    int x = at / CHANNELS % WIDTH - 70, y = at / CHANNELS / WIDTH - 50;
    picture[at] = (x * x + y * y) / (9 + at % CHANNELS * 11);
  }
  stbi_write_png_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, 0);
  read_back("PNG");
  stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, 85);
  read_back("JPEG");
}
