"""Times `--from` on a million saved rows: real repositories' rows, repeated under other names and ids."""

import argparse
import itertools
import multiprocessing
import subprocess
import tempfile
from pathlib import Path

from speed import Contender, race


def write_jsonl(binary: str, repos: list[str], rows: int, folder: Path) -> None:
    """All copies in one file."""
    saved = subprocess.check_output([binary, "commits", "--format=jsonl", "--no-cache", *repos]).splitlines(True)
    copies = ((copy, line) for copy in itertools.count() for line in saved)
    with (folder / "rows.jsonl").open("wb") as file:
        for copy, line in itertools.islice(copies, rows):
            repository, _, rest = line.partition(b'","commit":"')
            file.write(b'%b-%d","commit":"%08x%b' % (repository, copy, copy, rest[8:]))


def write_parquet(binary: str, repos: list[str], rows: int, folder: Path) -> None:
    """One Parquet file for each copy, as the Ray job writes them."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    saved = (subprocess.check_output([binary, "commits", "--format=parquet", "--no-cache", repo]) for repo in repos)
    for copy, table in enumerate(itertools.cycle(pq.read_table(pa.BufferReader(file)) for file in saved)):
        table = table.slice(0, rows)
        table = table.set_column(0, "repository", pa.array([f"copy-{copy}"] * len(table)))
        table = table.set_column(1, "commit", pa.array(f"{name[:32]}{copy:08x}" for name in table[1].to_pylist()))
        pq.write_table(table, folder / f"{copy}.parquet")
        rows -= len(table)
        if rows == 0:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+")
    parser.add_argument("--binary", default="target/release/git-rework")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--jsonl", action="store_true", help="in place of Parquet")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts at its parent's, so this process must stay small.
        writer = multiprocessing.Process(
            target=write_jsonl if args.jsonl else write_parquet, args=(args.binary, args.repos, args.rows, Path(folder))
        )
        writer.start()
        writer.join()
        commands = ("compare", "report", "map")
        race([Contender(name, [args.binary, name, "--format=json", "--from", folder]) for name in commands], args.runs)


if __name__ == "__main__":
    main()
