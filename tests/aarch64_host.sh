#!/usr/bin/env bash
# Runs the tests of the JIT and its loader as AArch64 programs, under QEMU. all.sh installs the Debian packages for it.
set -euo pipefail
cd "$(dirname "$0")/.."

target=aarch64-unknown-linux-gnu
libraries=$(rustc --print target-libdir --target $target)
if ! compgen -G "$libraries/libstd-*.rlib" >/dev/null && ! rustup target add $target; then
  echo "error: these tests need the standard library of $(rustc --version) for $target" >&2
  exit 1
fi

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=clang-22
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu"
# Any flags that are set already are for another processor.
export RUSTFLAGS="-C link-arg=--target=aarch64-linux-gnu -C link-arg=-fuse-ld=lld"
# Tests read /proc/self/maps, which QEMU does not make up atomically.
export RUST_TEST_THREADS=1

# patsel-command is not built. Naming it gives `syn` the features that it has in the whole workspace, so that the
# `rules!` macro is not built again.
cargo test --locked --target $target -p patsel-jit -p patsel-command --test '*' -- --include-ignored "$@"
