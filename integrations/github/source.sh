#!/usr/bin/env bash
# Hashes the program's source, to name its place in the Actions cache.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

# Each folder with a manifest is a crate.
sources=(Cargo.toml Cargo.lock)
for manifest in */Cargo.toml; do
  sources+=("${manifest%/*}")
done
hash=$(find "${sources[@]}" -name target -prune -o -type f -print0 |
  LC_ALL=C sort -z | xargs -0 cat | git hash-object --stdin)
echo "hash=$hash" >>"$GITHUB_OUTPUT"
