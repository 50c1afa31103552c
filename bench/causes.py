"""Scores the causes `fix` and `revert` against the model-labelled pairs in corrected.csv.

A pair is a commit and a later one that removed some of its lines. Its cause is the one that most of those lines have.
"""

import argparse
import csv
import json
import subprocess
from collections import Counter
from pathlib import Path

LABELS = Path(__file__).with_name("corrected.csv")


def causes(binary: str, repo: Path, tip: str) -> dict[tuple[str, str], Counter[str]]:
    """By the first digits of a commit and of its remover."""
    rows = subprocess.check_output([binary, "commits", "--rev", tip, "--format", "jsonl", str(repo)])
    found: dict[tuple[str, str], Counter[str]] = {}
    for row in map(json.loads, rows.splitlines()):
        for loss in row["losses"]:
            found.setdefault((row["commit"][:12], loss["by"][:12]), Counter())[loss["cause"]] += loss["lines"]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository, under its name")
    arguments = parser.parse_args()
    pairs = list(csv.DictReader(LABELS.read_text().splitlines()))
    by_repository = {
        name: causes(arguments.binary, arguments.clones / name.split("/")[1], tip)
        for name, tip in {(pair["repository"], pair["tip"]) for pair in pairs}
    }
    called = labelled = right = 0
    for pair in pairs:
        lines = by_repository[pair["repository"]].get((pair["commit"], pair["by"]), Counter())
        is_called = any(cause in ("fix", "revert") for cause, _ in lines.most_common(1))
        is_labelled = pair["corrected"] == "yes"
        called += is_called
        labelled += is_labelled
        right += is_called and is_labelled
    print(f"corrections: {right} of {called} right, {right} of {labelled} found")


if __name__ == "__main__":
    main()
