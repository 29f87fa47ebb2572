"""Runs programs and queries."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from itertools import chain, islice
from typing import Any, Protocol

from ._background import in_background, interruptibly, outcome
from ._description import Description, Field
from ._errors import Error, Notice
from ._records import Feeder, Record, framed
from ._results import Results, Table
from .lib import _native

_SECONDS_TO_STOP = 1.0
# The options that users give as the first argument.
_ARGUMENTS = ("e", "program", "query")
_OPTIONS_OF_TEXT = ("format", "csv", "record_start", "encoding", "comment")

Path = str | os.PathLike[str]
Options = dict[str, object]


class Frame(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Inputs = Path | list[Path] | Frame | Results | Iterable[Record] | None


def run(program: Path, inputs: Inputs = None, **options: Any) -> Results:
    """Runs a program, given as its text or its path, and returns its tables.

    `inputs` is one of these:

    - The path of a file or folder, or a list or tuple of paths.
    - Anything with `__arrow_c_stream__`, such as a data frame, or a pyarrow dataset. The program
      reads a row as `T(input, "arrow")`.
    - A file that is open for reading bytes, which is read as its path would be.
    - `Results`, on whose tables only the program's `finally` blocks run.
    - Any other iterable, whose items are records as str or bytes. Give `iter(records)` for a list
      of str.

    `options` are the command's flags, such as `format="csv"`, `header=False` or `resume=path`. One
    that can be repeated takes a list. `set` maps the names of statics to their values. `progress`
    says whether a long job shows how far it is; by default it does so on a terminal and in a
    notebook.

    Raises `Error` if the job fails. Other threads run meanwhile, and Ctrl-C stops it.
    """
    # Source text has a `;`, a `}` or a line end, and a path normally has none.
    is_text = isinstance(program, str) and any(mark in program for mark in ";}\n")
    return _run_job({"e" if is_text else "program": os.fspath(program)}, inputs, options)


def query(text: str, inputs: Inputs, **options: Any) -> Table:
    """Answers a query, finding the format and fields by itself. The rest is as for `run`.

    The option `pattern` takes the fields from its named groups. `since` and `until` take a str, a
    datetime, or a timedelta that says how long ago.
    """
    if inputs is None or isinstance(inputs, Results):
        raise TypeError("a query needs files or records to read")
    (answer,) = _run_job({"query": text}, inputs, options).values()
    return answer


def describe(inputs: Inputs, **options: Any) -> Description:
    """Finds the format and fields of `inputs` from a sample. The arguments are as for `query`."""
    if inputs is None or isinstance(inputs, Results):
        raise TypeError("there are no files or records to describe")
    flags = _flags(options)
    with _opened(inputs, flags, is_text=True) as source:
        format_name, fields, text = interruptibly(_native.describe, flags, source)
        is_sampled = isinstance(source, list)
    described = [
        Field(name, kind, present if is_sampled else None, example)
        for name, kind, present, example in fields
    ]
    return Description(format_name, described, text)


def _as_setting(value: object) -> str:
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value)
    if isinstance(value, bytes):
        return os.fsdecode(value)
    if value is None or isinstance(value, timedelta):
        raise TypeError(f"a static cannot be set to {value!r}")
    return value.isoformat() if isinstance(value, date) else str(value)


def _as_flag(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_as_flag(each) for each in value]
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)}ms"
    if isinstance(value, date):
        return value.isoformat()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _flags(options: Mapping[str, Any]) -> Options:
    flags: Options = {}
    for name, value in options.items():
        if name in _ARGUMENTS:
            raise TypeError(f"there is no option `{name}`")
        if name == "set":
            flags[name] = [f"{key}={_as_setting(each)}" for key, each in (value or {}).items()]
        elif value is not None:
            flags["szl_includepath" if name == "includepath" else name] = _as_flag(value)
    return flags


def _unless_path(first: Record) -> Record:
    """Paths in a set or from a generator, such as `glob.iglob`, would be counted as records."""
    if isinstance(first, str) and os.path.isfile(first):
        raise TypeError(
            f"{first!r} names a file; give files in a list, or give such a record as bytes"
        )
    return first


def _feeder_of(inputs: Any, flags: Options, is_text: bool) -> Feeder:
    """Sets the format in `flags`, if the records must be framed."""
    if hasattr(inputs, "read") and isinstance(inputs.read(0), bytes):
        return Feeder(iter(partial(inputs.read, 1 << 16), b""))
    as_lines = is_text or any(flags.get(name) for name in _OPTIONS_OF_TEXT)
    if not as_lines:
        flags["format"] = "recordio"
    rest = iter(inputs)
    records = chain(map(_unless_path, islice(rest, 1)), rest)
    return Feeder(framed(records, as_lines=as_lines, takes_str=not flags.get("encoding")))


@contextmanager
def _opened(inputs: Any, flags: Options, is_text: bool) -> Iterator[object]:
    """Gives the inputs as the native half takes them: paths, an Arrow stream or results."""
    # A frame of pandas has an attribute for each of its columns, so ask the type.
    if hasattr(type(inputs), "scanner"):
        inputs = inputs.scanner()
    if hasattr(inputs, "to_reader") and not hasattr(inputs, "__arrow_c_stream__"):
        inputs = inputs.to_reader()
    if inputs is None:
        yield []
    elif isinstance(inputs, str | os.PathLike):
        yield [os.fspath(inputs)]
    elif isinstance(inputs, Results):
        yield inputs._results
    elif isinstance(inputs, Mapping) or type(inputs).__name__ == "LazyFrame":
        raise TypeError(f"a {type(inputs).__name__} is no input; give a data frame")
    elif hasattr(inputs, "__arrow_c_stream__"):
        yield inputs.__arrow_c_stream__()
    elif isinstance(inputs, list | tuple) and not inputs:
        raise Error("the list of inputs is empty; give `iter([])` for no records", "input")
    elif isinstance(inputs, list | tuple) and not isinstance(inputs[0], bytes):
        yield [os.fspath(path) for path in inputs]
    else:
        with _feeder_of(inputs, flags, is_text) as feeder:
            yield [feeder.path]


def _run_job(program: Options, inputs: Any, options: dict[str, Any]) -> Results:
    shows_progress = options.pop("progress", sys.stderr.isatty() or "ipykernel" in sys.modules)
    flags = program | _flags(options)
    with _opened(inputs, flags, is_text="query" in program) as source:
        sys.stdout.flush()  # What the program prints goes straight to the descriptor.
        results, notices = _run_interruptibly(flags, source, shows_progress)
    for notice in notices:
        warnings.warn(notice.rstrip(), Notice, stacklevel=3)
    return Results(results)


def _run_interruptibly(
    flags: Options, source: object, shows_progress: bool
) -> tuple[_native.Results, list[str]]:
    started: Future[_native.Job] = Future()
    report = ""

    # One thread holds the job from start to end, since to drop a running job is to wait for it.
    def run_to_end() -> tuple[_native.Results, list[str]]:
        job = _native.start(flags, source)
        started.set_result(job)
        return _native.wait(job)

    def show_progress() -> None:
        nonlocal report
        if shows_progress and started.done():
            records, read, total = _native.progress(started.result())
            report = f"szl: {records:,} records" + (f", {read / total:.0%}" if total else "")
            print(report, end="\r", file=sys.stderr, flush=True)

    ending = []  # Empty if Ctrl-C comes while the thread is starting.
    try:
        ending.append(in_background(run_to_end))
        return outcome(ending[0], show_progress)
    finally:
        started.add_done_callback(lambda job: _native.cancel(job.result()))
        # A job that waits for an Arrow stream's next batch cannot stop until that comes.
        wait(ending, _SECONDS_TO_STOP)
        if report:
            print(" " * len(report), end="\r", file=sys.stderr, flush=True)
