#!/usr/bin/env python3
"""Time two questions about an application's log on one core, and check the answers.

`count by level` runs beside peers that are given a pattern for the layout, and
`count by pattern(message)` beside Drain3. A peer takes part if this Python can import it, or it is
on the PATH. szl's times include its start and finding the layout; the libraries' do not.
"""

import argparse
import csv
import importlib.util
import io
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

Counts = dict[str, int]

LEVEL_PATTERN = r"^\d{4}-\S+ \S+ (\w+) "
USERS = ["ann", "bob", "cy", "dora", "eve", "fritz", "gus", "hana"]
# A weight, a level, a logger and a message.
KINDS = [
    (30, "INFO", "store.Blocks", "Received block blk_{big} of size {n} from /10.2.{byte}.{byte}"),
    (20, "INFO", "web.Requests", "GET /api/carts/{n}/items answered {byte} bytes in {byte} ms"),
    (15, "DEBUG", "store.Cache", "Evicted {byte} entries, and kept {n}"),
    (12, "INFO", "auth.Sessions", "Session opened for user {user} from 10.7.{byte}.{byte}"),
    (10, "INFO", "jobs.Runner", "Finished task {byte}.0 in stage {n}.0 (TID {big})"),
    (6, "DEBUG", "jobs.Runner", "Waiting for a free worker"),
    (4, "WARN", "store.Blocks", "Slow write to /data/{byte}/blk_{big}: {n} ms"),
    (2, "WARN", "auth.Sessions", "Wrong password for {user}, attempt {byte}"),
    (1, "ERROR", "web.Requests", "Cannot save basket {n}"),
]
TRACE = "java.io.IOException: reset\n\tat com.shop.Store.save(Store.java:41)\n"


def write_log(path: Path, entries: int) -> Counts:
    chance = random.Random(1)
    levels: Counter[str] = Counter()
    kinds = chance.choices(KINDS, [kind[0] for kind in KINDS], k=entries)
    with path.open("w") as out:
        for i, (_, level, logger, message) in enumerate(kinds):
            stamp = datetime.fromtimestamp(1_741_944_413 + i // 100, UTC)
            text = message.format(
                big=chance.getrandbits(60),
                n=chance.getrandbits(20),
                byte=chance.getrandbits(8),
                user=chance.choice(USERS),
            )
            out.write(
                f"{stamp:%F %T},{i % 100:02}0 {level} [pool-{i % 8}] com.shop.{logger}: {text}\n"
            )
            out.write(TRACE if level == "ERROR" else "")
            levels[level] += 1
    return dict(levels)


def counts_of(command: list[str | Path]) -> Counts:
    output = subprocess.check_output(command, text=True)
    return {row[0]: int(row[1]) for row in csv.reader(io.StringIO(output)) if row[1] != "count"}


def level_peers(log: Path) -> Iterator[tuple[str, Callable[[], Counts]]]:
    if shutil.which("mawk"):
        program = '/^[0-9]/ { n[$3]++ } END { for (level in n) print level "," n[level] }'
        yield "mawk", lambda: counts_of(["mawk", program, log])
    if importlib.util.find_spec("duckdb"):
        import duckdb

        lines = f"read_csv('{log}', columns={{line: text}}, delim='\x01', quote='', header=false)"
        query = f"select regexp_extract(line, '{LEVEL_PATTERN}', 1) as level, count(*) from {lines}"
        database = duckdb.connect(config={"threads": 1})
        yield (
            "DuckDB",
            lambda: dict(database.sql(query + " group by 1 having level != ''").fetchall()),
        )
    if importlib.util.find_spec("polars"):
        import polars as pl

        table = pl.scan_csv(log, has_header=False, separator="\x01", quote_char=None)
        levels = table.select(level=pl.nth(0).str.extract(LEVEL_PATTERN)).drop_nulls()
        yield "Polars", lambda: dict(levels.group_by("level").len().collect().iter_rows())


def best_time(run: Callable[[], Counts], runs: int) -> tuple[float, Counts]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = run()
        times.append(time.perf_counter() - start)
    return min(times), answer


def drain_time(log: Path) -> float:
    """With its defaults, and given the messages alone."""
    from drain3 import TemplateMiner
    from drain3.template_miner_config import TemplateMinerConfig

    with log.open() as lines:
        messages = [line.split(": ", 1)[1] for line in lines if line[0].isdigit()]
    miner = TemplateMiner(config=TemplateMinerConfig())
    start = time.perf_counter()
    for message in messages:
        miner.add_log_message(message)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", required=True)
    parser.add_argument("--entries", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["POLARS_MAX_THREADS"] = "1"

    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "app.log")
        levels = write_log(log, args.entries)

        def time_szl(query: str) -> tuple[float, Counts]:
            command = [args.szl, "query", query, log, "--threads=1", "--output_format=csv"]
            seconds, answer = best_time(lambda: counts_of(command), args.runs)
            print(f"{query}\n  szl     {seconds:7.3f} s")
            return seconds, answer

        ours, answer = time_szl("count by level")
        assert answer == levels, answer
        for name, run in level_peers(log):
            seconds, answer = best_time(run, args.runs)
            assert answer == levels, (name, answer)
            print(f"  {name:7} {seconds:7.3f} s  {seconds / ours:5.1f} times as long")

        ours, answer = time_szl("count by pattern(message)")
        assert (len(answer), sum(answer.values())) == (len(KINDS), args.entries), answer
        if importlib.util.find_spec("drain3"):
            seconds = drain_time(log)
            print(f"  Drain3  {seconds:7.3f} s  {seconds / ours:5.1f} times as long")


if __name__ == "__main__":
    main()
