"""A bucket gives the answers that a folder does, and fetches no more than it must."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pyarrow.feather
import pytest
from samples import TOTALS, json_lines, parquet, table, totals


def zipped(content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/log.json", content)
    return out.getvalue()


def tarred(content):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        member = tarfile.TarInfo("log.json")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def feather(records):
    out = io.BytesIO()
    pyarrow.feather.write_feather(table(0, records), out)
    return out.getvalue()


def lines(header, pattern):
    return lambda records: header + b"".join(pattern % n for n in range(records))


KINDS = {
    "log.json": lambda n: json_lines(0, n),
    "log.csv": lines(b"n,text\n", b'%d,"two\nlines"\n'),
    "log.tsv": lines(b"n\ttext\n", b"%d\ta b\n"),
    "logfmt.log": lines(b"", b'level=info n=%d msg="a b"\n'),
    "log.json.gz": lambda n: gzip.compress(json_lines(0, n)),
    "log.json.bz2": lambda n: bz2.compress(json_lines(0, n)),
    "log.json.xz": lambda n: lzma.compress(json_lines(0, n), preset=0),
    "log.json.zst": lambda n: pyarrow.compress(json_lines(0, n), "zstd", asbytes=True),
    "log.zip": lambda n: zipped(json_lines(0, n)),
    "log.tgz": lambda n: tarred(json_lines(0, n)),
    "log.parquet": lambda n: parquet(0, n),
    "log.parquet.gz": lambda n: gzip.compress(parquet(0, n)),
    "log.arrow": feather,
}


@pytest.mark.parametrize("name", KINDS)
def test_format(szl, s3, name):
    assert szl.rows(TOTALS, s3.put(name, KINDS[name](20_000))) == totals(20_000)


def test_program_and_describe(szl, bucket):
    content = b'1.2.3.4 - - [14/Mar/2025:10:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "curl"\n'
    url = bucket.put("logs/access.log", content)
    (szl.folder / "access.log").write_bytes(content)
    assert szl("run", "-e", "emit stdout <- input_file;", f"{bucket.url}/logs") == f"{url}\n"
    assert szl("describe", url).replace(url, "access.log") == szl("describe", "access.log")


@pytest.mark.parametrize("threads", [1, 4])
def test_large_object_is_fetched_once_in_ranges(szl, bucket, threads):
    content = json_lines(0, 9000, padding=1000)
    url = bucket.put("large.json", content)
    assert szl.rows(TOTALS, url, f"--threads={threads}") == totals(9000)
    sizes = [request.reply_size for request in bucket.proxy.fetches()]
    assert max(sizes) < len(content) / 4
    assert sum(sizes) == len(content)


def test_listing_past_a_thousand_keys(szl, bucket):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: bucket.put(f"many/{n:04}.txt", b"x\n"), range(1003)))
    assert szl.count(f"{bucket.url}/many/", "--include=*00[12].txt") == 4


@pytest.mark.parametrize("key", ["a b+c", "100%25 & more", "día=7/日本", "#;:@,='\"<>", "a?[1]*"])
def test_odd_characters_in_keys(szl, bucket, key):
    url = bucket.put(f"odd/{key}", b"x\n")
    for path in (url, f"{bucket.url}/odd"):
        assert szl("run", "-e", "emit stdout <- input_file;", path) == f"{url}\n"


def test_key_that_cannot_be_read_is_named(szl, s3):
    s3.put("odd/a//b", b"x\n")
    assert '"odd/a//b" has `//`' in szl.error("query", "count", f"{s3.url}/odd")


def test_prefix_ends_at_a_slash(szl, bucket):
    bucket.put("logs/a", b"1\n")
    bucket.put("logs-old/a", b"1\n2\n")
    assert szl.count(f"{bucket.url}/logs") == 1
    assert szl.count(bucket.url) == 3


def test_markers_of_folders_and_jobs_are_passed_over(szl, bucket):
    for marker in ("t/", "t/a/", "t/empty/", "t/_SUCCESS", "t/b_$folder$"):
        bucket.put(marker, b"")
    bucket.put("t/a/part.parquet", parquet(0, 10))
    assert szl.rows(TOTALS, f"{bucket.url}/t") == totals(10)


def test_empty_object_is_an_empty_file(szl, bucket):
    url = bucket.put("logs/empty", b"")
    assert szl.count(url) == szl.count(f"{bucket.url}/logs/") == 0


def test_content_encoding(szl, bucket):
    url = bucket.put("log.json", gzip.compress(json_lines(0, 50)), encoding="gzip")
    assert szl.rows(TOTALS, url) == totals(50)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.log", "top.log"),
        ("*/*.log", "a/1.log b/3.log"),
        ("[a]/?.*", "a/1.log a/2.txt"),
        ("**/*.log", "a/1.log b/3.log b/c/4.log top.log"),
        ("b*/", "b/3.log b/c/4.log"),
        ("*/c", "b/c/4.log"),
    ],
)
def test_glob(szl, s3, pattern, expected):
    for key in ("top.log", "a/1.log", "a/2.txt", "a/.hidden.log", "b/3.log", "b/c/4.log"):
        s3.put(key, b"x\n")
    read = szl("run", "-e", "emit stdout <- input_file;", f"{s3.url}/{pattern}").split()
    assert read == [f"{s3.url}/{key}" for key in expected.split()]


def test_parquet_fetches_only_its_columns(szl, bucket):
    content = parquet(0, 20_000, padding=200)
    assert szl.rows(TOTALS, bucket.put("wide.parquet", content)) == totals(20_000)
    assert sum(request.reply_size for request in bucket.proxy.fetches()) < len(content) / 10


@pytest.mark.parametrize("make", [json_lines, parquet])
@pytest.mark.parametrize("condition", ['day == "02"', "day > 1 && n >= 0 && day < 3"])
def test_partition_that_is_ruled_out_is_not_fetched(szl, s3, make, condition):
    for day in ("01", "02", "03"):
        s3.put(f"t/day={day}/part", make(0, 10 * int(day)))
    assert szl.rows(f"{TOTALS} where {condition}", f"{s3.url}/t/day=*/*") == totals(20)
    assert all("02/part" in request.target for request in s3.proxy.fetches())


@pytest.mark.parametrize(
    ("condition", "expected"), [("day == 2 || n == 0", 11), ("day == 9", 0), ("!(day == 2)", 10)]
)
def test_conditions_on_partitions(szl, s3, condition, expected):
    for day in (1, 2):
        s3.put(f"t/day={day}/part", json_lines(0, 10))
    assert szl.rows(f"count where {condition}", f"{s3.url}/t") == [str(expected)]


def test_field_comes_before_partition(szl, s3):
    s3.put("t/day=1/part", b'{"day":2}\n{"day":2}\n')
    s3.put("t/day=2/part", b'{"day":1}\n')
    assert szl.rows("count where day == 2", f"{s3.url}/t") == ["2"]


def test_side_files(szl, s3):
    url = s3.put("names.csv", b"n,name\n1,one\n")
    program = f"""static names := loadcsv("{url}", "n", "name");
                  emit stdout <- format("%s %d", names["1"], len(load("{url}")));"""
    assert szl("run", "-e", program, s3.put("input", b"x\n")) == "one 13\n"


def test_restrict_forbids_naming_a_url(szl, s3):
    url = s3.put("a", b"x\n")
    assert "--restrict forbids" in szl.error("run", "--restrict", "-e", f'x := load("{url}");')
    assert not s3.proxy.requests


def test_google_through_the_interface_that_it_shares_with_s3(szl, s3):
    for first in (0, 10):
        s3.store.client.put_object(
            Bucket=s3.name,
            Key=f"logs/{first}",
            Body=json_lines(first, first + 10),
            ACL="public-read",
        )
    szl.env["STORAGE_EMULATOR_HOST"] = s3.proxy.url
    assert szl.rows(TOTALS, f"gs://{s3.name}/logs/") == totals(20)
