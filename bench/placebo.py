"""Counts false alarms on real rows, under made-up labels, models, folders and dates.

Labels and models imitate adoption: some authors use agents more, and use grows with time. Each commit is moved to the
folder of another, and the weeks are shuffled. None of this looks at what was lost, so every clear result is false.
With --real-order the weeks stay in place, and the trend and step of agent work alone may then be true ones.
"""

import argparse
import json
import math
import subprocess
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

Row = dict[str, Any]
WEEK = timedelta(weeks=1)
MARGIN = timedelta(days=45)


def landing(row: Row) -> datetime:
    return datetime.fromisoformat(row["landed_at"])


def shuffle_weeks(rows: list[Row], random: Random) -> list[Row]:
    weeks = [(landing(row).toordinal() - 1) // 7 for row in rows]
    known = sorted(set(weeks))
    moved = dict(zip(known, random.sample(known, len(known)), strict=True))
    shifted = (
        row | {"landed_at": (landing(row) + (moved[week] - week) * WEEK).isoformat()}
        for row, week in zip(rows, weeks, strict=True)
    )
    return sorted(shifted, key=landing, reverse=True)


def relabel(rows: list[Row], random: Random) -> list[Row]:
    habit = {author: random.gauss(0, 1.5) for author in sorted({row["author_key"] for row in rows})}
    growth = random.uniform(0, 4)
    labelled = []
    for rank, row in enumerate(rows):
        recency = 1 - rank / len(rows)
        is_marked = random.random() < 1 / (1 + math.exp(-habit[row["author_key"]] - growth * (recency - 0.5)))
        model = f"model-{int(2 * random.random() + recency)}"
        role = "agent-assisted" if is_marked else "human"
        labelled.append(row | {"role": role, "agents": ["other"] * is_marked, "models": [model] * is_marked})
    return labelled


def refile(rows: list[Row], random: Random) -> list[Row]:
    paths = (Path(row["files"][0]["path"]) for row in rows)
    folders = ["/".join([*path.parts[:-1], "top", "level"][:2]) for path in paths]
    random.shuffle(folders)
    moved = []
    for row, folder in zip(rows, folders, strict=True):
        files = [file | {"renamed_to": f"{folder}/{file['path']}"} for file in row["files"]]
        moved.append(row | {"files": files})
    return moved


def alarms(binary: str, saved: Path, date: datetime) -> dict[str, bool]:
    def run(*arguments: str) -> Row:
        result: Row = json.loads(subprocess.check_output([binary, *arguments, "--format=json", "--from", saved]))
        return result

    def moves(drift: Row) -> bool:
        return drift["direction"] in ("rising", "falling")

    report = run("report")
    split = run("compare", "--split-at", date.date().isoformat())["split"]
    comparison = report["comparison"]
    looks = [*report["folders"], *comparison["by_model"]["pairs"]]
    return {
        "agent trend": moves(comparison["trend"]["agent"]),
        "gap trend": moves(comparison["trend"]["gap"]),
        "agent step": split["agent"]["verdict"].startswith("agent"),
        "gap step": moves(split["gap"]),
        "folder or model": bool(report["hot_spots"]) or any(look["stands_out"] for look in looks),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("rows", nargs="+", type=Path, help="files from `commits --format jsonl`, one repository each")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--real-order", action="store_true")
    args = parser.parse_args()
    for file in args.rows:
        every = map(json.loads, file.read_bytes().splitlines())
        rows = [row for row in every if row["status"] == "measured" and row["role"] != "bot"]
        earliest, latest = landing(rows[-1]) + MARGIN, landing(rows[0]) - MARGIN
        random = Random(1)
        counts: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as scratch:
            saved = Path(scratch, "rows.jsonl")
            for _ in range(args.trials):
                ordered = rows if args.real_order else shuffle_weeks(rows, random)
                saved.write_text("".join(json.dumps(row) + "\n" for row in refile(relabel(ordered, random), random)))
                raised = alarms(args.binary, saved, earliest + random.random() * (latest - earliest))
                counts.update({claim: int(is_raised) for claim, is_raised in raised.items()})
        print(f"{file.stem}, of {args.trials} trials: {dict(counts)}", flush=True)


if __name__ == "__main__":
    main()
