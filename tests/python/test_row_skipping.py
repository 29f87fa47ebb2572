"""Rows of columns that are skipped, or run as one, give the answers of looking at each row."""

import json
import math
import operator
import os
import random
import struct
import subprocess
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

ZONE = ZoneInfo("Europe/Berlin")
START = datetime(2025, 3, 29)  # The clocks go forward on the next day.
WORDS = ["", "a", "ab", "ba", "café", "a word that no view can hold", "a\0b"]
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
SEARCHES = {"contains": operator.contains, "startswith": str.startswith, "endswith": str.endswith}
LAYOUTS = [
    {},
    {"write_statistics": False},
    {"use_dictionary": False, "data_page_version": "2.0", "write_batch_size": 50},
    {"dictionary_pagesize_limit": 40, "data_page_size": 64, "write_batch_size": 20},
]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def attempt(*arguments):
    command = [os.environ["SZL"], *arguments, "--timezone=Europe/Berlin"]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def answer(query, path):
    done = attempt("query", query, path, "--output_format=json")
    assert done.returncode == 0, (query, done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def make_rows(dice, count):
    def row(i):
        def seldom_null(value):
            return None if dice.random() < (0, 0.2, 1, 0)[i // 400 % 4] else value

        return {
            "id": i,
            "rising": i // 300,
            "small": seldom_null(dice.randint(-3, 3)),
            "real": seldom_null(dice.choice([-1.5, 0.0, i // 500, math.nan])),
            "word": seldom_null(dice.choice(WORDS[: 2 + i // 200])),
            "ok": seldom_null(i % 3 == 0),
            "day": START.date() + timedelta(days=i // 250),
            "at": (START + timedelta(minutes=2 * i)).replace(tzinfo=UTC),
            "wall": START + timedelta(hours=i // 20 * 7),
            "bulk": dice.randbytes(60).hex(),
        }

    return [row(i) for i in range(count)]


def table_of(rows):
    table = pa.Table.from_pylist(rows)
    return table.set_column(2, "small", table["small"].cast(pa.int8()))


def as_read(value):
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=ZONE)
    return datetime(*value.timetuple()[:3], tzinfo=ZONE) if isinstance(value, date) else value


def make_test(dice, rows):
    field = dice.choice(["rising", "small", "real", "word", "word", "ok", "day", "at", "wall"])
    if dice.random() < 0.1:
        return f"present({field})", lambda row: row[field] is not None
    if field == "ok":
        return "ok", lambda row: row["ok"]
    name, holds = dice.choice(list(COMPARISONS.items()))
    if field == "word":
        constant = as_read(dice.choice(WORDS))
        spelt = f'"{constant}"'
        name, holds = dice.choice([(name, holds), *SEARCHES.items()])
    elif field in ("day", "at", "wall"):
        constant = as_read(dice.choice(rows)[field]).astimezone(UTC)
        spelt = f'time("{constant.isoformat()}")'
    else:
        constant = dice.choice([-2, 0, 1, 1.5, 3, 300])
        spelt = str(constant)
    text = f"{name}({field}, {spelt})" if name in SEARCHES else f"{field} {name} {spelt}"

    def test(row):
        if (value := as_read(row[field])) is None:
            return None
        return holds(value.astimezone(UTC) if isinstance(value, datetime) else value, constant)

    return text, test


def make_condition(dice, rows, depth):
    """Its text, and a function that gives True, False, or None for absent."""
    form = dice.choice(["test", "not", "and", "and", "or"]) if depth else "test"
    if form == "test":
        return make_test(dice, rows)
    a, left = make_condition(dice, rows, depth - 1)
    if form == "not":
        return f"not ({a})", lambda row: None if left(row) is None else not left(row)
    b, right = make_condition(dice, rows, depth - 1)
    settles = form == "or"

    def test(row):
        sides = (left(row), right(row))
        return settles if settles in sides else None if None in sides else not settles

    return f"({a}) {form} ({b})", test


@pytest.mark.parametrize("seed", range(int(os.environ.get("SZL_SEEDS", 8))))
def test_random_conditions(seed):
    dice = random.Random(seed)
    rows = make_rows(dice, 1700)
    layout = LAYOUTS[seed % len(LAYOUTS)]
    pq.write_table(
        table_of(rows), "rows.parquet", row_group_size=dice.choice([200, 1000]), **layout
    )
    pyarrow.feather.write_feather(table_of(rows), "rows.arrow", chunksize=700)
    with pa.ipc.new_stream("rows.arrows", table_of(rows).schema) as stream:
        stream.write_table(table_of(rows))
    for path in ["rows.parquet"] * 6 + ["rows.arrow", "rows.arrows"]:
        text, test = make_condition(dice, rows, dice.randint(0, 2))
        passing = [row for row in rows if test(row)]
        # The first can run equal rows as one, and the second reads its bulk only for some rows.
        counted = answer(f"count by small where {text}", path)
        wanted = Counter(row["small"] for row in passing)
        assert {row.get("small"): row["count"] for row in counted} == wanted, text
        listed = answer(f"id, bulk where {text}", path)
        assert listed == [{"id": row["id"], "bulk": row["bulk"]} for row in passing], text


@pytest.mark.parametrize("write", [pq.write_table, pyarrow.feather.write_feather])
def test_equal_rows_count_once_each(write):
    dice = random.Random(1)
    rows = [(dice.choice(["x", "y", None]), dice.choice([-9, 4, 2**40, None])) for _ in range(4000)]
    rows += [("z", dice.choice([1, 2, None])) for _ in range(140_000)]
    rows.reverse()
    keys, values = zip(*rows, strict=True)
    write(pa.table({"k": pa.array(keys).dictionary_encode(), "n": values}), "rows")
    found = answer("count, sum(n), min(n), unique(n), median(n), last(n) by k", "rows")
    merged = answer("count, sum(n), min(n), unique(n), median(n) by k", "rows")
    assert len(found) == 4
    for row, other in zip(found, merged, strict=True):
        own = [n for k, n in rows if k == row.get("k")]
        present = [n for n in own if n is not None]
        assert (row["count"], row["sum_n"], row["min_n"]) == (len(own), sum(present), min(present))
        assert (row["unique_n"], row.pop("last_n")) == (len(set(present)), present[-1])
        assert other == row


def damage_footer(path, old, new):
    data = bytearray(Path(path).read_bytes())
    footer = len(data) - 8 - struct.unpack("<I", data[-8:-4])[0]
    assert old in data[footer:]
    data[footer:] = data[footer:].replace(old, new)
    Path(path).write_bytes(data)


@pytest.mark.parametrize(
    ("layout", "values", "damaged"),
    [("<q", [1001, 1002, 1003], 5000), ("<d", [1001.0, 1002.0, 1003.0], math.nan)],
)
def test_statistics_that_cannot_be_true_are_ignored(layout, values, damaged):
    pq.write_table(pa.table({"n": values}), "n.parquet")
    damage_footer("n.parquet", struct.pack(layout, values[0]), struct.pack(layout, damaged))
    assert answer("count where n == 1002", "n.parquet") == [{"count": 1}]


def test_group_that_is_ruled_out_is_not_read():
    pq.write_table(pa.table({"n": range(2000)}), "n.parquet", row_group_size=1000)
    with open("n.parquet", "r+b") as file:
        file.seek(5)
        file.write(b"\xff" * 64)
    assert answer("count where n >= 1500", "n.parquet") == [{"count": 500}]
    assert "row group 1 is damaged" in attempt("query", "count where n > 5", "n.parquet").stderr


def failure(program):
    table = "t: table sum of int;"
    done = attempt("run", "--format=parquet", "-e", table + program, "rows.parquet")
    assert done.returncode == 1, done.stdout
    return done.stderr


@pytest.mark.parametrize("bulk", ["", ", bulk: string"])
def test_failure_names_its_record(bulk):
    pq.write_table(table_of(make_rows(random.Random(1), 900)), "rows.parquet", row_group_size=400)
    convert = f'type R = {{id: int, rising: int{bulk}}}; r := R(input, "parquet");'
    assert "rows.parquet:701:" in failure(f"{convert} if (r.id > 650) emit t <- 1 / (r.id - 700);")
    convert = 'type R = {rising: int}; r := R(input, "parquet");'
    assert "rows.parquet:601:" in failure(f"{convert} emit t <- 1 / (r.rising - 2);")


def test_row_that_would_fail_is_not_skipped():
    early = [datetime(1969, 1, 1, tzinfo=UTC), datetime(1971, 1, 1, tzinfo=UTC)]
    pq.write_table(pa.table({"a": [1, 2], "b": [5, None], "at": early}), "rows.parquet")
    never = "if (r.a == 9) emit t <- 1;"
    assert "`b` is null" in failure('type R = {a: int, b: int}; r := R(input, "parquet");' + never)
    assert "1969" in failure('type R = {a: int, at: time}; r := R(input, "parquet");' + never)
    convert = 'type R = {a: int}; r := R(input, "parquet");'
    assert "zero" in failure(convert + "if (1 / (r.a - 2) > 0 && r.a == 9) emit t <- 1;")


@pytest.mark.parametrize(
    ("body", "total"),
    [
        ("if (r.a < 2 || r.b == 5) return; emit t <- r.a;", 5),
        ("if (r.a >= LEAST) { twice := 2 * r.a; if (r.b != 5) emit t <- twice; }", 6),
        ("if (r.a == 1) emit t <- 100; emit t <- r.a;", 110),
        ("if (r.a == 1) emit t <- 100; else emit t <- r.a;", 109),
        ("n := ?{ emit t <- 1; result 0; }; if (r.a == 1) emit t <- n;", 4),
    ],
)
def test_program_sees_every_row_that_it_acts_on(body, total):
    pq.write_table(pa.table({"a": [1, 2, 3, 4], "b": [6, None, 6, 5]}), "rows.parquet")
    start = "t: table sum of int; static LEAST := len({1, 2});"
    start += 'type R = {a: int, b: optional int}; r := R(input, "parquet");'
    done = attempt("run", "--format=parquet", "-e", start + body, "rows.parquet")
    assert done.stdout == f"t[] = {total}\n", done.stderr


def test_skipped_rows_keep_their_numbers_and_fields():
    os.mkdir("files")
    pq.write_table(pa.table({"a": [1, 2, 3]}), "files/1.parquet")
    pq.write_table(pa.table({"a": [4], "b": [5]}), "files/2.parquet")
    assert answer("count where b == 9", "files") == [{"count": 0}]
    program = 'type R = {a: int}; r := R(input, "parquet");'
    program += "if (r.a != 2) emit stdout <- string(input_key);"
    assert attempt("run", "--format=parquet", "-e", program, "files/1.parquet").stdout == "0\n2\n"


def test_partition_that_is_ruled_out_is_not_read():
    for day in (1, 2):
        os.makedirs(f"days/day={day}")
        pq.write_table(pa.table({"n": [day] * 50}), f"days/day={day}/part.parquet")
    with open("days/day=1/part.parquet", "r+b") as file:
        file.seek(5)
        file.write(b"\xff" * 16)
    assert answer("sum(n) where day == 2", "days") == [{"sum_n": 100}]
    assert "damaged" in attempt("query", "sum(n)", "days").stderr


@pytest.mark.parametrize("suffix", ["parquet", "json"])
def test_a_name_may_be_a_folder_for_some_files_and_a_column_in_others(suffix):
    def write(path, row):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        if suffix == "json":
            Path(f"{path}.json").write_text(json.dumps(row))
        else:
            pq.write_table(pa.Table.from_pylist([row]), f"{path}.parquet")

    for day in range(100):
        write(f"days/day={day}/part", {"n": 1})
    write("days/day=50.old", {"n": 10, "day": 2})
    write("days/old", {"n": 100, "day": 2})
    assert answer("sum(n) where day == 2", "days") == [{"sum_n": 111}]
    assert answer("sum(n) by day | sort -sum_n | limit 1", "days") == [{"day": 2, "sum_n": 111}]
    assert answer("sum(n) where day == 3", "days") == [{"sum_n": 1}]


NUMERIC_TYPES = [
    *(pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint32(), pa.uint64()),
    *(pa.float16(), pa.float32(), pa.float64(), pa.decimal128(9, 2), pa.decimal128(30, 2)),
]


@pytest.mark.parametrize("kind", NUMERIC_TYPES, ids=str)
def test_every_numeric_type_is_compared_by_value(kind):
    values = [0, 1, 1, 2, 3, None, 3, 3]
    if pa.types.is_floating(kind):
        values += [-0.0, 0.0, math.nan, 1.5, math.nan, math.nan, -math.inf, 2.5]
    table = pa.table({"x": pa.array(values, pa.float64()).cast(kind)})
    pq.write_table(table, "x.parquet", row_group_size=2)
    for name, holds in COMPARISONS.items():
        for constant in (0.0, 1, 1.5):
            wanted = sum(x is not None and holds(x, constant) for x in values)
            query = f"count where x {name} {constant}"
            assert answer(query, "x.parquet") == [{"count": wanted}], query
