#!/usr/bin/env python3
"""Prints docs/intrinsics.md, from what a build of szl says with --explain."""

import argparse
import subprocess

HEADING = """\
# Intrinsics

These functions are predeclared. A program may declare any of the names for itself. In a signature,
`?` marks an optional parameter, `...` any further arguments, and a capital letter any one type.
[Conversions and formats](conversions.md) and [regular expressions](regular-expressions.md) have
pages of their own, as do a few functions that only
[the original's programs](compatibility.md#kept-for-the-originals-programs) need.

`szl --explain=NAME` prints one entry, and `docs/write_intrinsics.py` makes this page of them.

| function | result |
| --- | --- |"""

FOR_COMPATIBILITY = {
    "DEBUG",
    "___undefine",
    "dbconnect",
    "dbquery",
    "getadditionalinput",
    "getresourcestats",
    "lockadditionalinput",
    "setadditionalinput",
}


def explain(szl: str, name: str) -> str:
    return subprocess.check_output([szl, f"--explain={name}"], text=True)


def row(name: str, explanation: str) -> str:
    signatures, description = explanation.split("\n\n", 1)
    calls = [
        f"`{name}{line.removeprefix(f'{name}: function').removesuffix(';')}`"
        for line in signatures.splitlines()
    ]
    text = " ".join(description.split()).replace("|", "\\|").replace("<", "\\<")
    return f"| {'<br>'.join(calls)} | {text} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("szl", help="the program to ask")
    szl = parser.parse_args().szl
    print(HEADING)
    for name in sorted(set(explain(szl, "").split()) - FOR_COMPATIBILITY):
        explanation = explain(szl, name)
        if explanation.startswith(f"{name}: function("):
            print(row(name, explanation))


if __name__ == "__main__":
    main()
