"""Scores the origins that `fixes` infers against those that developers name in `Fixes: ID` trailers.

It works in a copy of the history in which each such message only says that it is a fix.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

TRAILER = re.compile(rb"^Fixes: ([0-9a-f]{8,40})\b", re.MULTILINE)
COMMIT_ID = re.compile(rb"\b[0-9a-f]{7,40}\b")
QUOTED_TITLE = re.compile(rb'\(\s*"[^"]*"\s*\)')
FIELDS = ("%H", "%T", "%P", "%an <%ae> %at +0000", "%cn <%ce> %ct +0000", "%B")

Link = tuple[str, str]


class Commit(NamedTuple):
    id: bytes
    tree: bytes
    parents: bytes
    author: bytes
    committer: bytes
    message: bytes


def git(repo: Path, *arguments: str, given: bytes | None = None) -> bytes:
    return subprocess.check_output(["git", "-C", str(repo), *arguments], input=given)


def history(repo: Path) -> list[Commit]:
    """Parents come first."""
    log = git(repo, "log", "-z", "--topo-order", "--reverse", "--format=" + "%x00".join(FIELDS)).split(b"\0")
    return [Commit(*log[start : start + len(FIELDS)]) for start in range(0, len(log) - 1, len(FIELDS))]


def without_origins(message: bytes) -> bytes:
    if not TRAILER.search(message):
        return message
    lines = QUOTED_TITLE.sub(b"", message).splitlines(keepends=True)
    return b"fix: " + b"".join(line for line in lines if not COMMIT_ID.search(line))


def retell(clone: Path, commits: list[Commit]) -> dict[bytes, str]:
    """Makes the branch `retold`, and returns each commit's id there."""
    marks = {commit.id: b":%d" % number for number, commit in enumerate(commits, 1)}
    stream = []
    for commit in commits:
        message = without_origins(commit.message)
        stream += [b"reset refs/heads/retold", b"commit refs/heads/retold", b"mark " + marks[commit.id]]
        stream += [b"author " + commit.author, b"committer " + commit.committer, b"data %d" % len(message), message]
        for position, parent in enumerate(commit.parents.split()):
            stream.append((b"merge " if position else b"from ") + marks[parent])
        stream += [b'M 040000 %s ""' % commit.tree, b""]
    stream += [b"get-mark " + mark for mark in marks.values()]
    new_ids = git(clone, "fast-import", "--quiet", given=b"\n".join(stream) + b"\n").decode().split()
    return dict(zip(marks, new_ids, strict=True))


def declared(commits: list[Commit], new_ids: dict[bytes, str]) -> set[Link]:
    by_start = {commit.id[:8]: commit.id for commit in commits}
    links = set()
    for commit in commits:
        for named in TRAILER.findall(commit.message):
            origin = by_start.get(named[:8], b"")
            if origin.startswith(named) and b" " not in commit.parents:
                links.add((new_ids[commit.id], new_ids[origin]))
    return links


def inferred(binary: str, clone: Path) -> dict[Link, float]:
    """Each link with its share of the evidence."""
    options = ["--rev", "retold", "--lookback", "36500", "--no-cache", "--format", "jsonl"]
    records = map(json.loads, subprocess.check_output([binary, "fixes", *options, str(clone)]).splitlines())
    return {(record["commit"], record["fixes"]): record["share"] for record in records}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("repo", type=Path)
    arguments = parser.parse_args()
    commits = history(arguments.repo)
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder)
        git(clone, "clone", "--quiet", "--bare", "--shared", str(arguments.repo.resolve()), ".")
        truth = declared(commits, retell(clone, commits))
        if not truth:
            raise SystemExit(f"{arguments.repo} has no `Fixes: ID` trailer that names one of its commits")
        shares = inferred(arguments.binary, clone)
    fixes = {fix for fix, _ in truth}
    for least in (0.0, 0.8):
        found = {link for link, share in shares.items() if link[0] in fixes and share >= least}
        right = len(found & truth)
        f1 = 2 * right / (len(found) + len(truth))
        print(f"share from {least}: {right} of {len(found)} right, of {len(truth)} declared; F1 {f1:.3f}")


if __name__ == "__main__":
    main()
