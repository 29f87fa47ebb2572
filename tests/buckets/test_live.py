"""--resume and --follow."""

import gzip
import signal
import time

import pytest
from samples import TOTALS, json_lines, parquet, totals


def gzipped(first, end):
    return gzip.compress(json_lines(first, end))


def resume(szl, path, *flags):
    return szl.rows(TOTALS, path, "--resume=state.szlr", *flags)


@pytest.mark.parametrize("make", [json_lines, gzipped, parquet])
def test_resume_fetches_only_new_objects(szl, bucket, make):
    bucket.put("logs/b", make(0, 10))
    assert resume(szl, f"{bucket.url}/logs/") == totals(10)
    bucket.put("logs/a", make(10, 30))
    bucket.proxy.requests.clear()
    assert resume(szl, f"{bucket.url}/logs/") == totals(30)
    assert {request.target[-1] for request in bucket.proxy.fetches()} == {"a"}
    bucket.proxy.requests.clear()
    assert resume(szl, f"{bucket.url}/logs/") == totals(30)
    assert not bucket.proxy.fetches()


def test_objects_that_are_alike_are_both_counted(szl, s3):
    for count, key in enumerate(["a.log", "a.log.1"], 1):
        s3.put(key, json_lines(0, 10))
        assert szl.count(f"{s3.url}/a*", "--resume=state.szlr") == 10 * count


def test_last_line_needs_no_end(szl, s3):
    assert resume(szl, s3.put("a", json_lines(0, 10).rstrip())) == totals(10)


def test_object_that_comes_back_is_not_counted_again(szl, s3):
    s3.put("a", json_lines(0, 10))
    resume(szl, s3.url)
    s3.store.client.delete_object(Bucket=s3.name, Key="a")
    assert resume(szl, s3.url) == totals(10)
    s3.put("a", json_lines(0, 10))
    assert resume(szl, s3.url) == totals(10)


@pytest.mark.parametrize("make", [json_lines, gzipped])
@pytest.mark.parametrize("first", [0, 10], ids=["grown", "other lines"])
def test_new_version_adds_its_new_lines(szl, s3, make, first):
    resume(szl, s3.put("a", make(0, 10)))
    assert resume(szl, s3.put("a", make(first, 25))) == totals(25)


@pytest.mark.parametrize("make", [json_lines, parquet])
def test_edited_object_stops_the_job(szl, s3, make):
    resume(szl, s3.put("a", make(0, 10)))
    url = s3.put("a", make(5, 10))
    assert "has been replaced" in szl.error("query", TOTALS, url, "--resume=state.szlr")
    assert resume(szl, url, "--assume=counted") == totals(10)


def test_truncated_object_is_an_error(szl, s3):
    s3.put("a.gz", gzipped(0, 10))
    resume(szl, s3.url)
    url = s3.put("b.gz", gzipped(10, 5000)[:-20])
    assert url in szl.error("query", TOTALS, s3.url, "--resume=state.szlr")


def test_state_is_local(szl, s3):
    url = s3.put("a", b"x\n")
    assert "needs a local file" in szl.error("query", "count", url, f"--resume={s3.url}/state")


def test_follow_takes_up_new_objects(szl, s3):
    s3.put("logs/a", json_lines(0, 10))
    flags = ("--follow", "--resume=state.szlr")
    with szl.start("query", TOTALS, f"{s3.url}/logs/", *flags) as process:

        def wait_for(records):
            for _ in range(300):
                saved = szl.run("dump", "--output_format=csv", "state.szlr")[1]
                if saved.splitlines()[1:] == totals(records) or process.poll() is not None:
                    break
                time.sleep(0.2)
            assert saved.splitlines()[1:] == totals(records)

        try:
            wait_for(10)
            s3.put("logs/0/b", gzipped(10, 30))
            wait_for(30)
        finally:
            process.send_signal(signal.SIGTERM)


def test_resume_with_nothing_new_prints_the_same_lines(szl, s3):
    command = ("query", "where n == 1", s3.put("a", json_lines(0, 3)), "--resume=state.szlr")
    assert szl(*command) == json_lines(1, 2).decode()
    assert szl(*command) == json_lines(1, 2).decode()


def test_resume_with_nothing_new_fetches_nothing_to_finish(szl, s3):
    (szl.folder / "names.csv").write_text("n,name\n1,one\n")
    query = 'count by n | join "names.csv" on n | name, now - now() where n == 1'
    url = s3.put("a", json_lines(0, 3))
    assert szl.rows(query, url, "--resume=state.szlr") == ["one,0"]
    s3.proxy.requests.clear()
    assert szl.rows(query, url, "--resume=state.szlr") == ["one,0"]
    assert not s3.proxy.fetches()


def test_resume_with_nothing_new_notices_other_flags(szl, s3):
    url = s3.put("a", json_lines(0, 3))
    resume(szl, url)
    assert "another program" in szl.error("query", TOTALS, url, "--resume=state.szlr", "--null=1")


def test_prefix_may_be_emptied(szl, s3):
    s3.put("logs/a", json_lines(0, 3))
    resume(szl, f"{s3.url}/logs/")
    s3.store.client.delete_object(Bucket=s3.name, Key="logs/a")
    assert resume(szl, f"{s3.url}/logs/") == totals(3)


@pytest.mark.parametrize("records", [3, 7], ids=["deleted", "grown"])
def test_object_may_change_between_its_listing_and_its_reading(szl, s3, records):
    s3.put("logs/a", json_lines(0, 3))
    forward = s3.proxy.answer

    def answer(request):
        if request.target.endswith("/b") and records == 3:
            s3.store.client.delete_object(Bucket=s3.name, Key="logs/b")
        elif request.target.endswith("/b"):
            s3.put("logs/b", json_lines(3, 7))
        return forward(request)

    flags = ("--follow", "--every=200ms", "--output_format=csv")
    with szl.start("query", TOTALS, f"{s3.url}/logs/", *flags) as process:
        try:
            assert totals(3)[0] + "\n" in process.stdout
            s3.proxy.answer = answer
            s3.put("logs/b", json_lines(3, 5))
            s3.put("logs/c", json_lines(records, records + 2))
            assert totals(records + 2)[0] + "\n" in process.stdout
        finally:
            process.send_signal(signal.SIGTERM)


def test_follower_stops_at_a_file_outside_the_partitions(szl, s3):
    s3.put("logs/day=1/a", json_lines(0, 3))
    flags = ("--follow", "--every=200ms", "--output_format=csv")
    with szl.start("query", "count by day", f"{s3.url}/logs/", *flags) as process:
        try:
            assert "1,3\n" in process.stdout
            s3.put("logs/z", b'{"day":2}\n')
            assert "is in no folder `day=...`" in process.communicate(timeout=30)[1]
        finally:
            process.kill()
