#!/usr/bin/env python3
"""Asks szl and DuckDB the same random questions of records with absent values and dirty numbers."""

import math
import random
import re
import shlex
import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import duckdb
from query_driver import Cell, Failure, Row, Stopped, Szl, engine_flags, main
from query_records import Records
from query_stages import STOPS, Query

# The largest is enough to spill under a small --memory_limit.
SIZES = [300, 40, 400, 300, 600, 300, 12, 300, 500, 300, 6000]


def is_same(kind: str, cell: Cell | None, theirs: Any) -> bool:
    if cell is None or theirs is None:
        return cell is None and theirs is None
    if kind != "text" and cell.is_quoted != (kind in ("string", "time")):
        return False
    ours = cell.text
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


def check_quotes(name: str, cells: list[Cell]) -> None:
    """A column of text is one of numbers, or of bools, if every value is plainly written so."""

    def are_all(pattern: str) -> bool:
        return all(re.fullmatch(pattern, cell.text) for cell in cells)

    if are_all(r"-?[1-9]\d{0,14}|0") or are_all("true|false"):
        if any(cell.is_quoted for cell in cells):
            raise Failure(f"`{name}` should have no quotes")
    elif not are_all(r"-?(0|[1-9]\d*)(\.\d+)?(e\d+)?") and not all(c.is_quoted for c in cells):
        raise Failure(f"`{name}` should be in quotes")


def compare(query: Query, rows: list[Row], wanted: list[tuple[Any, ...]]) -> None:
    columns = query.scope.columns
    for number, (row, cells) in enumerate(zip(rows, wanted, strict=False), 1):
        if query.lists_kept_fields or query.prints_own_json:
            row.update(dict.fromkeys(columns.keys() - row.keys()))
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
    for name, column in columns.items():
        if column.base == "text" and not query.prints_own_json:
            check_quotes(name, [cell for row in rows if (cell := row[name])])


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


def answered_query(
    chance: random.Random, records: Records
) -> tuple[Query, list[tuple[Any, ...]] | None]:
    """A query and DuckDB's rows, or None if it must stop. Few have no rows, which shows little."""
    while True:
        query = Query(chance, records)
        try:
            rows = records.database.execute(query.sql).fetchall()
        except duckdb.Error as error:
            if STOPS in str(error).splitlines()[0]:
                return query, None
            raise Failure(f"DuckDB could not answer {query.text}: {error}") from error
        if rows or chance.random() < 0.2:
            return query, rows


def lacks_field(query: Query, records: Records, message: str) -> bool:
    """Whether the message rightly says that none of the texts that were extracted had a field."""
    missing = re.search("no record had the field `(route|cost)`", message)
    if missing is None or not query.extracted_texts:
        return False
    texts = records.database.execute(query.with_tables(" UNION ".join(query.extracted_texts)))
    return not any(missing[1] in text for (text,) in texts.fetchall())


def check(chance: random.Random, records: Records, szl: Szl) -> None:
    query, wanted = answered_query(chance, records)
    try:
        rows = ask(chance, query, records, szl)
    except Stopped as stop:
        if wanted is None and any(cause in str(stop) for cause in ("oops", "12abc", "zero")):
            return
        if lacks_field(query, records, str(stop)):
            return
        raise
    if wanted is None:
        raise Failure("it should have stopped")
    compare(query, rows, wanted)


if __name__ == "__main__":
    sys.exit(main(__doc__, check, SIZES, count=400))
