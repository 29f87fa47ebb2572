"""Runs programs and queries."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from datetime import date, timedelta
from functools import partial
from threading import Thread
from typing import Any, Protocol

from ._errors import Error, Notice
from ._records import Feeder, Record, as_lines, as_recordio, only_bytes
from ._results import Results, Table
from .lib import _native

_SECONDS_BETWEEN_REPORTS = 0.5
_REPEATABLE = ("include", "exclude", "includepath")
# The native half takes these beside the options, but users give them as arguments.
_ARGUMENTS = ("program_text", "program_file", "query", "input", "rows", "tables")

Path = str | os.PathLike[str]
Option = tuple[str, object]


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

    `options` are the command's flags: format, log_format, record_start, json_root, delimiter,
    quote, escape, header, encoding, include, exclude, includepath, timezone, ignore_undefs,
    max_undefs, seed, restrict, threads, memory_limit (in MB) and temp_dir. `set` maps the names of
    statics to their values. `progress` says whether a long job shows how far it is; by default it
    does so on a terminal and in a notebook.

    Raises `Error` if the job fails. Other threads run meanwhile, and Ctrl-C stops it.
    """
    # Source text has a `;`, a `}` or a line end, and a path normally has none.
    is_text = isinstance(program, str) and any(mark in program for mark in ";}\n")
    source = ("program_text", program) if is_text else ("program_file", os.fspath(program))
    return _run_job(source, inputs, options)


def query(text: str, inputs: Inputs, **options: Any) -> Table:
    """Answers `AGGREGATES [by KEYS] [where CONDITION]`, finding the format and fields by itself.

    The rest is as for `run`. The option `pattern` takes the fields from its named groups.
    """
    if inputs is None or isinstance(inputs, Results):
        raise TypeError("a query needs files or records to read")
    (answer,) = _run_job(("query", text), inputs, options).values()
    return answer


def _as_setting(value: object) -> str:
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value)
    if isinstance(value, bytes):
        return os.fsdecode(value)
    if value is None or isinstance(value, timedelta):
        raise TypeError(f"a static cannot be set to {value!r}")
    return value.isoformat() if isinstance(value, date) else str(value)


def _flags(options: Mapping[str, Any]) -> Iterator[Option]:
    for name, value in options.items():
        if name in _ARGUMENTS:
            raise TypeError(f"there is no option `{name}`")
        if name == "set":
            yield from (("set", (key, _as_setting(each))) for key, each in (value or {}).items())
        elif value is not None:
            is_several = name in _REPEATABLE and isinstance(value, list | tuple)
            for each in value if is_several else [value]:
                yield name, os.fspath(each) if isinstance(each, os.PathLike) else each


def _noting_paths(records: Iterable[Record], notices: list[str]) -> Iterator[Record]:
    """Paths in a set or from a generator are taken for records, which is easily overlooked."""
    rest = iter(records)
    for first in rest:
        if isinstance(first, str) and os.path.isfile(first):
            notices.append(f"{first!r} was taken as a record; to read files, give them in a list")
        yield first
        yield from rest


def _feed(
    inputs: Any, is_query: bool, options: Mapping[str, Any], notices: list[str]
) -> tuple[Feeder, list[Option]]:
    if hasattr(inputs, "read") and isinstance(inputs.read(0), bytes):
        return Feeder(iter(partial(inputs.read, 1 << 16), b"")), []
    records = _noting_paths(only_bytes(inputs) if options.get("encoding") else inputs, notices)
    if is_query or any(options.get(name) for name in ("format", "record_start", "encoding")):
        return Feeder(as_lines(records)), []
    return Feeder(as_recordio(records)), [("format", "recordio")]


def _run_job(source: Option, inputs: Any, options: dict[str, Any]) -> Results:
    shows_progress = options.pop("progress", sys.stderr.isatty() or "ipykernel" in sys.modules)
    settings = [source, *_flags(options)]
    feeder = None
    notices: list[str] = []
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    # A frame of pandas has an attribute for each of its columns, so ask the type.
    if hasattr(type(inputs), "scanner"):
        inputs = inputs.scanner()
    if hasattr(inputs, "to_reader") and not hasattr(inputs, "__arrow_c_stream__"):
        inputs = inputs.to_reader()
    with ExitStack() as stack:
        if isinstance(inputs, Results):
            settings.append(("tables", inputs._results))
        elif isinstance(inputs, Mapping) or type(inputs).__name__ == "LazyFrame":
            raise TypeError(f"a {type(inputs).__name__} is no input; give a data frame")
        elif hasattr(inputs, "__arrow_c_stream__"):
            settings.append(("rows", inputs.__arrow_c_stream__()))
        elif isinstance(inputs, list | tuple) and inputs and not isinstance(inputs[0], bytes):
            settings += [("input", os.fspath(path)) for path in inputs]
        elif inputs is not None:
            if isinstance(inputs, list | tuple) and not inputs:
                notices.append("the list of inputs is empty")
            feeder, framing = _feed(inputs, source[0] == "query", options, notices)
            stack.callback(feeder.close)
            settings += [*framing, ("input", feeder.path)]
        sys.stdout.flush()  # What the program prints goes straight to the descriptor.
        try:
            results, raised = _await(_start(settings), shows_progress)
        except Error:
            # To the job, an input that raised looks cut short.
            if feeder and feeder.failure and not isinstance(feeder.failure, BrokenPipeError):
                raise feeder.failure from None
            raise
        if feeder and feeder.failure:
            raise feeder.failure
    for notice in notices + raised:
        warnings.warn(notice.rstrip(), Notice, stacklevel=3)
    return Results(results)


def _start(settings: list[Option]) -> _native.Job:
    """Starts it on another thread, since a query waits for a sample and Ctrl-C must be heard."""
    started: Future[_native.Job] = Future()

    def start() -> None:
        try:
            started.set_result(_native.start(settings))
        except BaseException as failure:
            started.set_exception(failure)

    Thread(target=start, daemon=True).start()
    while not wait([started], _SECONDS_BETWEEN_REPORTS).done:
        pass
    return started.result()


def _await(job: _native.Job, shows_progress: bool) -> tuple[_native.Results, list[str]]:
    """Waits on another thread, since only a main thread that runs Python hears of Ctrl-C."""
    report = ""
    with ThreadPoolExecutor(1) as pool:
        try:
            outcome = pool.submit(_native.wait, job)
            while not wait([outcome], _SECONDS_BETWEEN_REPORTS).done:
                if shows_progress:
                    records, read, total = _native.progress(job)
                    share = f", {read / total:.0%}" if total else ""
                    report = f"szl: {records:,} records{share}"
                    print(report, end="\r", file=sys.stderr, flush=True)
            return outcome.result()
        finally:
            _native.cancel(job)
            if report:
                print(" " * len(report), end="\r", file=sys.stderr, flush=True)
