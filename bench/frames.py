#!/usr/bin/env python3
"""Time the Python module on a Polars frame beside Polars, and on an iterator beside Counter."""

import collections
import importlib
import random
import timeit
from collections.abc import Callable
from functools import partial

import polars as pl

ROWS = 10_000_000
szl = importlib.import_module("szl")  # From the wheel, which need not be there to check types.


def compare(title: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    own, other = (min(timeit.repeat(work, number=1, repeat=3)) for work in (ours, theirs))
    print(f"{title}: {own:.3f} s beside {other:.3f} s, {own / other:.2f}x the time")


def ask(query: str, frame: object) -> object:
    return szl.query(query, frame).to_polars()


def main() -> None:
    number = pl.int_range(ROWS).hash(1)
    frame = pl.select(
        route=pl.format("/api/{}", number % 100),
        status=(number // 100 % 5 * 100 + 100).cast(pl.Int32),
        user=(number // 500 % 100_000).cast(pl.Int64),
        ms=(number // 7 % 100_000).cast(pl.Float64) / 100,
    )
    for key in ("status", "route", "user"):
        query = f"count, mean(ms) by {key}"
        twin = frame.lazy().group_by(key).agg(pl.len(), pl.col("ms").mean())
        compare(query, partial(ask, query, frame), twin.collect)

    dice = random.Random(1)
    lines = [f"/api/items/{dice.randrange(10_000)}" for _ in range(ROWS // 2)]
    compare(
        "count by line",
        lambda: szl.query("count by line", iter(lines), format="lines").rows(),
        lambda: collections.Counter(iter(lines)),
    )


if __name__ == "__main__":
    main()
