"""What the tests of random queries share: their flags, their workers, and ways to run szl."""

import argparse
import json
import os
import random
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from query_expressions import MACROS
from query_records import FORMATS, Records


@dataclass(frozen=True)
class Cell:
    text: str  # A number's too, so that no digit is lost.
    is_quoted: bool = False


Row = dict[str, Cell | None]

# So many seeds in a row share their records, which they take in each format in turn.
SEEDS_PER_INPUT = 100


class Failure(Exception):
    pass


class Stopped(Failure):
    """szl ended with an error message."""


class Szl:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        self.history: list[str] = []

    def run(self, *arguments: str | Path) -> str:
        words = [str(each).removeprefix(f"{self.folder}/") for each in arguments]
        self.history.append(shlex.join(["szl", *words]))
        try:
            done = subprocess.run(
                [self.binary, *words], cwd=self.folder, capture_output=True, text=True, timeout=120
            )
        except subprocess.TimeoutExpired as error:
            raise Failure("it did not end") from error
        if done.returncode != 0:
            kind = Stopped if done.returncode == 1 else Failure
            raise kind(f"exit status {done.returncode}: {done.stderr[:1500]}")
        return done.stdout

    def rows(self, *arguments: str | Path) -> list[Row]:
        # A program that prints records as they are has its own flag for that, which comes later.
        lines = self.run(arguments[0], "--output_format=json", *arguments[1:]).splitlines()
        rows = (json.loads(line, parse_int=Cell, parse_float=Cell) for line in lines)
        return [{name: cell_of(cell) for name, cell in row.items()} for row in rows]


def cell_of(value: object) -> Cell | None:
    if value is None or isinstance(value, Cell):
        return value
    if isinstance(value, str):
        return Cell(value, is_quoted=True)
    return Cell(
        json.dumps(value, separators=(",", ":"), default=lambda number: json.loads(number.text))
    )


def engine_flags(chance: random.Random) -> list[str]:
    flags = ["--native=always" if chance.random() < 0.2 else "--nonative"]
    small_blocks = ["--threads=4", f"--block_size={chance.choice([1000, 4096, 30000])}"]
    flags += chance.choice([["--threads=1"], small_blocks])
    return flags + (["--memory_limit=1"] if chance.random() < 0.2 else [])


# Raises Failure if szl is wrong about the query of this seed.
Check = Callable[[random.Random, Records, Szl], None]


def check_seeds(
    check: Check, sizes: list[int], args: argparse.Namespace, seeds: list[int]
) -> list[str]:
    """Returns a report of each failure. The seeds share one input."""
    batch = seeds[0] // SEEDS_PER_INPUT
    input_seed = batch * len(FORMATS) + seeds[0] % len(FORMATS)
    reports = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(args.keep, str(input_seed)).resolve() if args.keep else Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        records = Records(input_seed, sizes[input_seed % len(sizes)], folder)
        records.database.execute(MACROS)
        for seed in seeds:
            szl = Szl(args.szl.resolve(), folder)
            try:
                check(random.Random(seed), records, szl)
            except Failure as failure:
                where = f" in {folder}" if args.keep else ""
                reports.append(
                    "\n  ".join([f"FAIL seed {seed}{where}", *szl.history, str(failure)])
                )
    return reports


def by_input(seeds: Iterable[int]) -> list[list[int]]:
    groups: dict[tuple[int, int], list[int]] = {}
    for seed in seeds:
        groups.setdefault((seed // SEEDS_PER_INPUT, seed % len(FORMATS)), []).append(seed)
    return list(groups.values())


def main(description: str | None, check: Check, sizes: list[int], count: int) -> int:
    """Inputs take their numbers of records from `sizes` in turn."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--szl", type=Path, default="build/release/bin/szl")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=count)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", metavar="FOLDER", help="leave the inputs in this folder")
    args = parser.parse_args()
    failed = 0
    with ProcessPoolExecutor(args.jobs) as pool:
        groups = by_input(range(args.first, args.first + args.count))
        for reports in pool.map(partial(check_seeds, check, sizes, args), groups):
            failed += len(reports)
            for report in reports:
                print(report, flush=True)
    print(f"{args.count - failed} passed, {failed} failed")
    return 1 if failed else 0
