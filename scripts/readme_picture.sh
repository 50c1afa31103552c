#!/usr/bin/env bash
# Makes docs/page.png, the top of the page for a repository. It needs chromium on PATH.
# GIT_REWORK names a binary to use in place of a new build.
set -euo pipefail

repository=${1:?usage: scripts/readme_picture.sh REPO}
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

rework=(cargo run --quiet --release --manifest-path "$project/Cargo.toml" --)
[ -z "${GIT_REWORK:-}" ] || rework=("$GIT_REWORK")
"${rework[@]}" "$repository" -o "$scratch/page.html"
flags=(--headless --disable-gpu --disable-quic --no-first-run --hide-scrollbars --user-data-dir="$scratch/profile")
flags+=(--disable-background-networking --disable-component-update --disable-sync)
[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
chromium "${flags[@]}" --window-size=1180,990 --screenshot="$project/docs/page.png" "file://$scratch/page.html"
