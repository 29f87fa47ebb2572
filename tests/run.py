#!/usr/bin/env python3
"""Run the language, command and documentation tests. See README.md."""

import argparse
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from harness import command, documentation, language
from harness.case import PROJECT, Case


def newest_binary() -> Path | None:
    return max(PROJECT.glob("build/*/bin/szl"), key=lambda path: path.stat().st_mtime, default=None)


def is_named(case: Case, patterns: list[str]) -> bool:
    """Whether a pattern names the case's file or a folder above it."""
    places = [str(path) for path in (case.path, *case.path.parents)]
    wanted = map(os.path.realpath, patterns)
    return any(fnmatchcase(place, pattern) for pattern in wanted for place in places)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", type=Path, default=newest_binary(), help="the binary to test")
    parser.add_argument(
        "--mode",
        choices=language.MODES,
        action="append",
        help="run the language tests in this mode only",
    )
    parser.add_argument("--skip", action="append", default=[], help="leave these tests out")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("tests", nargs="*", default=[PROJECT], help="files, folders or globs")
    args = parser.parse_args()
    if args.szl is None or not args.szl.is_file():
        parser.error("no szl binary: build one, or name it with --szl")

    cases = [*language.cases(args.mode or language.MODES), *command.cases(), *documentation.cases()]
    cases = [case for case in cases if is_named(case, args.tests) and not is_named(case, args.skip)]
    if not cases:
        parser.error("no test matches")

    # A shell's background job ignores interrupts, and the tests would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    szl = args.szl.resolve()
    failed = 0
    with ThreadPoolExecutor(args.jobs) as pool:
        for report in pool.map(lambda case: case.failure_report(szl), cases):
            if report:
                print(report, flush=True)
                failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
