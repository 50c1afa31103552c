"""Times `check` with a warm cache, on a branch and on a work tree, and fails above a limit.

It works in a clone of its own, where it writes a file back as it was some commits ago. Needs Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import Contender, race

BEHIND = 20


def git(repo: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    return subprocess.check_output(["git", "-C", str(repo), *identity, *arguments], text=True).strip()


def write_back(repo: Path, tip: str) -> None:
    """Puts the files that a commit modified back as they were before it, in the work tree alone."""
    modified = git(repo, "diff", "--name-only", "--no-renames", "--diff-filter=M", "-z", f"{tip}~", tip)
    git(repo, "restore", f"--source={tip}~", "--", *filter(None, modified.split("\0")))


def prepare(source: str, clone: Path) -> None:
    """Leaves a branch `topic` that is behind, and stale files in the default branch's work tree."""
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", source, clone], check=True)
    default = git(clone, "branch", "--show-current")
    # A clone that lacks some large blobs complains, and checks out the rest.
    subprocess.run(["git", "-C", clone, "checkout", "--quiet", "-b", "topic", f"HEAD~{BEHIND}"], check=False)
    write_back(clone, "HEAD")
    git(clone, "commit", "--quiet", "--all", "--message=Tidy up")
    subprocess.run(["git", "-C", clone, "checkout", "--quiet", default], check=False)
    write_back(clone, "HEAD")
    git(clone, "status", "--short")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo")
    parser.add_argument("--binary", default="target/release/git-rework")
    parser.add_argument("--limit", type=float, default=0.3, help="seconds")
    parser.add_argument("--runs", type=int, default=10)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "clone")
        prepare(args.repo, clone)
        os.environ["GIT_REWORK_CACHE_DIR"] = str(Path(folder, "cache"))
        check = [args.binary, "check", "-C", str(clone)]
        subprocess.run(check, stdout=subprocess.DEVNULL, check=True)
        contenders = [
            Contender("a branch", [*check, "topic"]),
            Contender("the work tree", check),
        ]
        race(contenders, args.runs)
    return int(any(entry.has_failed or entry.seconds > args.limit for entry in contenders))


if __name__ == "__main__":
    sys.exit(main())
