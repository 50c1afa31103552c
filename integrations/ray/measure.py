"""Measures many repositories on a Ray cluster: one task and one Parquet file for each.

Tasks hand their file to this process, so the nodes need no shared disk. A rerun skips the files that are there.
"""

import argparse
import hashlib
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import ray

SETTINGS_FILE = "settings.txt"


class RepositoryError(Exception):
    """git-rework could not measure a repository."""


@dataclass(frozen=True)
class Job:
    out: Path
    binary: str = "git-rework"
    flags: Sequence[str] = ()
    cpus: int = 2
    retries: int = 3
    minutes: float = 60


@dataclass(frozen=True)
class Outcome:
    repository: str
    seconds: float | None = None
    error: str | None = None


def public(repository: str) -> str:
    """The path or URL without credentials."""
    return re.sub(r"(?<=://)[^/]*@", "", repository)


def file_name(repository: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", public(repository).split("://")[-1]).strip("-")[-80:]
    return f"{readable}-{hashlib.sha256(public(repository).encode()).hexdigest()[:12]}.parquet"


def measure(repository: str, command: list[str], minutes: float) -> tuple[bytes, float]:
    """Runs on a node. The clone is removed afterwards, so a node's disk holds one for each running task."""
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "GIT_REWORK_CACHE_DIR": cache, "GIT_TERMINAL_PROMPT": "0"}
        # On standard input, a password in the URL is in no process list.
        done = subprocess.run(
            command, input=repository.encode(), capture_output=True, env=environment, timeout=minutes * 60, check=False
        )
    if done.returncode != 0:
        raise RepositoryError(" ".join(done.stderr.decode(errors="replace").split()) or f"exit {done.returncode}")
    return done.stdout, time.monotonic() - start


def claim_folder(job: Job) -> None:
    """Keeps a rerun with other flags from taking the old files for finished."""
    job.out.mkdir(parents=True, exist_ok=True)
    record = job.out / SETTINGS_FILE
    flags = shlex.join(job.flags)
    if record.exists() and (earlier := record.read_text("utf-8").strip()) != flags:
        sys.exit(f"error: {job.out} holds rows made with the flags `{earlier}`\nhint: Give those, or another --out.")
    record.write_text(flags + "\n", "utf-8")


def run(job: Job, repositories: Sequence[str]) -> Iterator[Outcome]:
    """Yields each repository that had no file yet, as it finishes or finally fails."""
    claim_folder(job)
    by_file = {job.out / file_name(repository): repository for repository in repositories}
    command = [job.binary, "commits", "--format=parquet", "--repos-from=-", "--no-cache", f"--jobs={job.cpus}"]
    task = ray.remote(num_cpus=job.cpus, max_retries=job.retries, retry_exceptions=True)(measure)
    running = {
        task.remote(repository, [*command, *job.flags], job.minutes): file
        for file, repository in by_file.items()
        if not file.exists()
    }
    while running:
        [finished], _ = ray.wait(list(running))
        file = running.pop(finished)
        try:
            rows, seconds = ray.get(finished)
        except ray.exceptions.RayError as error:
            yield Outcome(public(by_file[file]), error=str(getattr(error, "cause", error)))
            continue
        # A file with the final name is always whole.
        unfinished = file.with_suffix(".part")
        unfinished.write_bytes(rows)
        unfinished.replace(file)
        yield Outcome(public(by_file[file]), seconds)


def read_list(path: Path) -> list[str]:
    lines = (line.strip() for line in path.read_text("utf-8-sig").splitlines())
    listed = (line for line in lines if line and not line.startswith("#"))
    return [str(Path(line).resolve()) if os.path.exists(line) else line for line in listed]


def tell(outcome: Outcome) -> None:
    state = f"failed: {outcome.error}" if outcome.error else f"{outcome.seconds:.1f} s"
    print(f"{outcome.repository}: {state}", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Flags after `--` go to `git rework commits`.")
    parser.add_argument("list", type=Path, help="a file with one URL or path on each line")
    parser.add_argument("flags", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--out", type=Path, required=True, help="the folder for the Parquet files")
    parser.add_argument("--address", default="auto", help="the Ray cluster (default: the one that is running)")
    parser.add_argument("--binary", default=Job.binary, help="git-rework, as the nodes find it")
    parser.add_argument("--cpus", type=int, default=Job.cpus, help="cores for each task")
    parser.add_argument("--retries", type=int, default=Job.retries, help="after a failure or a lost node")
    parser.add_argument("--minutes", type=float, default=Job.minutes, help="the time limit of one try")
    args = parser.parse_intermixed_args()
    try:
        repositories = read_list(args.list)
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"error: cannot read {args.list}: {error}\nhint: Save one URL or path on each line, as UTF-8.")

    ray.init(address=args.address)
    failures = 0
    for outcome in run(Job(args.out, args.binary, args.flags, args.cpus, args.retries, args.minutes), repositories):
        tell(outcome)
        failures += outcome.error is not None
    print(f"{failures} failed. Next: git rework compare --from {shlex.quote(str(args.out))}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
