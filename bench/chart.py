#!/usr/bin/env python3
"""Draws docs/performance.svg from the table of programs in docs/performance.md."""

import math
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
COLOURS = ("#d1495b", "#7a7a7a", "#e0a030", "#5aa469", "#3a7ca5", "#222222")
LEFT, DECADE, ROW, TOP = 120, 270, 28, 50
LEAST = 0.05  # seconds


def read_table() -> list[list[str]]:
    paragraphs = (DOCS / "performance.md").read_text().split("\n\n")
    heading, _, *rows = next(
        each for each in paragraphs if each.startswith("| workload")
    ).splitlines()
    return [[cell.strip(" `*") for cell in row.split("|")[1:-1]] for row in (heading, *rows)]


def x_of(seconds: float) -> int:
    return round(LEFT + DECADE * math.log10(seconds / LEAST))


def dot(x: int, y: int, column: int) -> str:
    return f'<circle cx="{x}" cy="{y}" r="{4 if column else 7}" fill="{COLOURS[column]}"/>'


def main() -> None:
    heading, *rows = read_table()
    width, bottom = x_of(10) + 30, TOP + ROW * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 25}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for column, name in enumerate(heading[1 : len(COLOURS) + 1]):
        x = LEFT + 100 * column
        parts += [dot(x, 18, column), f'<text x="{x + 11}" y="22">{name}</text>']
    for seconds in (0.1, 1, 10):
        parts += [
            f'<path d="M{x_of(seconds)} {TOP - 15}V{bottom - 10}" stroke="#ccc"/>',
            f'<text x="{x_of(seconds)}" y="{bottom + 8}" text-anchor="middle">{seconds} s</text>',
        ]
    for index, (name, *cells) in enumerate(rows):
        y = TOP + ROW * index
        parts += [
            f'<text x="8" y="{y + 4}">{name}</text>',
            f'<path d="M{LEFT} {y}H{x_of(10)}" stroke="#eee"/>',
        ]
        times = enumerate(cells[: len(COLOURS)])
        parts += [dot(x_of(float(cell)), y, column) for column, cell in times if cell]
    (DOCS / "performance.svg").write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
