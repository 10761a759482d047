// Linked lists, a tree, a hash table and arrays of structures.

#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
typedef struct Node { struct Node *next, *other; short key, rank; } Node;
typedef struct { double place[3], speed[3], mass; } Body;
typedef struct { int left, top, right, bottom; } Box;
typedef struct { char name[24]; long uses; Box box; } Entry;

static Node nodes[500];
static Body bodies[24];
static Box boxes[120];
static Entry entries[256];
static unsigned seed = 3, probes, misses;

static unsigned roll(void) { return (seed = seed * 22695477 + 1) >> 17; }

KERNEL Node *reverse(Node *list) {
  Node *done = 0;
  for (Node *rest; list; list = rest) rest = list->next, list->next = done, done = list;
  return done;
}

KERNEL Node *search(Node *list, short key) {
  while (list && (list->key & 0x3ff) != key) list = list->next;
  return list;
}

KERNEL void plant(Node **root, Node *new) {
  while (*root) (*root)->rank++, root = new->key < (*root)->key ? &(*root)->next : &(*root)->other;
  new->next = new->other = 0, *root = new;
}

KERNEL int height(const Node *tree) {
  if (!tree) return 0;
  int left = height(tree->next), right = height(tree->other);
  return 1 + (left > right ? left : right);
}

KERNEL void attract(Body *all, int n) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double apart[3], squared = 1;
      for (int k = 0; k < 3; k++) apart[k] = all[i].place[k] - all[j].place[k], squared += apart[k] * apart[k];
      for (int k = 0; k < 3; k++)
        all[i].speed[k] -= apart[k] * all[j].mass / squared, all[j].speed[k] += apart[k] * all[i].mass / squared;
    }
}

KERNEL int count_overlaps(const Box *all, int n) {
  int count = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      count += all[i].left < all[j].right && all[j].left < all[i].right && all[i].top < all[j].bottom;
  return count;
}

KERNEL void enter(unsigned key, const Box *box) {
  Entry fresh;
  memset(&fresh, 0, sizeof fresh);
  fresh.name[0] = 1, fresh.name[1] = key, fresh.box = *box;
  for (unsigned at = key * 7;; at++, misses++) {
    Entry *entry = &entries[at & 255];
    probes++;
    if (!entry->name[0]) *entry = fresh;
    if (entry->name[1] == (char)key) return (void)entry->uses++;
  }
}

int main(void) {
  Node *list = 0, *tree = 0;
  unsigned hash = 0;
  for (int i = 0; i < 500; i++) nodes[i] = (Node){list, 0, roll(), i}, list = &nodes[i];
  for (int i = 0; i < 60; i++) list = reverse(list), hash += search(list, i * 17) != 0;
  for (int i = 0; i < 500; i++) plant(&tree, &nodes[i]);
  for (int i = 0; i < 24; i++) bodies[i] = (Body){{roll() % 9, roll() % 9, i}, {0}, 1 + i % 3};
  for (int i = 0; i < 120; i++) boxes[i] = (Box){roll() % 99, roll() % 99, 50 + roll() % 99, 50 + roll() % 99};
  for (int i = 0; i < 10; i++) attract(bodies, 24), hash = hash * 7 + height(tree) + count_overlaps(boxes, 30 + 10 * i);
  for (int i = 0; i < 4000; i++) enter(roll() % 200, &boxes[i % 120]);
  printf("%x %a %u %u\n", hash, bodies[5].speed[1], probes, misses);
}
