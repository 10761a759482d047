#!/usr/bin/env bash
# Runs every test, after installing from Debian's packages whatever outside tool is missing.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
  llvm-22 llvm-22-dev clang-22 lld-22 qemu-user z3 cvc5
  libc6-dev-riscv64-cross libgcc-12-dev-riscv64-cross libc6-dev-armhf-cross libgcc-12-dev-armhf-cross
)
missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
if ((${#missing[@]})); then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}"
fi

PATSEL_SEEDS=${PATSEL_SEEDS:-0..1} cargo test --locked --workspace -- --include-ignored "$@"
