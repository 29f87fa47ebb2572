#!/usr/bin/env python3
"""Time szl beside its peers on the same jobs, in one run, and check that all agree.

A workload is NAME.szl, with a twin beside it for each peer that can do the job: NAME.awk, NAME.sql
(DuckDB), NAME.clickhouse, NAME.polars, NAME.rg (a pattern for ripgrep) and NAME.cc (by hand).
Every contender is pinned to the same cores, and the figure is the best wall time. Commands are
timed as whole processes. DuckDB, ClickHouse and Polars are timed by engine.py, without their
start-up; --python names an interpreter that has `pip install duckdb chdb polars`.
"""

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(tempfile.gettempdir()) / "szl-bench"
ENGINES = {"duckdb": ".sql", "clickhouse": ".clickhouse", "polars": ".polars"}
PEERS = ("mawk", "frawk", "ripgrep", *ENGINES)
TOO_SLOW_TO_REPEAT = 8.0  # seconds


@dataclass
class Result:
    seconds: float
    peak_mib: float
    output: str


def compiled(source: Path) -> Path:
    binary = CACHE / f"{source.stem}.bin"
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        flags = ["-std=c++20", "-O3", "-march=native", "-ffp-contract=off"]
        subprocess.run(["g++", *flags, "-o", binary, source], check=True)
    return binary


def data_file(name: str, scale: float) -> Path:
    path = CACHE / f"x{scale:g}-{name}"
    if not path.exists():
        partial = path.with_name(path.name + ".partial")
        if name.endswith(".gz"):
            command = ["gzip", "-c", str(data_file(name.removesuffix(".gz"), scale))]
        else:
            command = [str(compiled(HERE / "make_data.cc")), name, str(scale)]
        with partial.open("wb") as out:
            subprocess.run(command, stdout=out, check=True)
        partial.rename(path)
    return path


def notes(program: Path) -> dict[str, str]:
    """The `# key: value` comment lines of a workload."""
    return dict(
        re.findall(r"^# (input|flags|expect|agree|extension): (.*)$", program.read_text(), re.M)
    )


def contenders(program: Path, args: argparse.Namespace) -> dict[str, list[str]]:
    note = notes(program)
    files = [str(data_file(note["input"], args.scale))] if "input" in note else []
    job = ["--table_output=*", *note.get("flags", "").split(), program.name, *files]
    awk, pattern, by_hand = (program.with_suffix(end) for end in (".awk", ".rg", ".cc"))
    found = {}
    if args.szl:
        found["szl"] = [str(args.szl.resolve()), *job]
    if args.original and "extension" not in note:
        found["original"] = [*shlex.split(args.original), *job]
    for name in ("mawk", "frawk"):
        if awk.exists() and shutil.which(name):
            found[name] = [name, "-f", str(awk), *files]
    if pattern.exists() and shutil.which("rg"):
        found["ripgrep"] = ["rg", "--count", "--file", str(pattern), *files]
    for name, suffix in ENGINES.items():
        if args.python and (twin := program.with_suffix(suffix)).exists():
            found[name] = [args.python, str(HERE / "engine.py"), name, str(twin), *files]
    if by_hand.exists():
        found["by hand"] = [str(compiled(by_hand)), *files]
    return {name: command for name, command in found.items() if name not in args.without}


def measure(command: list[str], folder: Path, cores: int) -> Result:
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    named = tempfile.NamedTemporaryFile
    with tempfile.TemporaryFile() as out, named("r") as peak, named("r") as own_time:
        wrapped = ["/usr/bin/time", "-f%M", "-o", peak.name, "taskset", "-c", cpus, *command]
        env = os.environ | {"SECONDS_FILE": own_time.name}
        start = time.perf_counter()
        status = subprocess.run(
            wrapped, cwd=folder, env=env, stdout=out, stdin=subprocess.DEVNULL
        ).returncode
        seconds = time.perf_counter() - start
        seconds = float(own_time.read() or seconds)
        if status != 0:
            sys.exit(f"exit status {status} from {shlex.join(command)}")
        out.seek(0)
        return Result(seconds, int(peak.read()) / 1024, out.read().decode())


def rows(output: str) -> list[str]:
    """The output's rows without table names, punctuation or order."""
    text = re.sub(r"(?m)^\w+\[", "", output)
    return sorted(re.sub(r"[^\w./:\n-]+", " ", text).replace("\n ", "\n").strip().splitlines())


def values(output: str) -> set[str]:
    """The output's words, and numbers to six digits, for results whose rows differ in shape."""
    words = re.findall(r"[^\s,\[\]=]+", output)
    return {
        f"{float(w) + 0.0:.6g}" if re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", w) else w for w in words
    }


def disagreeing(program: Path, results: dict[str, Result]) -> list[str]:
    if expected := notes(program).get("expect"):
        return [name for name, result in results.items() if expected not in result.output]
    if notes(program).get("agree") == "values":
        ours = values(next(iter(results.values())).output)
        return [
            name for name, result in results.items() if not set() < values(result.output) <= ours
        ]
    *others, last = results
    truth = rows(results[last].output)
    return [name for name in others if not truth or rows(results[name].output) != truth]


def run_workload(program: Path, args: argparse.Namespace, leads: list[float]) -> list[str]:
    """Prints the workload's row, notes its lead over the best peer, and returns its faults."""
    best: dict[str, Result] = {}
    commands = contenders(program, args)
    if len(commands) < 2:
        return [f"{program.stem}: nothing to compare"]
    for _ in range(args.runs):
        for name, command in commands.items():
            if name in best and best[name].seconds > TOO_SLOW_TO_REPEAT:
                continue
            result = measure(command, program.parent, args.cores)
            if name not in best or result.seconds < best[name].seconds:
                best[name] = result
    cells = [f"{name} {r.seconds:.2f} s {r.peak_mib:.0f} MiB" for name, r in best.items()]
    print(f"{program.stem:14} " + " | ".join(cells), flush=True)

    faults = [f"{name} gives another result" for name in disagreeing(program, best)]
    rivals = {
        "original": (["original"], args.need_original),
        "best peer": (PEERS, args.need_peer),
        "by hand": (["by hand"], args.need_by_hand),
    }
    for label, (names, need) in rivals.items():
        times = [best[name].seconds for name in names if name in best]
        if times and "szl" in best:
            ratio = min(times) / best["szl"].seconds
            print(f"{'':14} {ratio:.2f}x the speed of {label}")
            # A job with no input says nothing of logs, and only awk can run it.
            if label == "best peer" and "input" in notes(program):
                leads.append(ratio)
            if ratio < need:
                faults.append(f"{ratio:.2f}x {label}, needs {need:g}x")
    return [f"{program.stem}: {fault}" for fault in faults]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", type=Path, help="the binary under test")
    parser.add_argument("--original", help="command line of Google's szl, with its protoc flags")
    parser.add_argument("--python", default=os.environ.get("PEERS_PYTHON"), help="see above")
    parser.add_argument("--workloads", type=Path, default=HERE / "workloads")
    parser.add_argument("--only", default="*", help="glob over workload names")
    parser.add_argument("--without", action="append", default=[], help="a contender to leave out")
    parser.add_argument("--scale", type=float, default=1, help="1 is 60 to 500 MB a file")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    for rival in ("original", "peer", "by-hand"):
        parser.add_argument(f"--need-{rival}", type=float, default=0, help="least speed ratio")
    parser.add_argument(
        "--need-mean", type=float, default=0, help="least mean lead over the best peer"
    )
    args = parser.parse_args()
    if (args.need_peer or args.need_mean) and not args.python:
        sys.exit("--need-peer and --need-mean need --python")
    if args.need_original and not args.original:
        sys.exit("--need-original needs --original")

    CACHE.mkdir(exist_ok=True)
    programs = sorted(args.workloads.resolve().glob(f"{args.only}.szl"))
    leads: list[float] = []
    faults = [fault for program in programs for fault in run_workload(program, args, leads)]
    if leads:
        mean = statistics.geometric_mean(leads)
        print(f"{mean:.2f}x the speed of the best peer, as the geometric mean of {len(leads)}")
        if mean < args.need_mean:
            faults.insert(0, f"mean {mean:.2f}x, needs {args.need_mean:g}x")
    print("; ".join(faults) or f"{len(programs)} workloads agree and meet what was asked")
    sys.exit(1 if faults or not programs else 0)


if __name__ == "__main__":
    main()
