"""Measures how time and memory grow: each case at a usual size, and at ten times that.

A case writes its input into an empty folder and returns git-rework's arguments. Needs Linux or macOS.
"""

import argparse
import hashlib
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from speed import DAY, Contender

START = 1_735_732_800


def commit(
    mark: int,
    seconds: int,
    files: Mapping[str, str],
    branch: str = "main",
    parents: Sequence[int] = (),
) -> bytes:
    """A commit for `git fast-import`. Parents are marks; with none, it follows the branch's tip."""
    message = f"Change {mark}"
    lines = [
        f"commit refs/heads/{branch}",
        f"mark :{mark}",
        f"committer Ann <ann@example.com> {START + seconds} +0000",
        f"data {len(message)}\n{message}",
        *(f"{'merge' if position else 'from'} :{parent}" for position, parent in enumerate(parents)),
        *(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}" for path, text in files.items()),
    ]
    return "\n".join([*lines, ""]).encode()


def repository(folder: Path, commits: Iterable[bytes]) -> str:
    """Makes a bare repository of these commits, and returns its path."""
    path = str(folder / "history.git")
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", path], check=True)
    importing = ["git", "-C", path, "-c", "pack.compression=1", "fast-import", "--quiet"]
    with subprocess.Popen(importing, stdin=subprocess.PIPE) as importer:
        assert importer.stdin is not None
        importer.stdin.writelines(commits)
    if importer.returncode != 0:
        raise subprocess.CalledProcessError(importer.returncode, importing)
    return path


def regenerated_csv(folder: Path, lines: int) -> list[str]:
    """Every line of a table changes every day, for 180 days."""
    numbers = random.Random(1)

    def days() -> Iterator[bytes]:
        for day in range(180):
            table = "".join(f"item-{row},{day},{numbers.getrandbits(20)}\n" for row in range(lines))
            yield commit(day + 1, day * DAY, {"data/prices.csv": table})

    return ["report", repository(folder, days())]


def labels_file(folder: Path, rows: int) -> list[str]:
    """A labels file that names each of 100 commits many times."""
    path = repository(folder, (commit(day + 1, day * DAY, {"a.py": f"a = {day}\n"}) for day in range(100)))
    ids = subprocess.check_output(["git", "-C", path, "rev-list", "main"], text=True).split()
    labels = folder / "labels.csv"
    labels.write_text("commit,role\n" + "".join(f"{ids[row % len(ids)]},human\n" for row in range(rows)))
    return ["compare", "--labels", str(labels), path]


def open_branches(folder: Path, branches: int) -> list[str]:
    """All branches fork on the first day. Each merges the mainline in, and then lands."""

    def path(branch: int) -> str:
        return f"src/{branch % 50}/part{branch}.py"

    def text(branch: int) -> str:
        return "".join(f"part_{branch}_{line} = {branch * line}\n" for line in range(5))

    def history() -> Iterator[bytes]:
        landed_files: dict[str, str] = {}
        yield commit(1, 0, {"README.md": "Start\n"})
        for branch in range(branches):
            own, caught_up, landed = (3 * branch + step for step in (2, 3, 4))
            mainline = own - 1
            files = {path(branch): text(branch)}
            seconds = DAY + 100 * DAY * branch // branches
            yield commit(own, 60, files, "topic", [1])
            # The branch is the first parent, and `fast-import` starts from that one's files.
            yield commit(caught_up, seconds, {}, "topic", [own, mainline])
            yield "".join(f"M 100644 {blob} {name}\n" for name, blob in landed_files.items()).encode()
            yield commit(landed, seconds, files, "main", [mainline, caught_up])
            blob = f"blob {len(text(branch))}\0{text(branch)}".encode()
            landed_files[path(branch)] = hashlib.sha1(blob, usedforsecurity=False).hexdigest()
        yield commit(3 * branches + 2, 150 * DAY, {"README.md": "End\n"})

    return ["report", repository(folder, history())]


def published_preset(folder: Path, commits: int) -> list[str]:
    """Commits come evenly over 180 days, and each replaces 3 lines in one of 200 files."""
    numbers = random.Random(1)
    files = [[f"start_{file}_{line} = {line}\n" for line in range(100)] for file in range(200)]

    def history() -> Iterator[bytes]:
        for mark in range(1, commits + 1):
            file, first = numbers.randrange(200), numbers.randrange(97)
            files[file][first : first + 3] = [f"value_{mark}_{line} = compute({mark})\n" for line in range(3)]
            yield commit(mark, 180 * DAY * mark // commits, {f"src/{file % 20}/part{file}.py": "".join(files[file])})

    return ["report", "--preset", "published", repository(folder, history())]


@dataclass(frozen=True)
class Case:
    name: str
    write: Callable[[Path, int], list[str]]
    usual_size: int


CASES = [
    Case("regenerated-csv", regenerated_csv, 10_000),
    Case("labels-file", labels_file, 70_000),
    Case("open-branches", open_branches, 300),
    Case("published-preset", published_preset, 4_000),
]


def measure(binary: str, case: Case, size: int) -> Contender:
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so the input is written in another process.
        with ProcessPoolExecutor(1) as writer:
            arguments = writer.submit(case.write, Path(folder), size).result()
        os.environ["GIT_REWORK_CACHE_DIR"] = str(Path(folder) / "cache")
        contender = Contender(case.name, [binary, *arguments])
        contender.run()
    return contender


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/git-rework")
    parser.add_argument("--only", action="append", choices=[case.name for case in CASES])
    args = parser.parse_args()

    print(f"{'':24}{'size':>12}{'seconds':>9}{'peak MB':>9}")
    for case in CASES:
        if args.only and case.name not in args.only:
            continue
        for size in (case.usual_size, 10 * case.usual_size):
            run = measure(args.binary, case, size)
            figures = f"{'failed':>9}" if run.has_failed else f"{run.seconds:9.2f}{run.megabytes:9.0f}"
            print(f"{case.name:24}{size:12,}{figures}", flush=True)


if __name__ == "__main__":
    main()
