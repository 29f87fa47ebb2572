"""Random records with absent values and dirty numbers, as files for szl and as tables of DuckDB."""

import csv
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

FORMATS = ("csv", "json", "logfmt", "parquet")

# Each value is text, None, or a list or dict of them. A map is a list of its entries.
Record = dict[str, Any]

# What these formats cannot hold as text, since to them it means absent.
NULL_MARKS = {"csv": "", "logfmt": "-"}

# A query samples 200 records, so it cannot foresee what first comes after this many.
LATE = 250


@dataclass(frozen=True)
class Field:
    holds: str  # The kind, of those in query_expressions.py, that all its values can be read as.
    values: list[str | None]
    declared: str = "VARCHAR"  # Its type in Parquet.


def words(text: str) -> list[str | None]:
    return [*text.split(), None]


TIMES = """2025-03-14T08:00:00Z 2025-03-14T08:14:59.999Z 2025-03-14T09:15:00+02:00
    2025-03-13T23:59:59Z 2025-03-14T03:00:00-05:00 2025-03-16T00:00:00.000001Z"""
FIELDS = {
    "a": Field("int", ["-3", "0", "1", "2", "7", "1000"], "BIGINT"),
    "b": Field("int", words("0 1 5 40 -40 500"), "BIGINT"),
    "x": Field("quarter", words("-1.5 0.25 2.0 0.0 99.75"), "DOUBLE"),
    "flag": Field("bool", words("true false"), "BOOLEAN"),
    "ts": Field("time", words(TIMES), "TIMESTAMPTZ"),
    "seen": Field("time", [*words(TIMES + " - 2025-03-14"), "2025-03-14 08:00:00"]),
    "epoch": Field("time", words("1741939200 1741939200123 1741942800000001 1741852800 NA")),
    "took": Field("duration", words("1.5ms 2m30s 90s 250ms 1h 0s -")),
    "code": Field("int", [*words("007 7 01234 1234 -3 10 9 NA - N/A null"), ""]),
    "big": Field(
        "big",
        words(
            """9007199254740992 9007199254740993 9223372036854775807 -9223372036854775809
            18446744073709551615 18446744073709551616 18446744073709551617 5 NA"""
        ),
    ),
    "ver": Field("float", words("1.1 1.10 1.9 2 2.0 0.1 0.3 1e3 -0.5 2.675 1.005 NaN")),
    "ms": Field("quarter", words("3 12 12 100 -")),
    "wide": Field("mixed", words("9007199254740993 9007199254740992 18446744073709551617 1.10 2")),
    "s": Field("", [*words("ann bob Bob Zoë NA 007 7 a=b"), "a b", 'say "hi", ok', ""]),
    "verb": Field("", ["GET", "PUT", "get it"]),
    "junk": Field("junk", words("1 20 300 4 50 oops 12abc -")),
    "mix": Field("", words("10 9 9.5 -1 abc Abc true false 2025-03-14T08:00:00Z 2025-01-01")),
    "rare": Field("int", [None] * 400 + ["3", "04"]),
    "late": Field("", [None]),
    "csl": Field("", words("a,b,c b 10,9 a,,a")),
    "msg": Field("", ["from 10.0.0.7 in 12", "from ann in 007", "from 10.0.0.7", "bye", None]),
    "payload": Field(
        "",
        [
            *words(
                '{"route":"/a","cost":5} {"route":"/b","cost":"07"} {"cost":null} {"route":1.10}'
            ),
            "no object",
        ],
    ),
    "pairs": Field("", ["route=/a cost=5", 'route="/b c" cost=NA', "cost=012", "no pairs", None]),
}
LATE_VALUES = {"ms": ["12.5", "0.25"], "late": ["new", "5", "05"], "mix": ['{"k":1}', "[1,2]"]}

# As SQL declares them. N is BIGINT in Parquet, and otherwise text.
NESTED = {
    "req": "STRUCT(n N, who VARCHAR)",
    "tags": "VARCHAR[]",
    "nums": "N[]",
    "items": "STRUCT(name VARCHAR, n N)[]",
    "labels": "STRUCT(key VARCHAR, value N)[]",
}

# The side file of a join. A row may be there twice.
OWNERS = [
    {"s": key, "owner": owner, "weight": weight}
    for key, owner, weight in [
        ("ann", "red", "2"),
        ("Zoë", "blue", None),
        ("007", "red", "010"),
        ("1234", None, "5"),
        ("1.10", "green", "NA"),
        ("GET", "blue", "1"),
        ("1", "10", "3"),
        ("ann", "red", "2"),
    ]
]


def nested_values(chance: random.Random) -> Record:
    def number() -> str | None:
        return chance.choice(words("1 2 10 -7"))

    def name() -> str | None:
        return chance.choice(words("ann bob 10 9"))

    def some() -> range:
        return range(chance.randrange(4))

    keys = chance.sample(["app", "5xx", "10", "9"], len(some()))
    values = {
        "req": {"n": number(), "who": name()},
        "tags": [name() for _ in some()],
        "nums": [number() for _ in some()],
        "items": [{"name": name(), "n": number()} for _ in some()],
        "labels": [{"key": key, "value": number()} for key in keys],
    }
    return {key: value if chance.random() < 0.8 else None for key, value in values.items()}


def json_text(value: Any, chance: random.Random) -> str:
    """Text that JSON could hold without quotes mostly has none, and nulls are mostly left out."""
    if isinstance(value, list):
        return "[" + ",".join(json_text(each, chance) for each in value) + "]"
    if isinstance(value, dict):
        kept = [key for key in value if value[key] is not None or chance.random() < 0.1]
        return "{" + ",".join(f'"{key}":{json_text(value[key], chance)}' for key in kept) + "}"
    is_bare = re.fullmatch(r'-?(0|[1-9]\d*)(\.\d+)?(e\d)?|true|false|\{"k.*|\[.*', value or "")
    return str(value) if is_bare and chance.random() < 0.8 else json.dumps(value)


def json_line(record: Record, chance: random.Random) -> str:
    labels = record.get("labels")
    if labels is None:
        return json_text(record, chance) + "\n"
    # A null in a map is an entry, so it cannot be left out.
    entries = ",".join(f'"{each["key"]}":{each["value"] or "null"}' for each in labels)
    others = {key: value for key, value in record.items() if key != "labels"}
    return json_text(others, chance)[:-1] + f',"labels":{{{entries}}}}}\n'


def logfmt_line(record: Record) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False) if re.search('[ "=]|^$', text) else text

    return " ".join(f"{key}={quoted(text)}" for key, text in record.items() if text is not None)


class Records:
    """The tables `records` and `owners` of `database`, and the same in files in `folder`."""

    def __init__(self, seed: int, size: int, folder: Path) -> None:
        self.chance = chance = random.Random(seed)
        self.format = FORMATS[seed % len(FORMATS)]
        self.is_nested = self.format in ("json", "parquet") and chance.random() < 0.7
        self.zone = chance.choice(["UTC", "UTC", "Asia/Kolkata", "America/New_York"])
        self.folder = folder
        self.rows = [self.new_record(index, size) for index in range(size)]

        self.database = duckdb.connect(config={"threads": 1})
        self.database.execute(f"SET TimeZone = '{self.zone}'")
        self.types = dict.fromkeys(["id", *FIELDS], "VARCHAR") | (NESTED if self.is_nested else {})
        self.load("records", self.rows, self.types)
        self.load("owners", OWNERS, dict.fromkeys(OWNERS[0], "VARCHAR"))
        self.write_csv(folder / "owners.csv", OWNERS, list(OWNERS[0]))
        self.path = self.write("records", self.rows)

    def new_record(self, index: int, size: int) -> Record:
        record: Record = {"id": str(index)}
        for name, field in FIELDS.items():
            late = LATE_VALUES.get(name, []) if index >= LATE else []
            record[name] = self.chance.choice([*field.values, *late])
            if record[name] == NULL_MARKS.get(self.format):
                record[name] = None
            # A field that no record has is an error.
            if index == size - 1 and record[name] is None:
                record[name] = next(filter(None, [*field.values, *LATE_VALUES.get(name, [])]))
        return record | (nested_values(self.chance) if self.is_nested else {})

    def load(self, table: str, rows: list[Record], types: dict[str, str]) -> None:
        path = self.folder / f"{table}.json"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        columns = {name: re.sub(r"\bN\b", "VARCHAR", kind) for name, kind in types.items()}
        self.database.execute(
            f"CREATE TABLE {table} AS FROM read_json('{path}', columns = {columns})"
        )

    def write(self, name: str, rows: list[Record]) -> Path:
        """Writes some of the records, in this order, to a file of their format."""
        path = self.folder / f"{name}-input.{self.format}"
        if self.format == "csv":
            self.write_csv(path, rows, list(self.types))
        elif self.format == "parquet":
            self.write_parquet(path, rows)
        elif self.format == "json":
            path.write_text("".join(json_line(row, self.chance) for row in rows), encoding="utf-8")
        else:
            path.write_text("".join(logfmt_line(row) + "\n" for row in rows), encoding="utf-8")
        return path

    @staticmethod
    def write_csv(path: Path, rows: list[Record], names: list[str]) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, names, lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)

    def write_parquet(self, path: Path, rows: list[Record]) -> None:
        types = self.types | {name: field.declared for name, field in FIELDS.items()}
        cells = {
            name: name + "::" + re.sub(r"\bN\b", "BIGINT", kind)
            for name, kind in (types | {"id": "BIGINT"}).items()
        }
        if self.is_nested:
            cells["labels"] = f"map_from_entries({cells['labels']})"
        columns = ", ".join(f"{cell} AS {name}" for name, cell in cells.items())
        ids = json.dumps([row["id"] for row in rows])
        self.database.execute(
            f"""COPY (SELECT {columns} FROM records JOIN unnest('{ids}'::JSON::VARCHAR[])
                WITH ORDINALITY AS wanted(id, place) USING (id) ORDER BY place)
                TO '{path}' (ROW_GROUP_SIZE 2048)"""
        )
