"""Runs the job on a local Ray cluster of two nodes, kills one midway, and checks the pooled result.

It passes if `compare --from` on the job's files equals `compare` on the repositories, and a rerun does nothing.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# Ray reads these when it is imported. With statistics off it still reports that they are, unless it has no URL.
# The last keeps the cluster on the loopback address.
os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_USAGE_STATS_REPORT_URL="", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")

import measure
import ray
from ray.cluster_utils import Cluster


def compare(binary: str, *arguments: str) -> bytes:
    return subprocess.run([binary, "compare", "--format=json", *arguments], stdout=subprocess.PIPE, check=True).stdout


def run_and_kill(job: measure.Job, repositories: list[str]) -> bool:
    """Whether every repository was measured, and a rerun then had nothing to do."""
    node: dict[str, Any] = {"num_cpus": 1, "object_store_memory": 200 << 20, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        worker = cluster.add_node(**node)
        ray.init(address=cluster.address)
        failures = 0
        for finished, outcome in enumerate(measure.run(job, repositories), start=1):
            measure.tell(outcome)
            failures += outcome.error is not None
            if finished == len(repositories) // 3:
                cluster.remove_node(worker, allow_graceful=False)
                print("killed the second node", file=sys.stderr)
        return failures == 0 and not list(measure.run(job, repositories))
    finally:
        ray.shutdown()
        cluster.shutdown()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=os.path.abspath, help="four or more paths")
    parser.add_argument("--binary", default=measure.Job.binary)
    args = parser.parse_args()
    binary = shutil.which(args.binary)
    if binary is None or len(args.repositories) < 4:
        parser.error("give --binary a program that exists, and four or more repositories")
    binary = os.path.abspath(binary)

    with tempfile.TemporaryDirectory() as scratch:
        # Without this file Ray asks cloud metadata services where it runs, even with usage statistics off.
        Path(scratch, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n", "utf-8")
        os.environ["HOME"] = scratch
        job = measure.Job(Path(scratch, "rows"), binary, cpus=1)
        if not run_and_kill(job, args.repositories):
            print("the job left repositories unfinished")
            return 1
        is_equal = compare(binary, "--from", str(job.out)) == compare(binary, "--no-cache", *args.repositories)
    print(f"the pooled result {'equals' if is_equal else 'differs from'} the one-machine run")
    return 0 if is_equal else 1


if __name__ == "__main__":
    sys.exit(main())
