#!/usr/bin/env python3
"""Measure how szl scales: with cores, with input, with compression and with the program's size.

Each figure is a ratio of best wall times within this run.
"""

import argparse
import resource
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from run import CACHE, HERE, Result, data_file, measure, notes

WORKLOADS = HERE / "workloads"
RUNS = 5


def best(*commands: tuple[list[str], int]) -> list[Result]:
    """Runs each (command, cores) in turn, so that noise falls on all alike."""
    rounds = [[measure(each, WORKLOADS, cores) for each, cores in commands] for _ in range(RUNS)]
    return [min(results, key=lambda r: r.seconds) for results in zip(*rounds, strict=True)]


def job(szl: str, program: Path, *inputs: Path) -> list[str]:
    flags = notes(program).get("flags", "").split()
    return [szl, "--table_output=*", *flags, str(program), *map(str, inputs)]


def serial_share(command: list[str]) -> float:
    """On two cores, time in which one is idle is work that could not be shared."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall = measure(command, WORKLOADS, 2).seconds
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    work = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return (2 * wall - work) / work


def cores_and_input(szl: str) -> None:
    for program in sorted(WORKLOADS.glob("*.szl")):
        if name := notes(program).get("input"):
            data = data_file(name, 1)
            once, tenfold = job(szl, program, data), job(szl, program, *[data] * 10)
            one, two = best((once, 1), (once, 2))
            long_one, long_two = (measure(tenfold, WORKLOADS, cores) for cores in (1, 2))
            print(
                f"{program.stem:14} two cores {one.seconds / two.seconds:.2f}x;"
                f" ten times the input: {long_one.seconds / one.seconds:.1f}x the time,"
                f" {one.peak_mib:.0f} -> {long_one.peak_mib:.0f} MiB,"
                f" two cores {long_one.seconds / long_two.seconds:.2f}x,"
                f" serial {serial_share(tenfold):.1%}",
                flush=True,
            )


def compression(szl: str) -> None:
    plain = data_file("access.log", 1)
    packed = plain.with_suffix(".log.gz")
    if not packed.exists():
        subprocess.run(["gzip", "--keep", plain], check=True)
    unpack = ["igzip" if shutil.which("igzip") else "gzip", "--test", str(packed)]
    count = [szl, "run", "-e", "n: table sum of int; emit n <- len(input);", str(packed)]
    report = job(szl, WORKLOADS / "access_log.szl", packed)
    for label, command in (("counting", count), ("access_log", report)):
        alone, one, two = best((unpack, 1), (command, 1), (command, 2))
        print(
            f"gzip, {label}: {alone.seconds / one.seconds:.0%} of the speed of {unpack[0]},"
            f" and {alone.seconds / two.seconds:.0%} on two cores"
        )


def long_program(szl: str) -> None:
    rules = [
        f'if (size % 5003 == {n}) emit hits["rule {n}"] <- len(fields[{n % 7}]);'
        for n in range(5000)
    ]
    program = CACHE / "long.szl"
    program.write_text(
        "hits: table sum[string] of int;\nfields := splitcsvline(input);\n"
        "size := int(string(fields[6]), 10);\n" + "\n".join(rules)
    )
    for records in (1_000, 20_000, 100_000):
        command = [*job(szl, program, data_file("events.csv", 1)), f"--num_records={records}"]
        allowed, never = (
            min((measure(each, WORKLOADS, 1) for _ in range(2)), key=lambda r: r.seconds)
            for each in (command, [*command, "--nonative"])
        )
        print(
            f"5,000 lines, {records} records: {allowed.seconds:.2f} s with the JIT allowed,"
            f" {never.seconds:.2f} s without",
            flush=True,
        )


def start_up(name: str, command: list[str]) -> None:
    times = []
    for _ in range(200):
        start = time.perf_counter()
        subprocess.run([*command, "-e", 'emit stdout <- "hi";'], capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    print(f"start-up of {name}: {sorted(times)[len(times) // 2] * 1000:.1f} ms (median)")


def main() -> None:
    parts = {"cores": cores_and_input, "gzip": compression, "long": long_program}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", type=Path, default=Path("build/release/bin/szl"))
    parser.add_argument("--original", help="command line of Google's szl")
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()

    CACHE.mkdir(exist_ok=True)
    szl = str(args.szl.resolve())
    start_up("szl", [szl])
    if args.original:
        start_up("the original", shlex.split(args.original))
    for name, part in parts.items():
        if args.only in (None, name):
            part(szl)


if __name__ == "__main__":
    main()
