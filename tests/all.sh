#!/usr/bin/env bash
# Runs every test, after installing whatever outside tool is missing: from Debian's packages, or from PyPI into target/.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
  llvm-22 llvm-22-dev clang-22 lld-22 qemu-user qemu-system-arm gdb cvc5 python3-venv
  binutils-riscv64-linux-gnu binutils-arm-linux-gnueabihf
  binutils-aarch64-linux-gnu libc6-dev-arm64-cross libgcc-12-dev-arm64-cross
  libc6-dev-riscv64-cross libgcc-12-dev-riscv64-cross libc6-dev-armhf-cross libgcc-12-dev-armhf-cross
  libstdc++-12-dev libstdc++-12-dev-arm64-cross libstdc++-12-dev-riscv64-cross libstdc++-12-dev-armhf-cross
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

# Debian's z3 is too old to prove products, and Debian has no Bitwuzla.
solvers=$PWD/target/solvers
versions=(z3-solver==5.5.0.0 bitwuzla==0.10.0)
if [[ $(cat "$solvers/versions" 2>/dev/null) != "${versions[*]}" ]]; then
  python3 -m venv --clear "$solvers"
  "$solvers/bin/pip" install --quiet --only-binary :all: "${versions[@]}"
  echo "${versions[*]}" >"$solvers/versions"
fi
install -m 755 tests/bitwuzla_command.py "$solvers/bin/bitwuzla"
PATH=$solvers/bin:$PATH

PATSEL_SEEDS=${PATSEL_SEEDS:-0..1} cargo test --locked --workspace -- --include-ignored "$@"

# This example is a workspace of its own.
cargo test --locked --manifest-path examples/cranelift/Cargo.toml --target-dir target/cranelift -- "$@"
target/debug/patsel prove examples/cranelift/rules/x64.pat --strict --timeout 120
