// Stencils and dense linear algebra on doubles, in arrays of fixed and of variable shape.

#include <stdio.h>

#define KERNEL __attribute__((noinline)) void
enum { SIDE = 40, EDGE = 14 };
double grid[SIDE][SIDE], spare[SIDE][SIDE], product[SIDE][SIDE], cube[2][EDGE][EDGE][EDGE], line[SIDE], image[SIDE];

KERNEL relax(int n, double from[][SIDE], double to[][SIDE]) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++)
      to[y][x] = (from[y][x] + from[y][x - 1] + from[y][x + 1] + from[y - 1][x] + from[y + 1][x]) * 0.2;
}

KERNEL diffuse(int n, double from[][EDGE][EDGE], double to[][EDGE][EDGE]) {
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        to[z][y][x] = 0.25 * from[z][y][x] + 0.125 * (from[z - 1][y][x] + from[z + 1][y][x] + from[z][y - 1][x] +
                                                      from[z][y + 1][x] + from[z][y][x - 1] + from[z][y][x + 1]);
}

KERNEL accumulate(int n, double scale, double sum[n][n], double left[n][n], double right[n][n]) {
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++)
      for (int k = 0; k < n; k++) sum[row][column] += scale * left[row][k] * right[k][column];
}

KERNEL eliminate(int n, double m[][SIDE]) {
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < row; column++) {
      for (int k = 0; k < column; k++) m[row][column] -= m[row][k] * m[k][column];
      m[row][column] /= m[column][column];
    }
    for (int column = row; column < n; column++)
      for (int k = 0; k < row; k++) m[row][column] -= m[row][k] * m[k][column];
  }
}

KERNEL substitute(int n, double m[][SIDE], const double *known, double *unknown) {
  for (int row = n - 1; row >= 0; row--) {
    double rest = known[row];
    for (int k = row + 1; k < n; k++) rest -= m[row][k] * unknown[k];
    unknown[row] = rest / m[row][row];
  }
}

KERNEL sweep(int n) {
  for (int x = 1; x < n - 1; x++) {
    for (int y = 1; y < n - 1; y++) spare[x][y] = grid[y][x - 1] - 0.5 * grid[y][x + 1] + 0.25 * spare[x][y - 1];
    for (int y = n - 2; y >= 1; y--) grid[y][x] = 0.125 * spare[x][y] + 0.5 * grid[y + 1][x];
  }
}

int main(int argc, char **argv) {
  int n = SIDE + 1 - argc;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) grid[y][x] = (y * (x + 3) % 17) / 16.0, line[x] = x;
  for (int i = 0; i < EDGE * EDGE; i++) cube[0][i % EDGE][i / EDGE][i % 5] = i;
  for (int round = 0; round < 8; round++) {
    relax(n, grid, spare), relax(n, spare, grid), sweep(n);
    diffuse(EDGE + 1 - argc, cube[round & 1], cube[~round & 1]);
  }
  accumulate(n, 0.5, product, grid, spare);
  for (int i = 0; i < n; i++) product[i][i] += 100;
  eliminate(n, product);
  for (int round = 0; round < 20; round++) substitute(n, product, line, image);
  printf("%a %a %a\n", image[7], grid[9][11], cube[0][5][6][7]);
}
