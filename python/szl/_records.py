"""Feeds an iterable's records to a job, through a pipe."""

import os
from collections.abc import Iterable, Iterator
from threading import Thread

Record = str | bytes


def _after_its_size(record: bytes) -> bytes:
    size = len(record)
    prefix = bytearray()
    while size >= 0x80:
        prefix.append(size & 0x7F | 0x80)
        size >>= 7
    prefix.append(size)
    return bytes(prefix) + record


def _encoded(record: Record) -> bytes:
    if isinstance(record, str):
        # As the lines of an open file have.
        return record.removesuffix("\n").encode("utf-8", "surrogateescape")
    if not isinstance(record, bytes):
        advice = "; give paths in a list" if isinstance(record, os.PathLike) else ""
        raise TypeError(f"a record must be str or bytes, not {type(record).__name__}{advice}")
    return record


def only_bytes(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        if isinstance(record, str):
            raise TypeError("a str has been decoded already; give no `encoding`")
        yield record


def as_lines(records: Iterable[Record]) -> Iterator[bytes]:
    return (_encoded(record).removesuffix(b"\n") + b"\n" for record in records)


def as_recordio(records: Iterable[Record]) -> Iterator[bytes]:
    return (_after_its_size(_encoded(record)) for record in records)


class Feeder:
    """Writes bytes to a pipe, on a thread of its own."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._reading_end, writing_end = os.pipe()
        self.path = f"/dev/fd/{self._reading_end}"
        self.failure: BaseException | None = None
        self._thread = Thread(target=self._feed, args=(pieces, writing_end), daemon=True)
        self._thread.start()

    def _feed(self, pieces: Iterable[bytes], descriptor: int) -> None:
        try:
            with open(descriptor, "wb", buffering=1 << 16) as pipe:
                try:
                    pipe.writelines(pieces)
                except BaseException as failure:
                    # It must be known before the job sees the end of its input.
                    self.failure = failure
        except BrokenPipeError:
            pass

    def close(self) -> None:
        """Ends the feeding at its next write."""
        os.close(self._reading_end)
