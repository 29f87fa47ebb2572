"""Parquet and Arrow in the command, beside the libraries that write and read them."""

import gzip
import json
import os
import random
import subprocess
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import polars
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

NOON = datetime(2025, 3, 14, 12, 0, 0, 500, tzinfo=UTC)
ROWS = pa.table(
    {
        "Small": pa.array([-1, None], pa.int8()),
        "big": pa.array([2**64 - 1, 0], pa.uint64()),
        "ratio": pa.array([0.1, None], pa.float32()),
        "price": pa.array([Decimal("-0.05"), Decimal("12.50")], pa.decimal128(20, 2)),
        "at": pa.array([NOON, None], pa.timestamp("ns", "UTC")),
        "day": [date(2025, 3, 14), None],
        "name": pa.array(["a text that is not short, é", None]).dictionary_encode(),
        "raw": [b"\xff", b""],
        "ok": [True, False],
        "user": [{"id": 7, "tags": ["x", "y"]}, None],
        "sizes": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int32())),
        "hops": [[{"ms": 1.5}], []],
    }
)
ROW = """proto {small: int, big: uint, ratio: float, price: float, at: time, day: time,
    name: string, raw: bytes, ok: bool, user: proto {id: int, tags: array of string},
    sizes: map[string] of int, hops: array of proto {ms: float}}"""
WANTED = [
    {
        "small": -1,
        "big": 2**64 - 1,
        "ratio": 0.1,
        "price": -0.05,
        "at": "2025-03-14T12:00:00.000500Z",
        "day": "2025-03-14T00:00:00Z",
        "name": "a text that is not short, é",
        "raw": "\udcff",
        "ok": True,
        "user": {"id": 7, "tags": ["x", "y"]},
        "sizes": {"a": 1},
        "hops": [{"ms": 1.5}],
    },
    {"big": 0, "price": 12.5, "raw": "", "ok": False, "sizes": {}, "hops": []},
]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def attempt(*arguments, piped=b""):
    source = {"input": piped} if piped else {"stdin": subprocess.DEVNULL}
    return subprocess.run([os.environ["SZL"], *arguments], capture_output=True, **source)


def szl(*arguments, piped=b""):
    done = attempt(*arguments, piped=piped)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def refusal(*arguments):
    done = attempt(*arguments)
    assert done.returncode == 1
    return done.stderr.decode()


def write_stream(path):
    with pa.ipc.new_stream(path, ROWS.schema) as writer:
        writer.write(ROWS)


WRITERS = {
    "pyarrow": ("parquet", lambda path: pq.write_table(ROWS, path, compression="zstd")),
    "like Spark": (
        "parquet",
        lambda path: pq.write_table(ROWS, path, flavor="spark", store_schema=False),
    ),
    "DuckDB": ("parquet", lambda path: duckdb.from_arrow(ROWS).write_parquet(path)),
    "Arrow file": ("arrow", lambda path: pyarrow.feather.write_feather(ROWS, path)),
    "Arrow stream": ("arrow", write_stream),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_type_is_read(writer):
    name, write = WRITERS[writer]
    write("rows")
    program = f'type Row = {ROW}; emit stdout <- string(Row(input, "{name}"), "json");'
    job = ["run", f"--format={name}", "--timezone=UTC", "--check_leaks", "-e", program, "rows"]
    assert [json.loads(line) for line in szl(*job).splitlines()] == WANTED
    with open("starter.szl", "w") as starter:
        starter.write(szl("describe", "rows"))
    assert "records[] = 2" in szl("run", f"--format={name}", "starter.szl", "rows")


def test_an_instant_does_not_depend_on_the_zone_and_a_date_does():
    WRITERS["like Spark"][1]("rows")
    asked = ["min(int(at)), min(hourof(day))", "rows", "--timezone=Asia/Tokyo"]
    assert answer(*asked) == ["1741953600000500,0"]


@pytest.fixture
def many():
    frame = polars.DataFrame({"k": [f"key {n % 97}" for n in range(50_000)], "n": range(50_000)})
    frame.write_parquet("many", row_group_size=9_000)
    return frame


def test_row_groups_keep_their_order_and_numbers(many):
    program = """type R = {n: int};
        emit stdout <- format("%s %d", string(input_key), R(input, "parquet").n);"""
    job = ["run", "--format=parquet", "-e", program, "many", "--threads=4", "--native=always"]
    assert szl(*job) == "".join(f"{n} {n}\n" for n in range(50_000))
    assert szl(*job, "--begin_record=17999", "--num_records=2") == "17999 17999\n18000 18000\n"
    echo = ["run", "--format=parquet", "-e", "emit output <- input;", "many", "--num_records=1"]
    assert szl(*echo) == '{"k":"key 0","n":0}'


def test_pipes_compression_and_resuming(many):
    total = f"sum_n\n{many['n'].sum()}\n"
    with open("many", "rb") as file:
        stored = file.read()
    assert szl("query", "sum(n)", piped=stored) == total
    assert szl("query", "sum(n)", piped=gzip.compress(stored)) == total
    for _ in range(2):
        assert szl("query", "sum(n)", "many", "--resume=state") == total


@pytest.mark.parametrize("name", ["parquet", "arrow"])
def test_others_read_what_is_written(many, name):
    szl("query", "sum(n) by k", "many", f"--output_format={name}", "--output_dir=out")
    path = f"out/answer.{name}"
    wanted = many.group_by("k").agg(polars.col("n").sum()).sort("k").rows()
    assert (polars.read_parquet if name == "parquet" else polars.read_ipc)(path).rows() == wanted
    if name == "parquet":
        assert duckdb.read_parquet(path).fetchall() == wanted
        assert pq.read_schema(path).types == [pa.string(), pa.int64()]


def test_mistakes_are_named(many):
    def convert(fields):
        program = f'type R = {{{fields}}}; emit stdout <- string(R(input, "parquet"));'
        return refusal("run", "--format=parquet", "-e", program, "many")

    assert "give --format=parquet" in refusal("run", "-e", "emit output <- input;", "many")
    assert "`m`" in convert("m: int")
    assert "many:1: note" in convert("k: int")
    assert "cannot fill" in convert("n: array of int")


def test_damage_is_an_error_and_never_a_crash():
    pq.write_table(ROWS, "good", compression="none")
    with open("good", "rb") as file:
        good = file.read()
    chance = random.Random(1)
    job = ["run", "--format=parquet", "-e", "emit output <- input;", "bad"]
    for trial in range(60):
        bad = bytearray(good[: chance.randrange(len(good))] if trial < 5 else good)
        bad[chance.randrange(len(bad))] = chance.randrange(256)
        with open("bad", "wb") as file:
            file.write(bad)
        done = attempt(*job)
        assert done.returncode in ((1,) if trial < 5 else (0, 1))
        assert done.returncode == 0 or done.stderr.startswith(b"szl: error: bad: ")


@pytest.mark.parametrize("letters", ["ab", "aé\0"])
@pytest.mark.parametrize("form", ["parquet", "arrow"])
def test_rows_made_a_column_at_a_time_equal_those_made_one_by_one(tmp_path, form, letters):
    draw = random.Random(1)

    def column(make):
        return [None if draw.random() < 0.1 else make() for _ in range(20_000)]

    def text():
        return "".join(draw.choices(letters, k=draw.choice([0, 1, 12, 13, 40])))

    table = pa.table(
        {
            "s": column(text),
            "d": pa.array(column(text)).dictionary_encode(),
            "i": pa.array(column(lambda: draw.randint(-9, 9)), pa.int16()),
            "n": column(lambda: draw.randint(-(2**62), 2**62)),
            "f": column(draw.random),
            "b": column(lambda: draw.random() < 0.5),
            "t": column(lambda: NOON),
            "raw": [b""] * 20_000,
        }
    )
    path = tmp_path / "rows"
    (pq.write_table if form == "parquet" else pyarrow.feather.write_feather)(table, path)

    # A field of bytes makes each row be converted by itself.
    def run(extra, native):
        program = f"""type R = proto {{s: string, d: string, i: int, n: int, f: float, b: bool,
            t: time {extra}}};
        found := function(s: string): bool {{ return match("abba", s); }};
        keys: table sum[string][string] of int;
        r := R(input, "{form}");
        emit keys[r.s][r.d] <- len(r.s);
        emit stdout <- format("%q %d %d %g %b %d %b %b %b %b", r.s, r.i, r.n, r.f, r.b, int(r.t),
            inproto(r.d), inproto(r.f), found(r.d), found(r.s));"""
        command = [os.environ["SZL"], "run", f"--format={form}", "-e", program, native, path]
        return subprocess.run(command, capture_output=True, check=True).stdout

    plain = run(", raw: bytes", "--nonative")
    assert run("", "--nonative") == plain
    assert run("", "--native=always") == plain


def test_a_file_may_be_standard_input(tmp_path):
    pq.write_table(pa.table({"n": [1, 2]}), tmp_path / "rows")
    with (tmp_path / "rows").open() as rows:
        answer = subprocess.check_output([os.environ["SZL"], "query", "sum(n)"], stdin=rows)
    assert answer == b"sum_n\n3\n"


def test_a_query_finds_the_types_of_columns_in_any_file():
    os.mkdir("days")
    for day in range(12):
        late = {"bad": [True, False], "id": [2**53 + 1, 0]} if day == 10 else {}
        pq.write_table(pa.table({"n": [1, 1.5 if day == 1 else 1], **late}), f"days/{day:02}")
    assert answer("count(bad), max(id), sum(n)", "days") == [f"1,{2**53 + 1},24.5"]


def test_a_page_must_agree_with_its_checksum(tmp_path):
    pq.write_table(pa.table({"n": [1000, 2000]}), "sound", write_page_checksum=True)
    sound = (tmp_path / "sound").read_bytes()
    (tmp_path / "changed").write_bytes(sound.replace(b"\xe8\x03", b"\xe9\x03", 1))
    assert answer("sum(n)", "sound") == ["3000"]
    assert "damaged" in refusal("query", "sum(n)", "changed")


def test_a_stream_after_a_stream_is_not_dropped(tmp_path):
    rows = pa.table({"n": [1]})
    with pa.ipc.new_stream("one", rows.schema) as stream:
        stream.write_table(rows)
    (tmp_path / "two").write_bytes((tmp_path / "one").read_bytes() * 2)
    assert "other data follows" in refusal("query", "sum(n)", "two")


def test_printed_text_stays_out_of_a_binary_result():
    program = 't: table sum of n: int; emit t <- 1; emit stdout <- "hello";'
    done = attempt("run", "-e", program, "--output_format=parquet")
    assert done.stderr == b"hello\n"
    assert pq.read_table(pa.BufferReader(done.stdout)).to_pylist() == [{"n": 1}]


def answer(query, *paths):
    return szl("query", query, *paths, "--output_format=csv").splitlines()[1:]


def test_uuids_are_read_in_their_usual_spelling():
    uuid = "0a1b2c3d-0000-4000-8000-0123456789ff"
    duckdb.sql(f"COPY (SELECT '{uuid}'::UUID AS id, [id] AS ids) TO 'u.parquet'")
    assert answer(f'count by id, ids[0] where id == "{uuid}"', "u.parquet") == [f"{uuid},{uuid},1"]
    program = 'type T = {id: bytes}; emit stdout <- string(T(input, "parquet").id, "hex");'
    assert szl("run", "--format=parquet", "-e", program, "u.parquet").strip() == uuid.replace(
        "-", ""
    )


def test_bytes_that_are_no_text_do_not_become_absent():
    pq.write_table(pa.table({"raw": [b"a\0b"]}), "rows.parquet")
    assert "rows.parquet" in refusal("query", "unique(string(raw)), count(raw)", "rows.parquet")


def test_uints_mix_with_other_numbers():
    pq.write_table(pa.table({"u": pa.array([1, 4, 5], pa.uint64())}), "u.parquet")
    assert answer("sum(u) / count, sum(u * 0.5) where u > 3", "u.parquet") == ["4.5,4.5"]


def test_a_column_that_is_declared_as_text_is_ordered_as_text():
    pq.write_table(pa.table({"z": ["10", "9"]}), "z.parquet")
    assert answer("max(z), max(number(z))", "z.parquet") == ["9,10"]


@pytest.mark.parametrize("whole", [pa.uint8(), pa.uint64(), pa.decimal128(5, 0)])
@pytest.mark.parametrize("fraction", [1.5, Decimal("1.5")])
def test_types_widen_across_files(whole, fraction):
    pq.write_table(pa.table({"x": pa.array([1], whole), "y": [[1]]}), "a.parquet")
    pq.write_table(pa.table({"x": [fraction], "y": [[fraction]]}), "b.parquet")
    assert answer("sum(x), sum(y[0])", "a.parquet", "b.parquet") == ["2.5,2.5"]


def test_layouts_that_only_arrow_has():
    point = pa.struct([("x", pa.int64()), ("y", pa.int64())])
    columns = {
        "points": pa.array([[{"x": 1, "y": 2}]], pa.list_view(point)),
        "ok": pa.array([True]).dictionary_encode(),
        "v": [7],
    }
    pq.write_table(pa.table(columns), "views.parquet")
    assert answer("sum(v), sum(points[0].y) by ok", "views.parquet") == ["true,7,2"]


def test_columns_take_the_types_of_their_values(tmp_path):
    program = """
        t: table rows of {
            code: optional verbatim, zip: verbatim, on: verbatim, mixed: number, huge: number,
            took: optional duration, user: optional {ids: array of verbatim}};
        emit t <- {"200", "01234", "true", 1, number(1 << 62) * 8, 90s, {{"7"}}};
        emit t <- {absent, "1234", "false", 0.5, -1, absent, absent};"""
    szl(
        "run", "-e", program, "--output_format=parquet", f"--output_dir={tmp_path}", "-", piped=b"x"
    )
    assert pq.read_table(tmp_path / "t.parquet").to_pydict() == {
        "code": [200, None],
        "zip": ["01234", "1234"],
        "on": [True, False],
        "mixed": [1.0, 0.5],
        "huge": [Decimal(2**65), Decimal(-1)],
        "took": [timedelta(seconds=90), None],
        "user": [{"ids": [7]}, None],
    }


@pytest.mark.parametrize("native", ["false", "always"])
@pytest.mark.parametrize(
    "choice",
    [
        'if (R(input, "parquet").n % 20000 == 7)',
        'x := input; if (R(x, "parquet").n % 20000 == 7)',
        'if (match(`"n":(.0{3})?7}`, string(input)) && R(input, "parquet").n % 20000 == 7)',
        'if (R(input, "parquet").n == R(input, "json").n && R(input, "json").n % 20000 == 7)',
    ],
)
def test_a_converted_row_still_has_its_text(many, choice, native):
    program = f"type R = {{n: int}}; {choice} emit stdout <- string(input);"
    printed = szl("run", "--format=parquet", "-e", program, "many", f"--native={native}")
    assert printed == "".join(f'{{"k":"key {n % 97}","n":{n}}}\n' for n in (7, 20007, 40007))


def test_long_decimals_keep_their_digits():
    close = [Decimal("1.000000000000000001"), Decimal("1.000000000000000002")]
    pq.write_table(pa.table({"x": close}), "x.parquet")
    assert szl("query", "x", "x.parquet").split() == ["x", *map(str, close)]
    assert szl("query", "n: unique(x), s: sum(x) where x > 0", "x.parquet") == "n\ts\n2\t2\n"


def test_a_time_before_1970_is_read_as_a_string():
    pq.write_table(pa.table({"x": [datetime(1960, 1, 1, tzinfo=UTC)]}), "x.parquet")
    assert "as a string" in refusal("query", "x", "x.parquet")
    assert szl("query", "x: string(x)", "x.parquet") == "x\n1960-01-01T00:00:00Z\n"


def test_a_column_of_an_unknown_type_is_not_dropped():
    runs = pa.RunEndEncodedArray.from_arrays([2], [7])
    pyarrow.feather.write_feather(pa.table({"n": [1, 2], "x": runs}), "x.arrow")
    assert szl("query", "sum(n)", "x.arrow") == "sum_n\n3\n"
    for query in ("*", "sum(x)"):
        assert "`x` has Arrow's type" in refusal("query", query, "x.arrow")
    assert "# x " in szl("describe", "x.arrow")
