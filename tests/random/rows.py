#!/usr/bin/env python3
"""Splits random rows of cells, some of them damaged, and converts them to tuples. The record itself
is read in batches, and a copy of it by the format's parser alone; the two must agree."""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path

CELLS = {
    "int": ["0", "7", "007", "-12", "99999999", "1700000000", "9007199254740993", "1" * 18],
    "float": ["1.5", "-0.25", "3", ".5", "-122.419416", "1e3", "12345.67", "1.2345678901"],
    "number": ["4", "-4", "2.50", "9007199254740993"],
    "string": ["a", "two+words", "héllo", "x" * 70, "-", "a\\x41\\tb", "(empty)"],
    "bytes": ["b", "ÿ", "none"],
    "verbatim": ["v", "12", "NA"],
    "bool": ["true", "false"],
    "uint": ["5", "18446744073709551615"],
    "time": ["2024-03-10T12:34:56Z", "2024-01-01", "1700000000.5"],
}
BLANKS = ["", "", "-", "\\N", "NA", " "]
DAMAGE = ['"', '""', " ", ",", "\t", "\\", "\\t", "\ufeff", "x", "-", "\0", "\r", "\n"]
DELIMITERS = {"csv": ",,;", "tsv": "\t", "zeek": "\t", "w3c": "  \t"}
# The copy is not in the block, but still has the record's header and separator.
RECORD, COPY = "input", '(B"x" + input)[1:$]'


def cell(chance: random.Random, kind: str, quotes: float) -> str:
    text = chance.choice(BLANKS if chance.random() < 0.03 else CELLS[kind])
    if chance.random() < quotes:
        extra = chance.choice(["", "", ", and;", '""', "\n", "\t"]) if kind == "string" else ""
        text = f'"{text}{extra}"'
    return text


def row(chance: random.Random, kinds: list[str], delimiter: str, quotes: float) -> str:
    text = delimiter.join(cell(chance, kind, quotes) for kind in kinds)
    while chance.random() < 0.1:
        at = chance.choice([0, len(text), *chance.choices(range(len(text) + 1), k=4)])
        text = text[:at] + chance.choice(DAMAGE) + text[at + chance.randrange(2) :]
    # An open quote would take in the rows that follow.
    return text if text.count('"') % 2 == 0 else text.replace('"', "")


def program_of(chance: random.Random, name: str, fields: dict[str, str], columns: list[int]) -> str:
    """A program that converts TEXT."""
    optional = {field: "optional " * (chance.random() < 0.5) for field in fields}
    declared = "{" + ", ".join(f"{f}: {optional[f]}{kind}" for f, kind in fields.items()) + "}"
    shown = [f'orelse(string(r.{f}), "absent") + " "' for f in fields if chance.random() < 0.8]
    if chance.random() < 0.5:
        declared = "proto " + declared
        shown += [f"string(inproto(r.{field}))" for field in fields]
    condition = chance.choice(["true", "true", "len(input) % 3 != 0"])
    program = f"""
        type Row = {declared};
        if ({condition}) {{
          r := Row(TEXT, "{name}");
          if (def(r)) emit stdout <- {" + ".join(['"row "', *shown])};
          else emit stdout <- "undefined";
        }}
        cells := splitcsvline(TEXT);
    """
    if chance.random() < 0.3:
        return program + "for (each_cell in cells) emit stdout <- string(each_cell);"
    for i in sorted(columns)[:3]:
        program += f'emit stdout <- orelse(string(cells[{i}]), "none");'
    return program + "emit stdout <- string(len(cells));" * (chance.random() < 0.3)


def job(seed: int) -> tuple[str, str, list[str]]:
    """A program, its input and its flags."""
    chance = random.Random(seed)
    name = ["csv", "tsv", "csv", "zeek", "csv", "w3c", "tsv"][seed % 7]
    delimiter = chance.choice(DELIMITERS[name])
    quotes = chance.choice([0, 0.3, 1] if name == "csv" else [0, 0, 0.02])
    kinds = chance.choices(list(CELLS), k=chance.choice([2, 3, 5, 9, 14, 70]))
    names = [f"c{i}" for i in range(len(kinds))]
    columns = list(range(len(kinds)))
    has_header = name in ("zeek", "w3c") or chance.random() < 0.8
    wanted = chance.sample(columns, len(columns)) if has_header else columns
    wanted = wanted[: chance.randint(1, min(len(wanted), 8))]
    program = program_of(chance, name, {names[i]: kinds[i] for i in wanted}, wanted)

    last = delimiter * (name in ("csv", "tsv") and chance.random() < 0.2)
    start = {"zeek": "#fields\t", "w3c": "#Fields: "}.get(name, "")
    lines = [start + delimiter.join(names) + last] if has_header else []
    lines += [row(chance, kinds, delimiter, quotes) + last for _ in range(300)]
    flags = [f"--format={name}", "--check_leaks", "--force_header" if has_header else "--noheader"]
    flags = flags[: 2 if start else 3] + chance.choice([[], [], ["--null=none", "--null=7"]])
    if name == "tsv":
        flags += chance.choice([[], ["--quote=none"], ["--escape=\\"], ["--escape=none"]])
    end = chance.choice(["\n", "\r\n"])
    return program, end.join(lines) + end, flags


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--szl", default="build/release/bin/szl")
    parser.add_argument("--count", type=int, default=42)
    args = parser.parse_args()
    failed = converted = 0
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rows")
        for seed in range(args.count):
            program, text, flags = job(seed)
            path.write_bytes(text.encode())
            mode = "--native=always" if seed % 2 else "--nonative"
            plain, fast = (
                subprocess.run(
                    [args.szl, how, *flags, "-e", program.replace("TEXT", spelling), path],
                    capture_output=True,
                )
                for how, spelling in (("--nonative", COPY), (mode, RECORD))
            )
            converted += plain.stdout.count(b"row ")
            if (plain.returncode, plain.stdout) != (fast.returncode, fast.stdout):
                failed += 1
                print(f"FAIL seed {seed}")
    print(f"{args.count - failed} passed, {failed} failed; {converted} rows were converted")
    return 1 if failed or converted < 100 * args.count else 0


if __name__ == "__main__":
    sys.exit(main())
