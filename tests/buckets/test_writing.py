import random

from proxy import Reply
from samples import TOTALS, json_lines, totals

DUMP = ("dump", "--output_format=csv")


def test_results_are_saved_merged_and_read_in_a_bucket(szl, faithful):
    for first in (0, 10):
        log = faithful.put(f"log{first}", json_lines(first, first + 10))
        szl("query", TOTALS, log, f"--save={faithful.url}/{first}.szlr")
    szl(
        "merge",
        f"{faithful.url}/0.szlr",
        f"{faithful.url}/10.szlr",
        f"--save={faithful.url}/all.szlr",
    )
    assert szl(*DUMP, f"{faithful.url}/all.szlr").splitlines()[1:] == totals(20)


def test_output_dir(szl, faithful):
    log = faithful.put("log", json_lines(0, 10))
    szl("query", TOTALS, log, "--output_format=csv", f"--output_dir={faithful.url}/out")
    assert szl("run", "-e", "emit stdout <- string(input);", f"{faithful.url}/out/").split()[
        1:
    ] == totals(10)


def test_save_does_not_replace_a_log(szl, s3):
    log = s3.put("log", json_lines(0, 10))
    assert "is not saved results" in szl.error("query", "count", log, f"--save={log}")


def test_output_does_not_replace_an_input(szl, s3):
    log = s3.put("out/answer.csv", b"n\n1\n2\n")
    flags = ("--output_format=csv", f"--output_dir={s3.url}/out")
    assert "it is also an input" in szl.error("query", "sum(n)", log, *flags)


def write_large_output(szl, bucket):
    chance = random.Random(1)
    text = "".join(f"{chance.randbytes(5000).hex()}\n" for _ in range(1000))
    (szl.folder / "large").write_text(text)
    program = "t: table sum[line: string] of n: int; emit t[string(input)] <- 1;"
    flags = ("--output_format=csv", f"--output_dir={bucket.url}/out")
    return szl.run("run", "-e", program, "large", *flags)


def test_large_output_goes_in_parts(szl, faithful):
    assert write_large_output(szl, faithful)[0] == 0
    assert sum(request.method == "PUT" for request in faithful.proxy.requests) > 1
    assert szl.rows("sum(n), count where len(line) == 10000", f"{faithful.url}/out/t.csv") == [
        "1000,1000"
    ]


def test_failed_upload_leaves_nothing(szl, s3):
    forward = s3.proxy.answer
    s3.proxy.answer = lambda it: Reply(403) if "partNumber=2" in it.target else forward(it)
    status, _, errors = write_large_output(szl, s3)
    assert status > 0 and f"cannot write {s3.url}/out/t.csv: access is denied" in errors
    assert s3.store.client.list_objects_v2(Bucket=s3.name)["KeyCount"] == 0
    assert "Uploads" not in s3.store.client.list_multipart_uploads(Bucket=s3.name)


def test_slashes_at_either_end_of_a_prefix(szl, s3):
    url = s3.put("in", b"x\n")
    szl("query", "count", url, "--output_format=csv", f"--output_dir={s3.url}/out/")
    assert szl.rows("line", f"{s3.url}/out/answer.csv", "--format=lines") == ["count", "1"]
    assert "two slashes" in szl.error("query", "count", f"{s3.url}//in")


def test_glob_of_saved_results(szl, s3):
    for name in "ab":
        szl("query", "count", s3.put(name, name.encode()), f"--save={s3.url}/saved/{name}.szlr")
    assert szl("dump", f"{s3.url}/saved/*.szlr") == "count\n2\n"
