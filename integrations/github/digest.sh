#!/usr/bin/env bash
# The Action's main step: completes the checkout, then writes the page and the job summary.
set -euo pipefail

out="$RUNNER_TEMP/git-rework"
export GIT_REWORK_CACHE_DIR="$out/cache"
mkdir -p "$out"
cd -- "$REWORK_PATH"

# If this fails, the report names what is missing.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" ||
    echo "::warning::Could not fetch the history. Check out with fetch-depth: 0."
fi
# With a pattern, a repository without git-ai notes is no error.
git fetch --quiet --no-tags origin '+refs/notes/ai*:refs/notes/ai*' ||
  echo "::warning::Could not look for git-ai notes."

read -r -d '' -a flags <<<"--digest=$REWORK_DAYS $REWORK_ARGS" || true
"$REWORK_PROGRAM" report "${flags[@]}" -o "$out/rework.html"
printf 'page=%s\nmarkdown=%s\n' "$out/rework.html" "$out/rework.md" >>"$GITHUB_OUTPUT"

# A doubt fails the job only after the summary has said what it is.
if [ "$REWORK_STRICT" != false ]; then flags+=(--strict); fi
status=0
"$REWORK_PROGRAM" report "${flags[@]}" -o "$out/rework.md" || status=$?
cat "$out/rework.md" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
