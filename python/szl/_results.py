"""Finished tables."""

from __future__ import annotations

import html
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any

from ._background import interruptibly
from .lib import _native

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_ROWS_SHOWN = 20


def _time(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


def _duration(nanoseconds: int) -> timedelta:
    return timedelta(microseconds=round(nanoseconds, -3) // 1000)


def _framed(page: str) -> str:
    """A frame keeps the page's styles from the notebook's."""
    style = "width: 100%; height: 36em; border: 0; resize: vertical"
    return f'<iframe sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class Table:
    """The rows of one table, with the columns of the key and then those of the values.

    Any library that takes `__arrow_c_stream__` reads it with its types, as often as it likes.
    """

    __module__ = "szl"

    def __init__(
        self,
        results: _native.Results,
        name: str,
        sort: Sequence[str] = (),
        limit: int | None = None,
    ) -> None:
        self.name = name
        self._results = results
        self._sort = sort
        self._limit = limit
        self._rows = interruptibly(_native.read, results, name, sort, limit)

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return _native.column_names(self._rows)

    def ranked(self, *sort: str, limit: int | None = None) -> Table:
        """The table in the order of these columns, each after a `-` for descending order.

        With no columns it keeps its order. One that has been cut to a limit cannot be reordered.
        """
        if sort and self._limit is not None:
            raise ValueError("the table has been cut to a limit; rank the whole one")
        limits = [each for each in (limit, self._limit) if each is not None]
        return Table(self._results, self.name, sort or self._sort, min(limits, default=None))

    def rows(self) -> list[tuple[Any, ...]]:
        """The rows as Python's own values. Times are in UTC, and an absent value is None."""
        return list(iter(self))  # Without `iter`, `list` would count them first.

    def to_arrow(self) -> pyarrow.Table:
        """The rows as a table of pyarrow, which must be installed."""
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> pandas.DataFrame:
        """The rows as a frame of pandas, which must be installed with pyarrow.

        A column of ints with an absent value gets the type `Int64`, since floats would round it.
        """
        import pandas
        import pyarrow

        table = self.to_arrow()
        frame = table.to_pandas(integer_object_nulls=True)
        for name, column in zip(table.column_names, table.columns, strict=True):
            if column.null_count and pyarrow.types.is_integer(column.type):
                is_signed = pyarrow.types.is_signed_integer(column.type)
                frame[name] = pandas.array(frame[name], "Int64" if is_signed else "UInt64")
        return frame

    def to_polars(self) -> polars.DataFrame:
        """The rows as a frame of Polars, which must be installed."""
        import polars

        return polars.DataFrame(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves this table and the others of its job, as `--save` does."""
        Results(self._results).save(path)

    def __len__(self) -> int:
        return interruptibly(_native.count_rows, self._rows)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        batches = _native.open_batches(self._rows)
        while batch := _native.next_batch(batches, _time, _duration):
            yield from batch

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.arrow_stream(self._rows)

    def __repr__(self) -> str:
        shown = _ROWS_SHOWN if self._limit is None else min(self._limit, _ROWS_SHOWN)
        text = _native.render(self._results, [self.name], "table", self._sort, shown).rstrip()
        is_cut = shown != self._limit and len(self.ranked(limit=shown + 1)) > shown
        return text + "\n..." if is_cut else text

    def _repr_html_(self) -> str:
        return _framed(_native.render(self._results, [self.name], "html", self._sort, self._limit))


class Results(Mapping[str, Table]):
    """Tables by name, in the order of their declarations. They may be larger than memory."""

    __module__ = "szl"

    def __init__(self, results: _native.Results) -> None:
        self._results = results
        self._names = _native.table_names(results)

    def __getitem__(self, name: str) -> Table:
        if name not in self._names:
            raise KeyError(f"there is no table {name!r}; there are {self._names}")
        return Table(self._results, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def merge(self, other: Results, *, force: bool = False) -> Results:
        """The results of both, as `szl merge` combines them. Neither changes.

        Unless forced, it refuses different queries, different zones and an input counted twice.
        """
        return Results(interruptibly(_native.merge, self._results, other._results, bool(force)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the tables' states, for `load` and `szl dump`, replacing the file atomically."""
        interruptibly(_native.save, self._results, os.fspath(path))

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.values()))

    def _repr_html_(self) -> str:
        return _framed(_native.render(self._results, self._names, "html", (), None))


def load(*paths: str | os.PathLike[str], force: bool = False) -> Results:
    """Merges saved results, as `Results.merge` does.

    It writes no file and runs no command that they may carry.
    """
    return Results(interruptibly(_native.load, [os.fspath(path) for path in paths], bool(force)))
