"""What the kinds of test share: a case, its failure, and running a process."""

import difflib
import os
import shlex
import signal
import subprocess
import tempfile
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 300  # Only for catching hangs: a sanitizer on a busy machine is slow.
SHOWN_LINES = 30


class Failure(Exception):
    """A test's verdict: one line, then the evidence."""

    def __init__(self, verdict: str, evidence: Sequence[str] = ()) -> None:
        super().__init__("\n".join([verdict, *(line[:200] for line in evidence[:SHOWN_LINES])]))


@dataclass(frozen=True)
class Case:
    path: Path
    # Given the binary and an empty scratch folder, raises Failure unless all is well.
    check: Callable[[Path, Path], None]

    def failure_report(self, szl: Path) -> str | None:
        with tempfile.TemporaryDirectory(prefix="szl-test-") as scratch:
            try:
                self.check(szl, Path(scratch))
            except Failure as failure:
                return f"FAIL {self.path.relative_to(PROJECT)}\n" + textwrap.indent(
                    str(failure), "    "
                )
        return None


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: list[str]
    stderr: list[str]


def lines(data: bytes) -> list[str]:
    """Splits at line feeds only, since other line separators are data."""
    text = data.decode(errors="backslashreplace")
    return text.removesuffix("\n").split("\n") if text else []


def execute(
    command: Sequence[str],
    folder: Path,
    stdin: bytes = b"",
    variables: Mapping[str, str] | None = None,
) -> Outcome:
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **(variables or {})},
        start_new_session=True,
        stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin or None, TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Failure(f"no end after {TIMEOUT_SECONDS} s: {shlex.join(command)}") from None
    return Outcome(process.returncode, lines(stdout), lines(stderr))


def difference(expected: list[str], actual: list[str]) -> list[str]:
    return list(difflib.unified_diff(expected, actual, "expected", "actual", n=1, lineterm=""))
