"""The Python module, as the wheel lays it out."""

import multiprocessing
import os
import signal
import subprocess
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, date, datetime, timedelta
from functools import partial

import pandas
import polars
import pyarrow
import pyarrow.dataset
import pytest
import szl

LOG = os.path.join(os.environ["PROJECT"], "examples/web-traffic/access.log")
LENGTHS = "n: table sum[record: bytes] of int; emit n[input] <- len(input);"


def test_query_gives_the_same_rows_in_every_form():
    table = szl.query("count, last: max(time), sum(size) by status", LOG)
    rows = table.rows()
    assert table.columns == ["status", "count", "last", "sum_size"]
    assert sum(row[1] for row in rows) == 600
    assert rows[0][2].tzinfo == UTC
    assert None in [row[3] for row in rows]
    assert table.to_polars().rows() == rows
    assert [tuple(row.values()) for row in table.to_arrow().to_pylist()] == rows
    assert list(table.to_pandas()["count"]) == [row[1] for row in rows]
    assert table.ranked("-count", limit=1).rows() == [max(rows, key=lambda row: row[1])]


def test_statics_are_set_and_values_keep_their_types():
    program = """
        static since := 0T; static on := false;
        t: table collection[at: time] of {on: bool, tags: array of string, m: map[string] of float};
        emit t[since] <- {on, {"a"}, {"x": 0.5}};"""
    table = szl.run(program, set={"since": date(2025, 3, 1), "on": True}, timezone="UTC")["t"]
    assert table.rows() == [(datetime(2025, 3, 1, tzinfo=UTC), True, ["a"], {"x": 0.5})]
    table.to_arrow().validate(full=True)
    assert table.to_arrow()["m"].to_pylist() == [[("x", 0.5)]]


def test_each_item_of_an_iterable_is_a_record():
    assert szl.run(LENGTHS, iter(["a\nb", "é\n"]))["n"].rows() == [(b"a\nb", 3), ("é".encode(), 2)]
    assert szl.run(LENGTHS, [b"\0" * 200])["n"].rows() == [(b"\0" * 200, 200)]
    assert szl.run(LENGTHS, iter([]))["n"].rows() == []
    with open(LOG) as lines:
        assert szl.query("count where status > 0", lines).rows() == [(600,)]


def test_an_iterable_that_fails_fails_the_job():
    def records():
        yield "a"
        raise OSError("gone")

    with pytest.raises(OSError, match="gone"):
        szl.run(LENGTHS, records())


def test_frames_and_datasets_are_inputs():
    frame = polars.DataFrame({"k": ["a", None, "b"] * 10_000, "n": range(30_000)})
    wanted = frame.group_by("k").agg(polars.col("n").sum()).sort("k", nulls_last=True).rows()
    arrow = frame.to_arrow()
    for source in (frame, arrow, frame.to_pandas(), pyarrow.dataset.dataset(arrow)):
        assert szl.query("sum(n) by k", source, threads=3).rows() == wanted
    assert szl.query("sum(n)", arrow.slice(29_998)).rows() == [(59_997,)]


def test_results_are_saved_and_merged(tmp_path):
    monday, tuesday = szl.run(LENGTHS, [b"ab"]), szl.run(LENGTHS, [b"ab", b"c"])
    monday.save(tmp_path / "monday")
    week = szl.load(tmp_path / "monday").merge(tuesday)
    assert week["n"].rows() == [(b"ab", 4), (b"c", 1)]
    with pytest.raises(szl.Error, match="counted twice"):
        week.merge(monday)


def test_what_is_saved_is_from_before_finally(tmp_path):
    program = "n: table sum of int; emit n <- 1; finally { emit stdout <- string(n[]); }"
    szl.run(program, LOG).save(tmp_path / "saved")
    assert szl.load(tmp_path / "saved")["n"].rows() == [(600,)]


def test_statics_take_pythons_own_values():
    program = """static b := B""; static words: array of string = {};
        t: table collection of string; emit t <- string(b) + words[1];"""
    assert szl.run(program, set={"b": b"a", "words": ["", "b"]})["t"].rows() == [("ab",)]
    with pytest.raises(TypeError, match="None"):
        szl.run(program, set={"b": None})


def test_a_binary_file_is_read_as_its_path_is():
    with open(LOG, "rb") as log:
        assert szl.run(LENGTHS, log)["n"].rows() == szl.run(LENGTHS, LOG)["n"].rows()
    with pytest.raises(TypeError, match="dict"):
        szl.query("count", {"n": [1, 2]})


def test_a_ranking_is_kept_when_it_is_cut():
    ranked = szl.query("count by status", LOG).ranked("count")
    assert ranked.ranked(limit=1).rows() == [(500, 10)]


@pytest.mark.parametrize("start", [partial(szl.run, LENGTHS), partial(szl.query, "count")])
def test_ctrl_c_stops_a_job_whose_input_has_stalled(start):
    is_over = threading.Event()

    def records():
        yield "a"
        is_over.wait()

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        start(records())
    is_over.set()


def test_a_dialect_of_csv():
    answer = szl.query("count by k", iter(["k,n", "'a,b',1"]), format="csv", quote="'")
    assert answer.rows() == [("a,b", 1)]


def test_errors_have_their_places():
    with pytest.raises(szl.Error, match="is not an int") as raised:
        szl.run("n: table sum of int;\nemit n <- int(string(input), 10);", LOG)
    error = raised.value
    assert (error.code, error.line, error.input_file, error.input_line) == ("run", 2, LOG, 1)
    with pytest.raises(TypeError, match="formatt"):
        szl.run(LENGTHS, LOG, formatt="csv")
    with pytest.warns(szl.Notice, match="600 of 600"):
        szl.run("n: table sum of int; emit n <- int(string(input));", LOG, ignore_undefs=True)


@pytest.mark.parametrize("program", ["while (true) {}", "finally { while (true) {} }"])
def test_ctrl_c_stops_a_job_that_lets_other_threads_run(program):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        szl.run(program)


def test_a_notebook_shows_a_chart_and_text_stays_text():
    results = szl.run(LENGTHS, [b"<script>", b'"'])
    assert "&lt;svg" in results["n"]._repr_html_()
    assert "&lt;script" not in results._repr_html_()
    assert "<script>" in repr(results)


def test_saved_and_merged_queries_are_answered(tmp_path):
    asked = "count, mean(size) by status"
    for name in "ab":
        subprocess.run(
            [os.environ["SZL"], "query", asked, LOG, f"--save={tmp_path / name}"], check=True
        )
    first = szl.load(tmp_path / "a")
    assert list(first) == ["answer"]
    assert first["answer"].rows() == szl.query(asked, LOG).rows()
    with pytest.raises(szl.Error, match="counted twice"):
        first.merge(szl.load(tmp_path / "b"))
    both = first.merge(szl.load(tmp_path / "b"), force=True)
    assert both["answer"].rows() == szl.query(asked, [LOG, LOG]).rows()


def test_a_saved_query_that_would_read_a_changed_file_gives_only_its_totals(tmp_path):
    (tmp_path / "names.csv").write_text("status,name\n200,ok\n")
    asked = f'count by status | join "{tmp_path}/names.csv" on status'
    subprocess.run([os.environ["SZL"], "query", asked, LOG, f"--save={tmp_path}/a"], check=True)
    assert "answer" in szl.load(tmp_path / "a")
    (tmp_path / "names.csv").write_text("status,name\n200,secret\n")
    results = szl.load(tmp_path / "a")
    assert "answer" not in results
    (totals,) = results.values()
    assert sum(count for _, count in totals) == 600


def test_a_query_gives_rows_as_well_as_groups():
    lines = ['{"k":"a","n":1}', '{"k":"b","n":2}', '{"k":"c","n":3,"late":true}']
    assert szl.query("k, n where n > 1", iter(lines)).rows() == [("b", 2), ("c", 3)]
    whole = szl.query("where n > 1", iter(lines))
    assert whole.columns == ["k", "n", "late"]
    assert whole.rows() == [("b", 2, None), ("c", 3, True)]
    assert szl.query("k | limit 1", polars.DataFrame({"k": ["x", "y"]})).rows() == [("x",)]


def test_since_takes_a_datetime_or_a_timedelta():
    now = datetime.now(UTC)
    lines = [f'{{"time":"{(now - timedelta(hours=ago)).isoformat()}"}}' for ago in (1, 3, 5)]
    assert szl.query("count", iter(lines), since=timedelta(hours=2)).rows() == [(1,)]
    assert szl.query("count", iter(lines), since=now - timedelta(hours=4)).rows() == [(2,)]


def test_finally_runs_on_merged_results():
    program = """n: table sum of int; tens: table collection of int; emit n <- 1;
        finally { emit tens <- 10 * n[]; }"""
    first, second = szl.run(program, iter("ab")), szl.run(program, iter("c"))
    assert szl.run(program, first.merge(second))["tens"].rows() == [(30,)]
    assert szl.run(program, first)["tens"].rows() == [(20,)]


def test_any_binary_file_is_read_as_a_file():
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"a\na")
        file.seek(0)
        assert szl.run(LENGTHS, file)["n"].rows() == [(b"a", 2)]


def test_likely_mistakes_about_inputs():
    with pytest.raises(TypeError, match="decoded already"):
        szl.query("count", iter(["é"]), encoding="latin1")
    with pytest.raises(TypeError, match="needs files"):
        szl.query("count", None)
    with pytest.raises(TypeError, match="give files in a list"):
        szl.query("count", {LOG})
    with pytest.raises(szl.Error, match="empty"):
        szl.query("count", [])


def test_failure_of_an_input_comes_before_that_of_the_job():
    def lines():
        yield '[{"a":1},'
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        szl.query("count", lines())


def test_column_is_not_taken_for_a_method():
    frame = pandas.DataFrame({"scanner": ["a"], "to_reader": [1]})
    assert szl.query("count by scanner", frame).rows() == [("a", 1)]


def test_options_take_what_their_flags_take():
    answer = szl.query("sum(n)", iter(["k\tn", "a\t2"]), format="csv", delimiter="tab")
    assert answer.rows() == [(2,)]
    assert szl.query("count", LOG, num_records=7).rows() == [(7,)]


@pytest.mark.parametrize("option", [{"log_format": "%"}, {"threads": -1}, {"timezone": "BST"}])
def test_a_bad_value_of_an_option_is_refused(option):
    with pytest.raises(szl.Error) as raised:
        szl.run(LENGTHS, LOG, **option)
    assert raised.value.code == "options"


def test_the_default_zone_is_utc(monkeypatch):
    monkeypatch.delenv("SZL_TIMEZONE", raising=False)
    program = 't: table sum of int; emit t <- hourof(T"2025-03-14T02:00:00Z");'
    assert szl.run(program)["t"].rows() == [(2,)]


def test_a_resumed_job_counts_only_what_is_new(tmp_path):
    log, state = tmp_path / "log", tmp_path / "state"
    log.write_text("a\nb\n")
    assert szl.query("count", log, resume=state).rows() == [(2,)]
    with log.open("a") as more:
        more.write("c\n")
    assert szl.query("count", log, resume=state).rows() == [(3,)]
    assert szl.load(state)["answer"].rows() == [(3,)]


def test_finally_sees_the_statics_of_the_saved_run():
    program = """static rate := 1; n: table sum of int; cost: table sum of int; emit n <- 1;
        finally { emit cost <- n[] * rate; }"""
    counted = szl.run(program, iter("abc"), set={"rate": 10})
    assert szl.run(program, counted)["cost"].rows() == [(30,)]


def test_a_fork_does_not_keep_an_iterable_open():
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("fork")) as pool:
        records = (pool.submit(str, i).result() for i in range(10))
        assert szl.query("count", records).rows() == [(10,)]


def test_ctrl_c_stops_a_job_whose_arrow_stream_has_stalled(monkeypatch):
    monkeypatch.setattr("szl._jobs._SECONDS_TO_STOP", 0.01)

    def batches(is_over):
        yield pyarrow.record_batch({"a": [1]})
        os.kill(os.getpid(), signal.SIGINT)
        is_over.wait()

    schema = pyarrow.schema({"a": pyarrow.int64()})
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The signal comes at a different point of the job's start each time.
    for _ in range(200):
        is_over = threading.Event()
        with pytest.raises(KeyboardInterrupt):
            szl.query("sum(a)", pyarrow.RecordBatchReader.from_batches(schema, batches(is_over)))
        is_over.set()


def test_the_answers_of_queries_are_saved_and_merged(tmp_path):
    for day, records in (("monday", "aab"), ("tuesday", "bbb")):
        szl.query("n: count by line | sort -n | limit 1", iter(records)).save(tmp_path / day)
    assert szl.load(tmp_path / "monday", tmp_path / "tuesday")["answer"].rows() == [("b", 4)]


def test_pandas_keeps_a_large_int_beside_an_absent_one():
    frame = pyarrow.table({"k": ["a", "b"], "id": [2**60 + 1, None]})
    column = szl.query("top: max(id) by k", frame).to_pandas()["top"]
    assert column.dtype == "Int64"
    assert column[0] == 2**60 + 1
    assert column[1] is pandas.NA


def test_a_table_has_a_length_and_can_be_iterated():
    table = szl.run(LENGTHS, [b"a", b"bc"])["n"]
    assert len(table) == 2
    assert list(table) == [(b"a", 1), (b"bc", 2)]


def test_describe_gives_the_format_and_the_fields():
    description = szl.describe(iter(['{"a":1,"b":"x"}', '{"a":2}']))
    assert description.format == "json"
    assert [(field.name, field.present) for field in description.fields] == [("a", 1), ("b", 0.5)]


def test_rows_have_pythons_own_types():
    program = """
        t: table rows of {code: optional verbatim, id: verbatim, n: optional number,
                          took: duration};
        emit t <- {"200", "01", number(1 << 62) * 8, 90s};
        emit t <- {absent, "1", absent, 1500us};"""
    table = szl.run(program)["t"]
    rows = [
        (200, "01", 2**65, timedelta(seconds=90)),
        (None, "1", None, timedelta(microseconds=1500)),
    ]
    assert table.rows() == rows
    assert [tuple(row.values()) for row in table.to_arrow().to_pylist()] == rows


def test_verbatim_text_that_is_not_utf8_loses_nothing():
    table = szl.run('t: table rows of verbatim; emit t <- verbatim(X"61ff");')["t"]
    assert table.rows()[0][0].encode(errors="surrogateescape") == b"a\xff"
    assert table.to_arrow().to_pylist() == [{"value": b"a\xff"}]


def test_iteration_spans_batches():
    program = "t: table rows of int; for (i := 0; i < 50000; i++) emit t <- i;"
    table = szl.run(program)["t"]
    assert len(table) == 50000
    assert [n for (n,) in table] == list(range(50000))


def test_ctrl_c_stops_a_load_that_has_stalled():
    reading_end, writing_end = os.pipe()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        szl.load(f"/dev/fd/{reading_end}")
    os.close(writing_end)
    os.close(reading_end)


def count_in_native_code(records):
    return szl.query("count", iter(records), native="always").rows()


def test_a_forked_process_runs_jobs_of_its_own():
    assert count_in_native_code("a") == [(1,)]
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("fork")) as pool:
        assert list(pool.map(count_in_native_code, ["ab", "abc"])) == [[(2,)], [(3,)]]


def test_describe_takes_no_rows_of_a_frame():
    assert szl.describe(polars.DataFrame({"a": [1]})).fields == [("a", "int", None, "")]
