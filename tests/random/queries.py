#!/usr/bin/env python3
"""Asks szl and DuckDB the same random questions of records with absent values and dirty numbers."""

import math
import random
import shlex
import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import duckdb
from query_driver import Failure, Row, Stopped, Szl, engine_flags, main
from query_records import Records
from query_stages import STOPS, Query

# The largest is enough to spill under a small --memory_limit.
SIZES = [300, 40, 400, 300, 600, 300, 12, 300, 500, 300, 6000]


def is_same(kind: str, ours: str | None, theirs: Any) -> bool:
    if ours is None or theirs is None:
        return ours is None and theirs is None
    match kind:
        case "text" | "string":
            return bool(ours == theirs)
        case "bool":
            return ours == str(theirs).lower()
        case "int" | "big" | "mixed":
            return bool(Decimal(ours) == theirs)
        case "quarter" | "float":
            return float(ours) == float(theirs)
        case "rough":
            return math.isclose(float(ours), theirs, rel_tol=1e-12, abs_tol=1e-8)
        case "duration":
            return math.isclose(float(ours), theirs / 1e9, rel_tol=1e-15)
        case _:
            epoch = datetime.fromtimestamp(0, UTC)
            return datetime.fromisoformat(ours) == epoch + timedelta(microseconds=theirs)


def compare(query: Query, rows: list[Row], wanted: list[tuple[Any, ...]]) -> None:
    columns = query.scope.columns
    for number, (row, cells) in enumerate(zip(rows, wanted, strict=False), 1):
        if row.keys() != columns.keys():
            raise Failure(f"the columns are {list(row)}, not {list(columns)}")
        for (name, column), cell in zip(columns.items(), cells, strict=True):
            try:
                agrees = is_same(column.base, row[name], cell)
            except (ArithmeticError, ValueError):  # It is not even of that kind.
                agrees = False
            if not agrees:
                raise Failure(f"`{name}` is {row[name]!r}, not {cell!r}, in row {number}: {row}")
    if len(rows) != len(wanted):
        raise Failure(f"there are {len(rows)} rows, not {len(wanted)}")


def ask(chance: random.Random, query: Query, records: Records, szl: Szl) -> list[Row]:
    """Mostly in one step, and otherwise by way of a saved result or of the query's program."""
    command = ["query", query.text, str(records.path), *query.flags]
    engine = engine_flags(chance)
    way = chance.random()
    if way < 0.2 and query.is_grouped:
        szl.run(*command, *engine, "--save=saved")
        return szl.rows("dump", "saved", "--effects=run", *query.printing_flags)
    command += query.printing_flags
    if way > 0.9:
        program = szl.run(*command, "--print_source", "--output_format=json")
        (records.folder / "program.szl").write_text(program, encoding="utf-8")
        flags = [word for word in shlex.split(program.splitlines()[1]) if word.startswith("--")]
        return szl.rows("run", "program.szl", records.path, *flags, *engine)
    return szl.rows(*command, *engine)


def check(chance: random.Random, records: Records, szl: Szl) -> None:
    query = Query(chance, records)
    try:
        wanted = records.database.execute(query.sql).fetchall()
    except duckdb.Error as error:
        if STOPS not in str(error).splitlines()[0]:
            raise Failure(f"DuckDB could not answer {query.text}: {error}") from error
        try:
            ask(chance, query, records, szl)
        except Stopped as stop:
            if any(cause in str(stop) for cause in ("oops", "12abc", "zero")):
                return
            raise
        raise Failure("it should have stopped") from None
    compare(query, ask(chance, query, records, szl), wanted)


if __name__ == "__main__":
    sys.exit(main(__doc__, check, SIZES, count=400))
