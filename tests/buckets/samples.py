"""Made-up logs. Record number i has n = i, so a sum shows whether each was read once."""

import io
import random

import pyarrow
import pyarrow.parquet

TOTALS = "count, sum(n)"


def totals(records: int) -> list[str]:
    return [f"{records},{records * (records - 1) // 2}"]


def json_lines(first: int, end: int, padding: int = 0) -> bytes:
    return b"".join(b'{"n":%d,"pad":"%s"}\n' % (n, b"x" * padding) for n in range(first, end))


def table(first: int, end: int, padding: int = 4) -> object:
    chance = random.Random(first)
    pads = [chance.randbytes(padding).hex() for _ in range(first, end)]
    return pyarrow.table({"n": range(first, end), "pad": pads})


def parquet(first: int, end: int, padding: int = 4, group_rows: int = 5000) -> bytes:
    out = io.BytesIO()
    pyarrow.parquet.write_table(table(first, end, padding), out, row_group_size=group_rows)
    return out.getvalue()
