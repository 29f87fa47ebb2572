"""The cluster tests' data: the same visits as text and as protobuf, and some awkward files."""

import bz2
import gzip
import random
import zipfile
from pathlib import Path

RECORDS = 150_000  # Enough for three splits of a megabyte.
IN_FIRST_FILE = 130_000

Visit = tuple[str, int, int]  # user, page, size


def visits() -> list[Visit]:
    """Lower pages are far busier, and each size below RECORDS occurs once."""
    chance = random.Random(1)
    sizes = chance.sample(range(RECORDS), RECORDS)
    return [(f"usér{chance.randrange(3000)}", int(chance.expovariate(0.5)), size) for size in sizes]


def as_text(some: list[Visit]) -> bytes:
    return "".join(f"{user},{page},{size}\r\n" for user, page, size in some).encode()


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sized(data: bytes) -> bytes:
    return varint(len(data)) + data


def as_recordio(some: list[Visit]) -> bytes:
    return b"".join(
        sized(b"\x0a" + sized(user.encode()) + b"\x10" + varint(page) + b"\x18" + varint(size))
        for user, page, size in some
    )


def write_all(folder: Path) -> None:
    everything = visits()
    first, second = everything[:IN_FIRST_FILE], everything[IN_FIRST_FILE:]
    rows = "".join(f'Zürich;{size};"two\nlines"\n' for _, _, size in everything)
    traces = "".join(
        f"at {size}\n" + " in a frame\n" * (size % 9) for _, _, size in everything
    ).encode()
    files = {
        "large.log": as_text(first),
        "small.log.gz": gzip.compress(as_text(second)),
        "a.rio": as_recordio(first),
        "b.rio": as_recordio(second),
        "places.csv": f"Place;Size;Note\n{rows}".encode("cp1252"),
        "places-utf8.csv": f"Place;Size;Note\n{rows}".encode(),
        "corrupt.txt": b"ann,1,2\nbob,1,not a number\n",
        "empty": b"",
        # Three splits, a file that must stay whole, and three tasks of small files.
        "traces/a.log": traces,
        "traces/b.bz2": bz2.compress(b"at " + random.Random(1).randbytes(3_300_000).hex().encode()),
        **{f"traces/c{n}.gz": gzip.compress(b"at\n in\n") for n in range(6)},
        "traces/d.tmp": b"at\n",
        "traces/old/e.log": b"at\n",
    }
    (folder / "traces/old").mkdir(parents=True)
    (folder / "packed/2025").mkdir(parents=True)
    (folder / "packed/plain.log").write_text("line\n")
    with zipfile.ZipFile(folder / "packed/2025/all.zip", "w") as archive:
        for name in ("a.log", "b.txt", "c.txt"):
            archive.writestr(name, "line\n")
    (folder / "no-files").mkdir(parents=True)
    for name, contents in files.items():
        (folder / name).write_bytes(contents)
