#!/usr/bin/env python3
"""Prints docs/terminal.svg: the README's first queries, as a build of szl answers on a terminal."""

import argparse
import os
import re
import subprocess
from html import escape
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
COLUMNS = 104
CELL_WIDTH, LINE_HEIGHT, MARGIN = 8, 18, 16
BACKGROUND, OUTPUT, COMMAND, COMMENT, BAR = "#1e2127", "#c8ccd4", "#ffffff", "#98c379", "#61afef"
BLOCKS = "▏▎▍▌▋▊▉█"  # By eighths.


def on_terminal(command: str, szl: Path) -> list[str]:
    # A slow run would show its progress on standard error.
    printed = subprocess.check_output(
        ["script", "-qec", f"stty cols {COLUMNS} rows 50; {command} 2> /dev/null", "/dev/null"],
        cwd=PROJECT / "examples/incident",
        env={**os.environ, "PATH": f"{szl.parent}:{os.environ['PATH']}", "SHELL": "/bin/sh"},
        stdin=subprocess.DEVNULL,
    )
    return printed.decode().splitlines()


def session(szl: Path) -> list[tuple[str, str]]:
    """Each line of the screen, with its colour."""
    script = (PROJECT / "README.md").read_text("utf-8").split("```sh\n")[1].split("```")[0]
    screen = []
    for line in script.splitlines():
        if line.startswith("#"):
            screen.append((line, COMMENT))
        elif line.startswith("szl "):
            printed = [(text, OUTPUT) for text in on_terminal(line, szl)]
            screen += [(f"$ {line}", COMMAND), *printed, ("", OUTPUT)]
    return screen[:-1]


def shapes(row: int, line: str, colour: str) -> list[str]:
    """Rules and bars are drawn, and words are placed, so that no font can put them out of line."""
    top = MARGIN + row * LINE_HEIGHT
    drawn = []
    for piece in re.finditer(r"\S+(?: \S+)*", line):
        text = piece[0]
        x, width = MARGIN + piece.start() * CELL_WIDTH, len(text) * CELL_WIDTH
        if text[0] in BLOCKS:
            width = sum(BLOCKS.index(block) + 1 for block in text) * CELL_WIDTH // len(BLOCKS)
            drawn.append(f'<rect x="{x}" y="{top + 2}" width="{width}" height="14" fill="{BAR}"/>')
        elif text[0] == "─":
            drawn.append(f'<path d="M{x} {top + 9}h{width}" stroke="{colour}"/>')
        else:
            place = f'x="{x}" y="{top + 13}" textLength="{width}"'
            drawn.append(f'<text {place} fill="{colour}">{escape(text, quote=False)}</text>')
    return drawn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("szl", type=Path, help="the program to run")
    screen = session(parser.parse_args().szl.resolve())
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, len(screen) * LINE_HEIGHT + 2 * MARGIN
    size = f'width="{width}" height="{height}"'
    font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="13.3"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" {font}>')
    print(f'<rect {size} rx="6" fill="{BACKGROUND}"/>')
    for row, (line, colour) in enumerate(screen):
        for shape in shapes(row, line, colour):
            print(shape)
    print("</svg>")


if __name__ == "__main__":
    main()
