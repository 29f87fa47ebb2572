#!/usr/bin/env python3
"""Time questions beside DuckDB, ClickHouse and Polars, and check that all agree.

Run it with a Python that has `pip install duckdb chdb polars pyarrow numpy`. Every contender is
pinned to the same cores, and its figure is its best wall time. szl is timed as a whole process, and
an engine from when it is loaded. The first run makes 2.7 GB of data in the temporary folder.
"""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
DATA = Path(tempfile.gettempdir()) / "szl-questions"
PEERS = ("duckdb", "clickhouse", "polars")
TOO_SLOW_TO_REPEAT = 5.0  # seconds
Job = dict[str, Any]


@dataclass
class Answer:
    """What is compared of an output: its rows, a hash of its text, and totals of its numbers."""

    rows: int
    text: int = 0
    totals: tuple[float, ...] = ()


def load_engine(engine: str, text: str, path: str, output: str, out: str) -> Callable[[], object]:
    cores = len(os.sched_getaffinity(0))
    sql = text.replace("INPUT", path)
    if engine == "duckdb":
        import duckdb

        connection = duckdb.connect()
        connection.execute(
            f"SET threads={cores}; SET TimeZone='UTC'; SET enable_progress_bar=false"
        )
        how = "DELIMITER '\t', HEADER false, QUOTE ''" if output == "tsv" else f"FORMAT {output}"
        return lambda: connection.execute(f"COPY ({sql}) TO '{out}' ({how})")
    if engine == "clickhouse":
        from chdb.session import Session

        session = Session()
        session.query(f"SET max_threads={cores}, input_format_parallel_parsing={int(cores > 1)}")
        forms = {
            "tsv": "TSVRaw",
            "csv": "CSVWithNames",
            "json": "JSONEachRow",
            "parquet": "Parquet",
        }
        return lambda: Path(out).write_bytes(session.query(sql, forms[output]).bytes())
    os.environ["POLARS_MAX_THREADS"] = str(cores)
    import polars

    def job() -> None:
        frame = eval(text, {"pl": polars, "INPUT": path}).collect(engine="streaming")
        if output == "tsv":
            frame.write_csv(out, separator="\t", include_header=False, quote_style="never")
        else:
            getattr(frame, "write_" + output.replace("json", "ndjson"))(out)

    return job


def measure(who: str, job: Job, out: Path, args: argparse.Namespace) -> float:
    path, output = str(DATA / job["input"]), job.get("output", "tsv")
    pin = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[: args.cores]))]
    if who != "szl":
        engine = [
            sys.executable,
            str(HERE / "run.py"),
            "engine",
            who,
            job[who],
            path,
            output,
            str(out),
        ]
        return float(subprocess.run(pin + engine, capture_output=True, check=True).stdout)
    what = ["query", job["query"]] if "query" in job else ["run", "-e", job["program"]]
    flags = [*job.get("flags", []), f"--output_format={output}", "--noformula_guard"]
    with out.open("wb") as file:
        start = time.perf_counter()
        subprocess.run(
            [*pin, args.szl, *what, *flags, path], stdout=file, stderr=subprocess.PIPE, check=True
        )
        return time.perf_counter() - start


def cell(text: str) -> tuple[str, float]:
    """Takes away the differences in how times, numbers and absent values are written."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return re.sub(r"\D", "", text).ljust(14, "0")[:14], 0
    try:
        return "", float(text)
    except ValueError:
        return ("" if text == "\\N" else text), 0


def read_answer(who: str, job: Job, out: Path) -> Answer:
    if job.get("output") == "parquet":
        import pyarrow.parquet

        return Answer(pyarrow.parquet.read_metadata(out).num_rows)
    data = out.read_bytes()
    has_header = who == "szl" and "output" not in job and "stdout" not in job.get("program", "")
    rows = data.count(b"\n") - has_header
    if job.get("compare") == "count":
        return Answer(rows)
    lines = data.decode().split("\n")[has_header:-1]
    if rows > 100_000:
        lines = [line for line in lines if "00\t" in line[: line.index("\t") + 1]]
    text, totals = 0, defaultdict[int, float](float)
    for line in lines:
        cells = [cell(part) for part in line.split("\t")]
        mark = zlib.crc32("|".join(word for word, _ in cells).encode())
        text += mark
        # The second total is weighted by the row's key, so a number in the wrong row shows.
        weight = (1 + mark % 7) * (1 + cells[0][1] % 5) if rows > 1 else 1
        for i, (_, number) in enumerate(cells):
            totals[2 * i] += number
            totals[2 * i + 1] += number * weight
    return Answer(rows, text, tuple(totals.values()))


def agree(a: Answer, b: Answer, tolerance: float) -> bool:
    return (a.rows, a.text, len(a.totals)) == (b.rows, b.text, len(b.totals)) and all(
        math.isclose(x, y, rel_tol=tolerance) for x, y in zip(a.totals, b.totals, strict=True)
    )


def race(job: Job, args: argparse.Namespace, faults: list[str]) -> float:
    """Prints the job's row, and returns szl's lead over the best peer."""
    path = DATA / job["input"]
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        file.read_bytes()  # Into the page cache.
    best: dict[str, float] = {}
    answers: dict[str, Answer] = {}
    contenders = ["szl", *(peer for peer in PEERS if peer in job)]
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(args.runs):
            for who in contenders:
                out = Path(folder) / who
                best[who] = min(best.get(who, math.inf), measure(who, job, out, args))
                answers[who] = answers.get(who) or read_answer(who, job, out)
            peer = min(seconds for who, seconds in best.items() if who != "szl")
            contenders = [
                who
                for who in contenders
                if best[who] < TOO_SLOW_TO_REPEAT and (who == "szl" or best[who] < 1.5 * peer)
            ]
    faults += [
        f"{job['name']}: {who} gives another answer"
        for who, answer in answers.items()
        if not agree(answers["szl"], answer, job.get("tolerance", 1e-7))
    ]
    cells = " | ".join(f"{who} {seconds:.3f}" for who, seconds in best.items())
    print(f"{job['name']:26} {peer / best['szl']:5.2f}x  {cells}", flush=True)
    return peer / best["szl"]


def main() -> None:
    if sys.argv[1:2] == ["engine"]:
        work = load_engine(*sys.argv[2:])
        start = time.perf_counter()
        work()
        print(time.perf_counter() - start, flush=True)
        os._exit(0)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", required=True, help="the binary under test")
    parser.add_argument("--jobs", type=Path, default=HERE / "jobs.toml")
    parser.add_argument("--only", default="", help="a pattern for the names of jobs or groups")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if not DATA.exists():
        partial = DATA.with_suffix(".partial")
        subprocess.run([sys.executable, HERE / "make_data.py", partial], check=True)
        partial.rename(DATA)

    suite = tomllib.loads(args.jobs.read_text())
    args.szl = Path(args.szl).resolve()
    os.chdir(DATA)  # Where a join finds its file.
    leads, faults = defaultdict[str, list[float]](list), list[str]()
    for job in suite["job"]:
        if re.search(args.only, f"{job['name']} {job['group']}"):
            try:
                leads[job["group"]].append(race(job, args, faults))
            except subprocess.CalledProcessError as error:
                faults.append(f"{job['name']}: {error.stderr.decode().strip()[:200]}")
    means = {group: statistics.geometric_mean(each) for group, each in leads.items()}
    for group, mean in means.items():
        won = sum(lead >= 1 for lead in leads[group])
        target = suite["targets"][group]
        print(f"{group}: {mean:.2f}x, target {target}x; wins {won} of {len(leads[group])}")
    print(*faults, sep="\n")
    overall = statistics.geometric_mean(lead for each in leads.values() for lead in each)
    print(
        f"{overall:.2f}x in all; "
        + ", ".join(f"{g} {m:.2f}x" for g, m in means.items())
        + f"; {len(faults)} faults"
    )
    sys.exit(bool(faults) or any(mean < suite["targets"][group] for group, mean in means.items()))


if __name__ == "__main__":
    main()
