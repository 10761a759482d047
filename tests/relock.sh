#!/usr/bin/env bash
# Brings the lock files of the library and the bundled targets up to date. It needs z3, and compiles only patterns/.
# Its one optional argument is the folder of the solver's cache.
set -euo pipefail
cd "$(dirname "$0")/.."

files=(bundled.pat isel/library/library.lock)
for target in targets/*; do
  [[ -d $target/rules ]] || continue
  root=$target/rules/${target#targets/}
  files+=("$root.pat" "$root.lock")
done
for rules in isel/library/rules/*.pat; do
  files+=("$rules" "${rules%.pat}.lock")
done
cargo run --profile test -p patsel-prover --example relock -- "${1:-target/tmp/proofs}" "${files[@]}"
