"""Language tests: programs whose comments say what they must print and report."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from .case import PROJECT, Case, Failure, Outcome, difference, execute, lines

MODES = {"interpreter": "--nonative", "native": "--native=always"}
# Tiny blocks spread even a few lines over the threads.
THREAD_FLAGS = [["--threads=1"], ["--threads=4", "--block_size=16"]]
INPUT_NAME = "input.txt"

DIRECTIVE = re.compile(r"# (expect|error|warning|stderr|flags|input|input-file):(?: |$)(.*)")
NEXT_MESSAGE = re.compile(r"\s+# (error|warning): ")
DIAGNOSTIC = re.compile(r"(.+?):(\d+):\d+: (error|warning): (.*)")


@dataclass(frozen=True)
class Message:
    file: str
    line: int
    severity: str
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity}: {self.text}"

    def describes(self, actual: "Message") -> bool:
        place = (self.file, self.line, self.severity)
        return place == (actual.file, actual.line, actual.severity) and self.text in actual.text


class Directives:
    """What a test's comments say."""

    def __init__(self, program: Path) -> None:
        self.messages: list[Message] = []
        self.values: dict[str, list[str]] = defaultdict(list)
        for number, line in enumerate(lines(program.read_bytes()), 1):
            if not (found := DIRECTIVE.search(line)):
                continue
            name, value = found.groups()
            if name in ("error", "warning"):
                parts = [name, *NEXT_MESSAGE.split(value)]
                for severity, text in zip(parts[::2], parts[1::2], strict=True):
                    self.messages.append(Message(program.name, number, severity, text.strip()))
            else:
                self.values[name].append(value)

    def expects(self, severity: str) -> bool:
        return any(message.severity == severity for message in self.messages)


def message_faults(wanted: Directives, stderr: list[str]) -> list[str]:
    matches = filter(None, map(DIAGNOSTIC.match, stderr))
    reported = [Message(Path(m[1]).name, int(m[2]), m[3], m[4]) for m in matches]
    faults = [
        f"missing: {message}"
        for message in wanted.messages
        if not any(map(message.describes, reported))
    ]
    faults += [
        f"unexpected: {actual}"
        for actual in reported
        if (actual.severity == "error" or wanted.expects("warning"))
        and not any(message.describes(actual) for message in wanted.messages)
    ]
    # A quoted source line holds the directive itself, which must not count as a match.
    own_words = "\n".join(DIRECTIVE.sub("", line) for line in stderr)
    return faults + [f"missing: {t}" for t in wanted.values["stderr"] if t not in own_words]


def faults(wanted: Directives, outcome: Outcome) -> list[str]:
    found = message_faults(wanted, outcome.stderr)
    if outcome.status < 0 or (outcome.status != 0) != wanted.expects("error"):
        found.append(f"exit status {outcome.status}")
    return found + difference(wanted.values["expect"], outcome.stdout)


def lay_out(program: Path, wanted: Directives, folder: Path) -> list[str]:
    """Fills a new working folder, and returns the names of the inputs."""
    folder.mkdir()
    for neighbour in program.parent.iterdir():
        if neighbour == program or neighbour.suffix != ".szl":
            (folder / neighbour.name).symlink_to(neighbour)
    inputs = [name.strip() for name in wanted.values["input-file"]]
    if records := wanted.values["input"]:
        (folder / INPUT_NAME).write_text("".join(f"{record}\n" for record in records), "utf-8")
        inputs.append(INPUT_NAME)
    return inputs


def check(program: Path, modes: Iterable[str], szl: Path, scratch: Path) -> None:
    wanted = Directives(program)
    flags = shlex.split(" ".join(wanted.values["flags"]))
    has_input = wanted.values["input"] or wanted.values["input-file"]
    thread_choices = THREAD_FLAGS if has_input else [[]]
    for run, (mode, threads) in enumerate(product(modes, thread_choices)):
        folder = scratch / str(run)
        inputs = lay_out(program, wanted, folder)
        arguments = [*flags, MODES[mode], "--check_leaks", *threads, program.name, *inputs]
        outcome = execute([str(szl), *arguments], folder)
        if found := faults(wanted, outcome):
            stderr = [f"stderr: {line}" for line in outcome.stderr]
            raise Failure(f"$ szl {shlex.join(arguments)}", found + stderr)


def cases(modes: Iterable[str]) -> list[Case]:
    root = PROJECT / "tests/language"
    programs = [p for p in sorted(root.rglob("*.szl")) if "data" not in p.relative_to(root).parts]
    return [Case(program, partial(check, program, modes)) for program in programs]
