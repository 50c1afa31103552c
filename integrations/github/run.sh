#!/usr/bin/env bash
# The Action's main step: completes the checkout, runs git-rework, and writes the job summary.
set -euo pipefail

out="$RUNNER_TEMP/git-rework"
export GIT_REWORK_CACHE_DIR="$out/cache"

stop() {
  echo "::error::$1"
  exit 2
}

# Fetches these commits or refs with all their history.
fetch_history() {
  local flags=(--quiet --no-tags)
  if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    flags+=(--unshallow)
  fi
  git fetch "${flags[@]}" origin "$@"
}

fetch_notes() {
  # With a pattern, a repository without git-ai notes is no error.
  git fetch --quiet --no-tags origin '+refs/notes/ai*:refs/notes/ai*' ||
    echo "::warning::Could not look for git-ai notes."
}

# Runs git-rework for the job summary. If it fails, the summary still says what it found.
summarise() {
  local status=0
  "$REWORK_PROGRAM" "$@" --format markdown >"$out/rework.md" || status=$?
  cat "$out/rework.md" >>"$GITHUB_STEP_SUMMARY"
  echo "markdown=$out/rework.md" >>"$GITHUB_OUTPUT"
  return "$status"
}

digest() {
  if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    # If this fails, the report names what is missing.
    fetch_history "$(git rev-parse HEAD)" ||
      echo "::warning::Could not fetch the history. Check out with fetch-depth: 0."
  fi
  fetch_notes

  local command=(report "--digest=$REWORK_DAYS" "$@")
  "$REWORK_PROGRAM" "${command[@]}" -o "$out/rework.html"
  echo "page=$out/rework.html" >>"$GITHUB_OUTPUT"
  if [ "$REWORK_STRICT" != false ]; then
    command+=(--strict)
  fi
  summarise "${command[@]}"
}

check() {
  if [ -z "$REWORK_BASE" ] || [ -z "$REWORK_HEAD" ]; then
    stop "The mode 'check' needs a pull request. Run it on the pull_request event."
  fi
  local base="refs/remotes/origin/$REWORK_BASE"
  fetch_history "+refs/heads/$REWORK_BASE:$base" "$REWORK_HEAD" ||
    echo "::warning::Could not fetch the two branches. Check out with fetch-depth: 0."
  fetch_notes

  # The branch's own tip, not GitHub's trial merge: annotations belong on the branch's lines.
  local command=(check "$REWORK_HEAD" --rev "$base" "$@")
  # A failure repeats itself below, where the summary is still written.
  "$REWORK_PROGRAM" "${command[@]}" --format github 2>/dev/null || true
  if [ "$REWORK_FAIL_ON_UNDO" = true ]; then
    command+=(--fail-on-undo)
  fi
  summarise "${command[@]}"
}

mkdir -p "$GIT_REWORK_CACHE_DIR"
case "$REWORK_PROGRAM" in
  ./* | ../*) REWORK_PROGRAM="$PWD/$REWORK_PROGRAM" ;;
esac
cd -- "$REWORK_PATH"

# Parted at white space, with no pattern expanded. The odd spelling below suits macOS's bash 3.
read -r -d '' -a args <<<"$REWORK_ARGS" || true
case "$REWORK_MODE" in
  digest) digest ${args[@]+"${args[@]}"} ;;
  check) check ${args[@]+"${args[@]}"} ;;
  *) stop "The mode must be 'digest' or 'check'." ;;
esac
