// A QEMU plugin that prints how many instructions a single-threaded program executed.
// Debian ships no header for plugins, so the little that is used is declared here.

#include <stdint.h>
#include <stdio.h>

typedef uint64_t Plugin;
typedef struct Block Block;

extern size_t qemu_plugin_tb_n_insns(const Block *);
extern void qemu_plugin_register_vcpu_tb_trans_cb(Plugin, void callback(Plugin, Block *));
extern void qemu_plugin_register_vcpu_tb_exec_cb(Block *, void callback(unsigned, void *), int flags, void *data);
extern void qemu_plugin_register_atexit_cb(Plugin, void callback(Plugin, void *), void *data);

const int qemu_plugin_version = 1;

static unsigned long long executed;

static void add(unsigned core, void *length) { executed += (uintptr_t)length; }

static void watch(Plugin plugin, Block *block) {
  uintptr_t length = qemu_plugin_tb_n_insns(block);
  qemu_plugin_register_vcpu_tb_exec_cb(block, add, 0, (void *)length);
}

static void report(Plugin plugin, void *nothing) { fprintf(stderr, "%llu\n", executed); }

int qemu_plugin_install(Plugin plugin, const void *about, int count, char **arguments) {
  qemu_plugin_register_atexit_cb(plugin, report, NULL);
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, watch);
  return 0;
}
