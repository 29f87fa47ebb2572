#!/usr/bin/env python3
"""Measure what formats, queries, ranking, threads and live jobs cost, each beside a baseline."""

import argparse
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from run import CACHE, HERE, data_file, measure
from scaling import WORKLOADS, best, job

FORMATS = HERE / "formats"
COUNT = "n: table sum of int; emit n <- 1;"
COMBINED = """
type Hit = {time: time, status: int, size: int};
traffic: table sum[hour: time][status: int] of {hits: int, size: int};
hit := Hit(input, "combined");
emit traffic[trunctohour(hit.time, "UTC")][hit.status] <- {1, hit.size};
"""
RANKED = """
hits: table sum[string] of int;
total: table sum of int;
shares: table collection[key: string] of share: float;
emit hits[string(input)] <- len(input);
emit total <- len(input);
finally { for (key, n in hits) emit shares[key] <- float(n) / float(total[]); }
"""


def formats(szl: str) -> None:
    log = data_file("access.log", 1)
    named, pattern = best(
        ([szl, "run", "--format=combined", "-e", COMBINED, str(log)], 1),
        (job(szl, WORKLOADS / "access_log.szl", log), 1),
    )
    print(f"combined: {pattern.seconds / named.seconds:.2f}x the speed of access_log's pattern")
    if shutil.which("goaccess"):
        command = ["goaccess", str(log), "--log-format=COMBINED", "--no-progress", "-o", "csv"]
        print(f"combined: {measure(command, CACHE, 1).seconds / named.seconds:.0f}x GoAccess")
    for name, program, data in (
        ("csv", "busy_routes", "trips.csv"),
        ("logfmt", "slow_routes", "app.logfmt"),
        ("syslog", "noisy_programs", "auth.syslog"),
    ):
        path = data_file(data, 1)
        (result,) = best((job(szl, FORMATS / f"{program}.szl", path), 1))
        print(f"{name}: {path.stat().st_size / result.seconds / 1e6:.0f} MB/s")


def queries(szl: str) -> None:
    for program, data, query in (
        ("busy_routes", "trips.csv", "count by origin, destination"),
        ("slow_routes", "app.logfmt", "count, count(ms > 1000) by route"),
        ("slowest_spans", "spans.jsonl", "max(micros) by resource.service, name"),
    ):
        path = data_file(data, 1)
        asked, written = best(
            ([szl, "query", query, str(path)], 1), (job(szl, FORMATS / f"{program}.szl", path), 1)
        )
        print(f"{program} as a query: {asked.seconds / written.seconds:.2f}x the time")
    count_lines = "n: table sum[bytes] of int; emit n[input] <- 1;"
    asked, written = best(
        ([szl, "query", "count by line", str(many_keys())], 1),
        ([szl, "run", "-e", count_lines, "--output_format=tsv", str(many_keys())], 1),
    )
    print(f"10 million keys as a query: {asked.seconds / written.seconds:.2f}x the time")


def many_keys() -> Path:
    keys = CACHE / "keys.txt"
    if not keys.exists():
        keys.write_text("".join(f"user{n}\n" for n in range(10_000_000)))
    return keys


def ranking(szl: str) -> None:
    keys = many_keys()
    flags = ["--memory_limit=200", "--sort=-share", "--limit=10"]
    result = measure([szl, "run", "-e", RANKED, *flags, str(keys)], CACHE, 2)
    print(f"ranking 10 million keys: {result.seconds:.1f} s, {result.peak_mib:.0f} MiB")


def saving(szl: str) -> None:
    program = ["run", "-e", "t: table sum[string] of int; emit t[string(input)] <- 1;"]
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:

        def report(title: str, *arguments: str) -> None:
            result = measure([szl, *arguments], Path(folder), 2)
            print(f"{title}: {result.seconds:.1f} s, {result.peak_mib:.0f} MiB")

        keys = str(many_keys())
        report("10 million keys", *program, keys, "--memory_limit=-1")
        report("with --memory_limit=200", *program, keys, "--memory_limit=200")
        report("and --save", *program, keys, "--memory_limit=200", "--save=program")
        report("dump of that", "dump", "program", "--output_format=tsv")
        report("as a query", "query", "count by line", keys, "--memory_limit=200", "--save=query")
        report("dump of that", "dump", "query", "--output_format=tsv")


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def threads(szl: str) -> None:
    for name in ("many_keys", "sketches"):
        command = job(szl, WORKLOADS / f"{name}.szl", data_file("events.csv", 3))
        costs = []
        for count in (1, 64):
            before = processor_seconds()
            peak = measure([*command, f"--threads={count}"], WORKLOADS, 2).peak_mib
            costs.append((processor_seconds() - before, peak))
        (time_1, memory_1), (time_64, memory_64) = costs
        print(
            f"{name} on 64 threads: {time_64 / time_1:.2f}x the processor time,"
            f" {memory_64 / memory_1:.2f}x the memory"
        )


def following(szl: str) -> None:
    with tempfile.NamedTemporaryFile("w", buffering=1) as log:
        command = [szl, "run", "-e", COUNT, log.name, "--follow", "--every=1s"]
        before = processor_seconds()
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as follower:
            assert follower.stdout is not None
            delays = []
            for count in range(1, 11):
                time.sleep(count / 11)
                log.write("line\n")
                written = time.perf_counter()
                next(line for line in follower.stdout if line == f"n[] = {count}\n")
                delays.append(time.perf_counter() - written)
            follower.send_signal(signal.SIGTERM)
            follower.communicate()
        share = (processor_seconds() - before) / (time.perf_counter() - start)
    print(
        f"--every=1s: a line shows within {max(delays):.2f} s; idling takes {share:.2%} of a core"
    )

    plain = job(szl, WORKLOADS / "csv_groupby.szl", *[data_file("events.csv", 1)] * 20)
    unwatched, watched = best((plain, 1), ([*plain, "--every=1s"], 1))
    print(f"--every=1s on a fast input: {watched.seconds / unwatched.seconds:.2f}x the time")


def resuming(szl: str) -> None:
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        log = Path(folder, "log")
        # Holes make 10 GB that take no room on the disk.
        with log.open("wb") as out:
            for line in range(10_000):
                out.seek(1_000_000, os.SEEK_CUR)
                out.write(b"%d\n" % line)
        command = [szl, "run", "-e", COUNT, str(log), "--resume=state"]
        first, again = (measure(command, Path(folder), 2).seconds for _ in range(2))
    print(f"resuming over 10 GB: {first:.1f} s at first, then {again * 1000:.0f} ms")


def python(szl: str) -> None:
    """Needs the wheel to be installed. The module is timed without Python's start-up."""
    program, data = WORKLOADS / "csv_groupby.szl", data_file("events.csv", 1)
    script = f"""import os, time, szl
start = time.perf_counter()
for table in szl.run("{program}", "{data}").values(): table.rows()
open(os.environ["SECONDS_FILE"], "w").write(str(time.perf_counter() - start))"""
    module, command = best(([sys.executable, "-c", script], 1), (job(szl, program, data), 1))
    print(f"Python: {module.seconds / command.seconds:.2f}x the command's time")
    subprocess.run(["taskset", "-c", "0", sys.executable, str(HERE / "frames.py")], check=True)


def main() -> None:
    every = (formats, queries, ranking, saving, threads, following, resuming, python)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", type=Path, default=Path("build/release/bin/szl"))
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()

    CACHE.mkdir(exist_ok=True)
    for name, part in parts.items():
        if args.only in (None, name):
            part(str(args.szl.resolve()))


if __name__ == "__main__":
    main()
