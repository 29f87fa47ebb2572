"""Whatever the network does, an answer is right or there is none."""

import gzip
import itertools
import random

import pytest
from proxy import Reply, spoil
from samples import TOTALS, json_lines, parquet, totals

PASSING_FAULTS = ["drop", "delay", "cut", "throttle"]


def fill(bucket, kind):
    match kind:
        case "small objects":
            for n in range(0, 3000, 200):
                bucket.put(f"logs/{n}.gz", gzip.compress(json_lines(n, n + 200)))
        case "large object":
            bucket.put("logs/large", json_lines(0, 3000, padding=2500))
        case "parquet":
            bucket.put("logs/columns", parquet(0, 3000, padding=200, group_rows=300))


def inject(proxy, faults, seed):
    """Spoils a third of the replies."""
    forward, chance = proxy.answer, random.Random(seed)
    choices = faults + ["none"] * 2 * len(faults)
    proxy.answer = lambda request: spoil(chance.choice(choices), forward(request), chance.random())


@pytest.mark.parametrize("kind", ["small objects", "large object", "parquet"])
def test_passing_faults_are_retried(szl, s3, kind):
    fill(s3, kind)
    inject(s3.proxy, PASSING_FAULTS, kind)
    for _ in range(2):
        assert szl.rows(TOTALS, f"{s3.url}/logs/") == totals(3000)


@pytest.mark.parametrize("kind", ["small objects", "large object", "parquet"])
def test_replies_that_lack_their_ends_give_no_wrong_answer(szl, s3, kind):
    fill(s3, kind)
    inject(s3.proxy, ["shorten"], kind)
    for _ in range(3):
        status, output, errors = szl.run("query", TOTALS, f"{s3.url}/logs/", "--output_format=csv")
        assert output.splitlines()[1:] == ([] if status else totals(3000)), errors
        assert status >= 0


@pytest.mark.parametrize("kind", ["large object", "parquet"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [("cut", "cut short"), ("shorten", "cut short"), ("drop", "connection"), ("throttle", "busy")],
)
def test_lasting_fault_is_an_error(szl, s3, kind, fault, message):
    fill(s3, kind)
    forward = s3.proxy.answer

    def answer(request):
        is_past_start = not request.headers.get("range", "bytes=0-").startswith("bytes=0-")
        return spoil(fault, forward(request), 0.9) if is_past_start else forward(request)

    s3.proxy.answer = answer
    szl.env["AWS_MAX_ATTEMPTS"] = "1"
    errors = szl.error("query", TOTALS, f"{s3.url}/logs/")
    assert f"{s3.url}/logs/" in errors and message in errors and "damaged" not in errors


def test_retries_have_a_limit(szl, s3):
    s3.proxy.answer = lambda _: Reply(503)
    szl.env["AWS_MAX_ATTEMPTS"] = "3"
    assert "busy" in szl.error("query", "count", f"{s3.url}/a")
    assert len(s3.proxy.requests) == 3


@pytest.mark.parametrize("records", [3000, 10], ids=["same size", "smaller"])
def test_object_that_changes_while_it_is_read(szl, bucket, records):
    url = bucket.put("log", json_lines(0, 3000, padding=1000))
    forward, numbers = bucket.proxy.answer, itertools.count()

    def answer(request):
        reply = forward(request)
        if next(numbers) == 1:
            bucket.put("log", json_lines(0, records, padding=1000).replace(b"x", b"y"))
        return reply

    bucket.proxy.answer = answer
    assert "changed while it was being read" in szl.error("query", TOTALS, url)


def test_saving_is_retried(szl, s3):
    log = s3.put("log", json_lines(0, 10))
    forward, faults = s3.proxy.answer, iter(PASSING_FAULTS[:1] + PASSING_FAULTS[2:])
    s3.proxy.answer = lambda it: spoil(next(faults, "") if it.body else "", forward(it), 0.3)
    szl("query", TOTALS, log, f"--save={s3.url}/saved")
    assert szl("dump", "--output_format=csv", f"{s3.url}/saved").splitlines()[1:] == totals(10)
