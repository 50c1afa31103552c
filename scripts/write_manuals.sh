#!/usr/bin/env bash
# Writes the man pages and completions to the folder that maturin packs into the wheel.
set -euo pipefail

program=${1:?usage: scripts/write_manuals.sh PROGRAM}
share="$(dirname "$0")/../git-rework.data/data/share"
mkdir -p "$share"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
"$program" man --install "$share/man/man1"
"$program" completions bash >"$share/bash-completion/completions/git-rework"
"$program" completions zsh >"$share/zsh/site-functions/_git-rework"
"$program" completions fish >"$share/fish/vendor_completions.d/git-rework.fish"
