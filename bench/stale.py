"""Plants stale files in a real history, and counts how often `check` names the commit that each goes back past.

For each sampled recent commit, a branch puts one of its source files back as it was before, and adds lines of its own.
It works in a clone of its own.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

RECENT = 150
SOURCE = re.compile(r"\.(py|rs|go|ts|js|cs|c|java)$")
FIX = re.compile(r"fix", re.IGNORECASE)
FEATURE = "".join(f"paging_step_{step} = fetch_page({step})\n" for step in range(40)).encode()


def git(repo: Path, *arguments: str, given: bytes | None = None) -> bytes:
    return subprocess.check_output(["git", "-C", str(repo), *arguments], input=given)


def plant(clone: Path, commit: str, path: str) -> None:
    """Points the branch `stale` at a new commit on top of HEAD."""
    content = git(clone, "show", f"{commit}~:{path}") + FEATURE
    tip, date = git(clone, "log", "-1", "--format=%H %ct").decode().split()
    message = "Add paging"
    header = (
        f"commit refs/heads/stale\ncommitter Bench <bench@example.com> {date} +0000\n"
        f"data {len(message)}\n{message}\nfrom {tip}\nM 100644 inline {path}\ndata {len(content)}\n"
    )
    git(clone, "fast-import", "--quiet", "--force", given=header.encode() + content)


def trial(binary: str, clone: Path, commit: str, path: str) -> list[str]:
    """The commits that are undone unsaid."""
    plant(clone, commit, path)
    answer = json.loads(subprocess.check_output([binary, "check", "stale", "-C", clone, "--format", "json"]))
    return [undo["commit"] for undo in answer["undoes"] if not undo["said"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+")
    parser.add_argument("--binary", default="target/release/git-rework")
    parser.add_argument("--trials", type=int, default=25, help="for each repository")
    args = parser.parse_args()

    tried: Counter[str] = Counter()
    named: Counter[str] = Counter()
    for repo in args.repos:
        with tempfile.TemporaryDirectory() as folder:
            clone = Path(folder)
            git(clone, "clone", "--quiet", "--bare", "--shared", str(Path(repo).resolve()), ".")
            chance = random.Random(0)
            commits = git(clone, "log", "--first-parent", "--no-merges", f"-{RECENT}", "--format=%H %s").decode()
            present = set(git(clone, "ls-tree", "-r", "--name-only", "HEAD").decode().splitlines())
            cases = []
            for line in commits.splitlines():
                commit, _, subject = line.partition(" ")
                listing = git(clone, "diff-tree", "-r", "--name-only", "--diff-filter=M", f"{commit}~", commit)
                paths = [path for path in listing.decode().splitlines() if SOURCE.search(path) and path in present]
                if paths:
                    cases.append((commit, chance.choice(paths), "fixes" if FIX.match(subject) else "other commits"))
            for commit, path, kind in chance.sample(cases, min(args.trials, len(cases))):
                undone = trial(args.binary, clone, commit, path)
                tried[kind] += 1
                named[kind] += commit in undone
                if commit not in undone:
                    print(f"missed {commit[:8]} ({kind}) in {path}; named {len(undone)} others")
    for kind, count in tried.items():
        print(f"{kind}: {named[kind]} of {count} named")


if __name__ == "__main__":
    main()
