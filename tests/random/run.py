#!/usr/bin/env python3
"""Checks random programs: the interpreter on one thread, with the leak-checking heap, against
native code on four threads, and if it is given, against the original szl."""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generate import NEWER_TABLES, Generator

# A file for each record, so that threads share even so small an input.
RECORDS = ("12", "", "héllo wörld,3", "-7", "a,b", "2.50")

UNCOMPARED = "the original refused it or crashed"
SILENT = "it printed nothing"


def run(
    command: list[str], program: Path, inputs: list[Path]
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([*command, program, *inputs], capture_output=True, timeout=60)


def comparable(output: bytes) -> list[bytes]:
    """The original words its causes differently, and prints rows in no order."""
    lines = [line for line in output.splitlines() if not line.startswith(b"emit _undef")]
    rows = [line for line in lines if line.startswith((b"totals[", b"seen["))]
    return lines[: len(lines) - len(rows)] + sorted(rows)


def check(seed: int, args: argparse.Namespace, inputs: list[Path]) -> str:
    """Returns what went wrong, if anything did."""
    szl, original = args.szl, args.original
    program = inputs[0].with_name(f"{seed}.szl")
    program.write_text(Generator(seed, args.statements, bool(original)).program(), encoding="utf-8")
    tables = ["totals", "seen", *([] if original else ["after", *NEWER_TABLES])]
    flags = ["--ignore_undefs", f"--table_output={','.join(tables)}"]
    try:
        plain = run([szl, "--nonative", "--threads=1", "--check_leaks", *flags], program, inputs)
        if plain.returncode != 0:
            errors = [line for line in plain.stderr.splitlines() if b"error" in line]
            return f"exit status {plain.returncode}: {errors[:1]}"
        if original:
            theirs = run([original, "--nonative", *flags], program, inputs)
            if comparable(theirs.stdout) == comparable(plain.stdout):
                return ""
            return UNCOMPARED if theirs.returncode != 0 else "the original differs"
        fast = run([szl, "--native=always", "--threads=4", *flags], program, inputs)
        same = (fast.returncode, fast.stdout, fast.stderr) == (0, plain.stdout, plain.stderr)
        if not same:
            return "native code differs"
        return "" if plain.stdout else SILENT
    finally:
        program.unlink()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", default="build/release/bin/szl")
    parser.add_argument("--original", help="compare with this binary in place of native code")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--statements", type=int, default=8, help="the most at the top level")
    parser.add_argument("--show", type=int, metavar="SEED", help="print that program and stop")
    args = parser.parse_args()
    if args.show is not None:
        print(Generator(args.show, args.statements, bool(args.original)).program(), end="")
        return 0

    seeds, failed, uncompared, silent = range(args.first, args.first + args.count), 0, 0, 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        inputs = [Path(scratch, f"{index}.txt") for index in range(len(RECORDS))]
        for path, record in zip(inputs, RECORDS, strict=True):
            path.write_text(record + "\n", encoding="utf-8")
        problems = pool.map(lambda seed: check(seed, args, inputs), seeds)
        for seed, problem in zip(seeds, problems, strict=True):
            if problem == UNCOMPARED:
                uncompared += 1
            elif problem == SILENT:
                silent += 1
            elif problem:
                failed += 1
                print(f"FAIL seed {seed}: {problem}", flush=True)
    print(f"{len(seeds) - failed - uncompared} passed, {failed} failed")
    if uncompared:
        print(f"{uncompared} were not compared: {UNCOMPARED}")
    # Two runs that print nothing agree, but only the odd program returns before its first emit.
    if silent > len(seeds) / 2:
        print(f"FAIL: {silent} programs printed nothing")
        return 1
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
