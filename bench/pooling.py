"""Times `--from` on a million saved rows.

They are real repositories' rows, repeated under other names, ids and authors.
"""

import argparse
import itertools
import multiprocessing
import subprocess
import tempfile
from pathlib import Path

from speed import Contender, race


def save_rows(binary: str, repos: list[str], file_format: str) -> bytes:
    return subprocess.check_output([binary, "commits", f"--format={file_format}", *repos])


def write_jsonl(binary: str, repos: list[str], rows: int, folder: Path) -> None:
    """All copies in one file."""
    saved = save_rows(binary, repos, "jsonl").splitlines(keepends=True)
    copies = ((copy, line) for copy in itertools.count() for line in saved)
    with (folder / "rows.jsonl").open("wb") as file:
        for copy, line in itertools.islice(copies, rows):
            repository, _, rest = line.partition(b'","commit":"')
            start, _, end = rest.partition(b'"author_key":"')
            # The number of the copy replaces the first eight digits of the id and of the author.
            file.write(b'%b-%d","commit":"%08x%b' % (repository, copy, copy, start[8:]))
            file.write(b'"author_key":"%08x%b' % (copy, end[8:]))


def write_parquet(binary: str, repos: list[str], rows: int, folder: Path) -> None:
    """One Parquet file for each copy, as the Ray job writes them."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = [pq.read_table(pa.BufferReader(save_rows(binary, [repo], "parquet"))) for repo in repos]
    for copy, original in enumerate(itertools.cycle(tables)):
        table = original.slice(0, rows)
        table = table.set_column(0, "repository", pa.array([f"copy-{copy}"] * len(table)))
        for name in ("commit", "author_key"):
            ids = pa.array([f"{digits[:-8]}{copy:08x}" for digits in table[name].to_pylist()])
            table = table.set_column(table.column_names.index(name), name, ids)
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
        write = write_jsonl if args.jsonl else write_parquet
        writer = multiprocessing.Process(target=write, args=(args.binary, args.repos, args.rows, Path(folder)))
        writer.start()
        writer.join()
        contenders = [
            Contender(command, [args.binary, command, "--format=json", "--from", folder])
            for command in ("compare", "report", "map")
        ]
        race(contenders, args.runs)


if __name__ == "__main__":
    main()
