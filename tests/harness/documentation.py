"""Documentation tests: the examples of a page run in order, and must print what it shows."""

import os
import re
import shutil
import textwrap
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from .case import PROJECT, Case, Failure, difference, execute

FENCED = re.compile(r"^ *```(\w*)(?: file=(\S+))?.*\n((?:.*\n)*?) *```$", re.MULTILINE)
# A prompt, a command with its continuation lines, and what it prints.
EXCHANGE = re.compile(r"^\$ ((?:.*[\\|]\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    file: str | None
    text: str


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text("utf-8")
    return [
        Block(text.count("\n", 0, m.start()) + 1, m[1], m[2], textwrap.dedent(m[3]))
        for m in FENCED.finditer(text)
    ]


def line_pattern(shown: str) -> str:
    if shown.strip() == "...":
        return r"(?:.*\n)*"
    return ".*".join(map(re.escape, shown.rstrip().split("..."))) + r"\n"


def compare(shown: str, printed: list[str], place: str) -> None:
    expected = shown.rstrip().splitlines()
    text = "\n".join(line.rstrip() for line in printed).rstrip()
    if not re.fullmatch("".join(map(line_pattern, expected)), text + "\n" if text else ""):
        raise Failure(f"{place}: prints something else", difference(expected, printed))


def run_console(block: Block, szl: Path, folder: Path) -> None:
    variables = {"PATH": f"{szl.parent}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    for command, shown in EXCHANGE.findall(block.text):
        outcome = execute(["bash", "-c", f"exec 2>&1; {command}"], folder, variables=variables)
        place = f"line {block.line}: $ {command}"
        compare(shown, outcome.stdout, place)
        if outcome.status != 0 and not shown.strip():
            raise Failure(f"{place}: exit status {outcome.status}")


def companions(blocks: list[Block], at: int) -> dict[str, str]:
    """The `input` and `output` blocks that belong to the program blocks[at]."""
    after = list(takewhile(lambda block: block.language in ("input", "output"), blocks[at + 1 :]))
    following = blocks[at + 1 + len(after) :]
    if after and after[-1].language == "input" and following and following[0].language == "szl":
        after.pop()
    before = [block for block in blocks[:at][-1:] if block.language == "input"]
    return {block.language: block.text for block in before + after}


def run_program(block: Block, given: dict[str, str], szl: Path, folder: Path) -> None:
    name = block.file or "example.szl"
    (folder / name).write_text(block.text, "utf-8")
    outcome = execute([str(szl), "run", name], folder, given.get("input", "").encode())
    if outcome.status != 0:
        raise Failure(f"line {block.line}: exit status {outcome.status}", outcome.stderr)
    if "output" in given:
        compare(given["output"], outcome.stdout, f"line {block.line}")


def check(blocks: list[Block], szl: Path, folder: Path) -> None:
    shutil.copytree(PROJECT / "examples", folder / "examples")
    commands = "".join(block.text for block in blocks if block.language == "console")
    failures = []
    for at, block in enumerate(blocks):
        if block.file:
            (folder / block.file).parent.mkdir(parents=True, exist_ok=True)
            (folder / block.file).write_text(block.text, "utf-8")
        try:
            if block.language == "console":
                run_console(block, szl, folder)
            elif block.language == "szl" and not (block.file and block.file in commands):
                run_program(block, companions(blocks, at), szl, folder)
        except Failure as failure:
            failures.append(str(failure))
    if failures:
        raise Failure("\n".join(failures))


def cases() -> list[Case]:
    pages = [
        PROJECT / "README.md",
        *sorted(PROJECT.glob("docs/*.md")),
        *sorted(PROJECT.glob("examples/**/README.md")),
    ]
    found = []
    for page in pages:
        blocks = blocks_of(page)
        if any(block.language in ("szl", "console") for block in blocks):
            found.append(Case(page, partial(check, blocks)))
    return found
