"""Feeds an iterable's records to a job, through a pipe."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from threading import Thread

from ._errors import Error
from .lib import _native

Record = str | bytes


def framed(records: Iterable[Record], *, as_lines: bool, takes_str: bool) -> Iterator[bytes]:
    """Pieces of a file of lines, or else of recordio."""
    return iter(partial(_native.frame_records, iter(records), as_lines, takes_str), b"")


_open_ends: set[int] = set()


def _disown_pipes() -> None:
    """A forked process that kept a pipe open would keep the job from seeing the end of it."""
    while _open_ends:
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, _open_ends.pop(), inheritable=False)
        os.close(nothing)


os.register_at_fork(after_in_child=_disown_pipes)


def _close(end: int) -> None:
    _open_ends.discard(end)
    os.close(end)


class Feeder:
    """Writes bytes to a pipe, on a thread of its own. Leaving it raises what the iterable did."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._reading_end, writing_end = os.pipe()
        _open_ends.update((self._reading_end, writing_end))
        self.path = f"/dev/fd/{self._reading_end}"
        self._failure: BaseException | None = None
        self._thread = Thread(target=self._feed, args=(pieces, writing_end), daemon=True)
        self._thread.start()

    def _feed(self, pieces: Iterable[bytes], descriptor: int) -> None:
        try:
            with open(descriptor, "wb", buffering=1 << 16, closefd=False) as pipe:
                pipe.writelines(self._noting_failure(pieces))
        except BrokenPipeError:
            pass
        finally:
            _close(descriptor)

    def _noting_failure(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        try:
            yield from pieces
        except GeneratorExit:
            raise
        except BaseException as failure:
            self._failure = failure  # It must be known before the job sees the end of its input.

    def __enter__(self) -> "Feeder":
        return self

    def __exit__(self, kind: object, raised: BaseException | None, traceback: object) -> None:
        _close(self._reading_end)  # This ends the feeding at its next write.
        # To the job, an input that raised looks cut short, so the job's own error says less.
        if self._failure and (raised is None or isinstance(raised, Error)):
            raise self._failure from None
