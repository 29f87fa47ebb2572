#!/usr/bin/env python3
"""Time reading from a bucket whose every reply is delayed, beside Polars and a local folder.

The bucket is a folder that this script serves on loopback, with as much of S3's interface as the
clients need. A fuller server would take most of the machine's time. Like tests/buckets, it starts
itself again where there is no other network.
"""

import argparse
import asyncio
import gzip
import json
import multiprocessing
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import parse_qsl, unquote

SMALL_OBJECTS = 5000
KEYS_PER_PAGE = 1000
QUERY = "count, sum(ms) by status"
POLARS = """
import sys, time, polars as pl
start = time.perf_counter()
frame = pl.scan_ndjson(sys.argv[1]).group_by("status").agg(pl.len(), pl.col("ms").sum())
print(frame.sort("status").collect(engine="streaming").write_csv(include_header=False), end="")
print(time.perf_counter() - start, file=sys.stderr)
"""


def make_data(folder: Path, megabytes: int) -> None:
    chance = random.Random(1)

    def records(count: int) -> bytes:
        rows = (
            {
                "status": chance.choice([200, 200, 200, 304, 404, 500]),
                "ms": chance.randrange(1000),
                "path": f"/api/items/{chance.randrange(10**6)}",
                "agent": f"Mozilla/5.0 (X11; Linux x86_64) Firefox/{chance.randrange(100, 140)}.0",
            }
            for _ in range(count)
        )
        return "".join(f"{json.dumps(row)}\n" for row in rows).encode()

    (folder / "small").mkdir()
    for number in range(SMALL_OBJECTS):
        (folder / f"small/{number:04}.json.gz").write_bytes(gzip.compress(records(50), 1))
    block = records(10_000)
    with (folder / "large.json").open("wb") as large:
        while large.tell() < megabytes * 10**6:
            large.write(block)


class Bucket:
    def __init__(self, folder: Path, delay: float):
        self.folder = folder
        self.delay = delay
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        self.sizes = {str(path.relative_to(folder)): path.stat().st_size for path in files}

    def listing(self, query: dict[str, str]) -> bytes:
        prefix, after = query.get("prefix", ""), query.get("continuation-token", "")
        keys = [key for key in self.sizes if key.startswith(prefix) and key > after]
        page = "".join(
            f"<Contents><Key>{key}</Key><Size>{self.sizes[key]}</Size><ETag>1</ETag>"
            "<LastModified>2025-03-14T10:00:00Z</LastModified></Contents>"
            for key in keys[:KEYS_PER_PAGE]
        )
        if len(keys) > KEYS_PER_PAGE:
            page += f"<NextContinuationToken>{keys[KEYS_PER_PAGE - 1]}</NextContinuationToken>"
        return f"<ListBucketResult>{page}</ListBucketResult>".encode()

    async def answer(self, request: str, writer: asyncio.StreamWriter) -> None:
        method, target, _ = request.split(" ", 2)
        path, _, query = target.partition("?")
        key = unquote(path).removeprefix("/logs").lstrip("/")
        if key not in self.sizes:
            status, body = (404, b"") if key else (200, self.listing(dict(parse_qsl(query))))
            writer.write(
                b"HTTP/1.1 %d -\r\ncontent-length: %d\r\n\r\n%s" % (status, len(body), body)
            )
            return
        size = self.sizes[key]
        wanted = re.search(r"range: bytes=(\d+)-(\d*)", request, re.IGNORECASE)
        first = int(wanted[1]) if wanted else 0
        end = min(int(wanted[2]) + 1, size) if wanted and wanted[2] else size
        head = (
            f"HTTP/1.1 {206 if wanted else 200} -\r\ncontent-length: {end - first}\r\netag: 1\r\n"
            f"content-range: bytes {first}-{end - 1}/{size}\r\n"
            "last-modified: Fri, 14 Mar 2025 10:00:00 GMT\r\n\r\n"
        ).encode()
        with (self.folder / key).open("rb") as file:
            if method == "HEAD":
                writer.write(head)
            elif end - first < 65536:
                writer.write(head + os.pread(file.fileno(), end - first, first))
            else:
                writer.write(head)
                await asyncio.get_running_loop().sendfile(
                    writer.transport, file, first, end - first
                )

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                await asyncio.sleep(self.delay)
                await self.answer(request.decode(), writer)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def serve(self, listener: socket.socket) -> None:
        async def forever() -> None:
            server = await asyncio.start_server(self.converse, sock=listener, backlog=1024)
            await server.serve_forever()

        asyncio.run(forever())


def best_of(runs: int, command: list[str], env: dict[str, str]) -> tuple[float, list[str]]:
    """A command may print its own time on standard error, to leave out its start."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(command, env=env, text=True, capture_output=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        times.append(float(done.stderr or time.perf_counter() - start))
    return min(times), sorted(line for line in done.stdout.splitlines() if line[0].isdigit())


def measure(options: argparse.Namespace, folder: Path, port: int) -> None:
    env = {
        "HOME": str(folder),
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "bench",
        "AWS_SECRET_ACCESS_KEY": "bench",
    }
    szl = [options.szl, "query", QUERY, "--output_format=csv"]
    print("| input | szl, local | szl, bucket | Polars, bucket |\n| --- | --- | --- | --- |")
    for title, key, pattern in [
        (f"{SMALL_OBJECTS:,} small gzip objects", "small/", "small/*.gz"),
        (f"one file of {options.megabytes:,} MB", "large.json", "large.json"),
    ]:
        results = [
            best_of(options.runs, [*szl, str(folder / key)], env),
            best_of(options.runs, [*szl, f"s3://logs/{key}"], env),
        ]
        if options.python:
            polars = [options.python, "-c", POLARS, f"s3://logs/{pattern}"]
            results.append(best_of(options.runs, polars, env))
        if any(rows != results[0][1] for _, rows in results):
            sys.exit(f"the results differ for {title}")
        print(
            f"| {title} |",
            " | ".join(f"{seconds:.2f} s" for seconds, _ in results),
            "|",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", default="build/release/bin/szl")
    parser.add_argument("--python", help="an interpreter that has Polars")
    parser.add_argument("--delay", type=float, default=0.05, help="seconds added to each request")
    parser.add_argument("--megabytes", type=int, default=2000, help="the size of the large file")
    parser.add_argument("--runs", type=int, default=3, help="the best is shown")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.isolated:
        isolate = [
            "unshare",
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            'ip link set lo up && exec "$@"',
        ]
        os.execvp(isolate[0], [*isolate, "-", sys.executable, *sys.argv, "--isolated"])

    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as listener:
        make_data(Path(name), options.megabytes)
        bucket = Bucket(Path(name), options.delay)
        server = multiprocessing.get_context("fork").Process(target=bucket.serve, args=(listener,))
        server.start()
        try:
            measure(options, Path(name), listener.getsockname()[1])
        finally:
            server.kill()


if __name__ == "__main__":
    main()
