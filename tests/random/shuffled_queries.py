#!/usr/bin/env python3
"""Shuffles records and cuts them into other files, which changes what a query samples. That must
change no answer that does not ask about order, whether the pieces are read together, or saved one
by one and merged."""

import random
import re
import sys
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from query_driver import Cell, Failure, Row, Stopped, Szl, engine_flags, main
from query_records import Record, Records
from query_stages import Query

SIZES = [700, 450, 1200]


@lru_cache(maxsize=1)
def arrangements(records: Records) -> list[list[Path]]:
    """Several ways to share the records between files."""
    chance, rows = records.chance, records.rows

    def lacking(row: Record) -> int:
        return sum(value is None for value in row.values())

    def cut(name: str, order: list[Record]) -> list[Path]:
        ends = [0, *sorted(chance.sample(range(1, len(order)), chance.randint(1, 3))), len(order)]
        return [records.write(f"{name}{a}", order[a:b]) for a, b in pairwise(ends)]

    # Sorting by a field starts the input with hundreds of records that lack it, or are of one kind.
    names = chance.sample([name for name in rows[0] if name != "id"], 3)
    return [
        cut("shuffled", chance.sample(rows, len(rows))),
        cut("reversed", rows[::-1]),
        cut("emptiest", sorted(rows, key=lacking, reverse=True)),
        *(cut(name, sorted(rows, key=lambda row: str(row[name] or ""))) for name in names),
    ]


def save_each(chance: random.Random, query: Query, pieces: list[Path], szl: Szl) -> list[str]:
    """A piece that lacks a field altogether is refused, until the query tests for that field."""
    saved = [f"{piece.name}.saved" for piece in pieces]
    text = query.text
    while True:
        try:
            for piece, result in zip(pieces, saved, strict=True):
                szl.run(
                    "query", text, *query.flags, piece, f"--save={result}", *engine_flags(chance)
                )
            return saved
        except Stopped as stop:
            missing = re.search("no record had the field `(.*?)`", str(stop))
            if missing is None:
                raise
            field = re.sub(r"\.(\w+)", r'["\1"]', missing[1])
            if (test := f"where true or def({field}) | ") in text:
                raise
            text = test + text


def check(chance: random.Random, records: Records, szl: Szl) -> None:
    query = Query(chance, records, may_ask_order=False)

    def require(rows: list[Row]) -> None:
        if query.is_in_input_order:
            for each in (rows, wanted):
                each.sort(key=lambda row: repr(sorted(row.items())))
        for row, other in zip(rows, wanted, strict=False):
            if row != other:
                raise Failure(f"there is the row {row}\n  in place of {other}")
        if len(rows) != len(wanted):
            raise Failure(f"there are {len(rows)} rows, not {len(wanted)}")

    command = ["query", query.text, *query.flags]
    wanted = szl.rows(*command, records.path, *query.printing_flags)
    pieces = chance.choice(arrangements(records))
    # The comparisons below would hold for a szl that read nothing.
    if szl.rows("query", "count", *pieces) != [{"count": Cell(str(len(records.rows)))}]:
        raise Failure(f"the pieces do not count as {len(records.rows)} records")
    require(szl.rows(*command, *pieces, *query.printing_flags, *engine_flags(chance)))
    if query.is_grouped and query.can_be_merged:
        saved = save_each(chance, query, pieces, szl)
        szl.run("merge", *chance.sample(saved, len(saved)), "--save=merged")
        require(szl.rows("dump", "merged", "--effects=run", *query.printing_flags))


if __name__ == "__main__":
    sys.exit(main(__doc__, check, SIZES, count=100))
