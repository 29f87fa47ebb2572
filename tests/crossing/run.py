#!/usr/bin/env python3
"""Ask each question of questions.py in each way of running a job, with ample and scant memory."""

import argparse
import difflib
import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from questions import QUESTIONS, answer, cut_into_logs, make_entries, write_teams

PATIENCE_SECONDS = 60  # Only for catching hangs: a sanitizer on a busy machine is slow.
RESOURCES = [["--threads=1"], ["--threads=4", "--block_size=20000", "--memory_limit=1"]]


@dataclass(frozen=True)
class Job:
    szl: Path
    query: str
    resources: list[str]
    folder: Path  # Its `logs` is empty at first.
    parts: list[str]  # The log, in three parts.
    expected: list[str]

    def command(self, *arguments: str) -> list[str]:
        return [str(self.szl), "query", self.query, *self.resources, *arguments]

    def rows(self, command: list[str]) -> list[str]:
        printed = subprocess.check_output(command, cwd=self.folder, timeout=PATIENCE_SECONDS)
        return printed.decode().splitlines()[1:]

    def append(self, part: int) -> Path:
        log = self.folder / "logs/app.log"
        with log.open("a") as file:
            file.write(self.parts[part])
        return log

    def rotate(self) -> Path:
        return (self.folder / "logs/app.log").rename(self.folder / "logs/app.log.1")


def pause(log: Path) -> None:
    """A log's last entry waits for more lines until the file has been still for a moment."""
    earlier = time.time() - 10
    os.utime(log, (earlier, earlier))


def at_once(job: Job) -> list[str]:
    for number, part in enumerate(job.parts):
        (job.folder / f"logs/{number}.log").write_text(part)
    return job.rows(job.command("logs", "--native=always"))


def saved_in_parts(job: Job) -> list[str]:
    saved = [f"{number}.szlr" for number in range(len(job.parts))]
    for name, part in zip(saved, job.parts, strict=True):
        (job.folder / "logs/app.log").write_text(part)
        job.rows(job.command("logs", f"--save={name}"))
    memory = [flag for flag in job.resources if flag.startswith("--memory_limit")]
    return job.rows([str(job.szl), "dump", *saved, *memory])


def resumed(job: Job) -> list[str]:
    """Between two runs, the log grows, and is rotated and compressed."""
    command = job.command("logs", "--resume=state")
    job.append(0)
    job.rows(command)
    job.append(1)
    rotated = job.rotate()
    packed = Path(f"{rotated}.gz")
    packed.write_bytes(gzip.compress(rotated.read_bytes(), compresslevel=1))
    rotated.unlink()
    pause(packed)
    pause(job.append(2))
    job.rows(command)
    return job.rows(command)


def followed(job: Job) -> list[str]:
    """While the job runs, the log grows and is rotated."""
    shown = job.folder / "shown/answer.tsv"

    def rows() -> list[str]:
        return shown.read_text().splitlines()[1:] if shown.exists() else []

    def wait_until(condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition() and follower.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)

    job.append(0)
    flags = ["--follow", "--every=100ms", "--output_format=tsv", "--output_dir=shown"]
    with subprocess.Popen(job.command("logs", *flags), cwd=job.folder) as follower:
        try:
            wait_until(lambda: bool(rows()))
            pause(job.append(1))
            job.rotate()
            pause(job.append(2))
            wait_until(lambda: rows() == job.expected)
        finally:
            follower.terminate()
    if follower.returncode != 0:
        raise subprocess.CalledProcessError(follower.returncode, follower.args)
    return rows()


WAYS = [at_once, saved_in_parts, resumed, followed]


def faults(way: Callable[[Job], list[str]], job: Job) -> list[str]:
    (job.folder / "logs").mkdir()
    write_teams(job.folder)
    try:
        rows = way(job)
    except subprocess.SubprocessError as failure:
        return [str(failure)]
    return list(islice(difflib.unified_diff(job.expected, rows, "SQLite", "szl", lineterm=""), 20))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", type=Path, required=True, help="the binary to test")
    parser.add_argument("--entries", type=int, default=30_000, help="the length of the log")
    parser.add_argument("--question", default="", help="ask only those whose name has this")
    args = parser.parse_args()

    entries = make_entries(args.entries)
    parts = cut_into_logs(entries, 3)
    passed = failed = 0
    for question in (each for each in QUESTIONS if args.question in each.name):
        expected = answer(question, entries)
        for way, resources in product(WAYS, RESOURCES):
            with tempfile.TemporaryDirectory(prefix="szl-crossing-") as folder:
                szl = args.szl.resolve()
                job = Job(szl, question.query, resources, Path(folder), parts, expected)
                if found := faults(way, job):
                    print(f"FAIL {question.name}, {way.__name__},", *resources)
                    print(*found, sep="\n", flush=True)
                    failed += 1
                    break  # A wrong answer would keep `followed` waiting.
                passed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
