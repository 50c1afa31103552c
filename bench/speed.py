"""Times the default report, cold and warm, beside `git log -p -U0` over the same days and any peer command.

Runs alternate and the best of each counts, so that ratios hold on a noisy machine. Needs Linux or macOS.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

DAY = 86400


@dataclass
class Contender:
    name: str
    command: list[str]
    seconds: float = float("inf")
    megabytes: float = 0
    has_failed: bool = False

    def run(self) -> None:
        start = time.perf_counter()
        child = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        self.seconds = min(self.seconds, time.perf_counter() - start)
        self.megabytes = max(self.megabytes, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
        self.has_failed |= child.returncode != 0


def race(contenders: list[Contender], runs: int) -> None:
    """Prints each one's time, also as a multiple of the first one's, and its peak memory."""
    for _ in range(runs):
        for contender in contenders:
            contender.run()
    print(f"{'':28}{'seconds':>9}{'ratio':>9}{'peak MB':>9}")
    for entry in contenders:
        ratio = "n/a" if contenders[0].has_failed else f"{entry.seconds / contenders[0].seconds:.2f}"
        figures = f"{'failed':>9}" if entry.has_failed else f"{entry.seconds:9.3f}{ratio:>9}{entry.megabytes:9.0f}"
        print(f"{entry.name[:27]:28}{figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo")
    parser.add_argument("--binary", default="target/release/git-rework")
    parser.add_argument("--lookback", type=int, default=180, help="days, for git-rework and for git log")
    parser.add_argument("--command", default="report --format json", help="what git-rework runs")
    parser.add_argument("--peer", action="append", default=[], help="a command, with {} for the repository")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    git = ["git", "-C", args.repo, "log"]
    since = max(1, int(subprocess.check_output([*git, "-1", "--format=%ct"])) - args.lookback * DAY)
    ours = [args.binary, *shlex.split(args.command), f"--lookback={args.lookback}", args.repo]
    peers = [[word.replace("{}", args.repo) for word in shlex.split(peer)] for peer in args.peer]
    contenders = [
        Contender("git log -p -U0", [*git, "-p", "-U0", "-M", f"--since=@{since} +0000"]),
        Contender("cold", [*ours, "--no-cache"]),
        Contender("cold, one job", [*ours, "--no-cache", "--jobs=1"]),
        Contender("warm", ours),
        *(Contender(" ".join(map(os.path.basename, peer[:2])), peer) for peer in peers),
    ]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GIT_REWORK_CACHE_DIR"] = cache
        subprocess.run(ours, stdout=subprocess.DEVNULL, check=True)
        race(contenders, args.runs)


if __name__ == "__main__":
    main()
