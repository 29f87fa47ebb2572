"""Makes random well-typed programs that always end, and that print all that they compute.

They are rich in what lowering finds hard: shared values that change, operations that fail in the
middle of an expression, closures that assign, and jumps out of half-finished work.
"""

import copy
import random
from collections.abc import Callable
from dataclasses import dataclass, field

INT, FLOAT, BOOL, STRING, BYTES = "int", "float", "bool", "string", "bytes"
INTS, STRINGS, COUNTS, LISTS, ROW, ROWS = "Ints", "Strings", "Counts", "Lists", "Row", "Rows"

PRELUDE = """\
type Ints = array of int;
type Strings = array of string;
type Counts = map[string] of int;
type Lists = map[int] of Strings;
type Row = {n: int, name: string, cells: Ints};
type Rows = array of Row;
totals: table sum[string] of {int, int};
seen: table collection[int] of string;
"""

# What the original lacks: optional values, and the types that text of no type yet is read as.
NUMBER, VERBATIM, DURATION = "number", "verbatim", "duration"
HELD = {
    "MaybeInt": INT,
    "MaybeFloat": FLOAT,
    "MaybeBool": BOOL,
    "MaybeString": STRING,
    "MaybeNumber": NUMBER,
    "MaybeVerbatim": VERBATIM,
    "MaybeStrings": STRINGS,
    "MaybeRow": ROW,
}
NEWER_TYPES = (NUMBER, NUMBER, VERBATIM, DURATION, *HELD)

# It also lacks these kinds, each with the types of its index and its element.
NEWER_TABLES = {
    "average": ("mean", STRING, INT),
    "least": ("min", INT, STRING),
    "greatest": ("max", STRING, FLOAT),
    "spread": ("stats", STRING, INT),
    "distinct": ("unique(100)", STRING, STRING),
}
# Each way in which `finally` reads a table, by the type that it gives.
READINGS = {
    INT: ["distinct[{S}]", "spread[{S}].count", "spread[{S}].p50", "len(seen[{I}])"],
    FLOAT: ["average[{S}]", "greatest[{S}]", "spread[{S}].mean"],
    STRING: ["least[{I}]"],
}

# For each type that can be indexed: the type of the index and of the element.
INDEXED = {
    STRING: (INT, INT),
    BYTES: (INT, INT),
    INTS: (INT, INT),
    STRINGS: (INT, STRING),
    ROWS: (INT, ROW),
    COUNTS: (STRING, INT),
    LISTS: (INT, STRINGS),
}
FIELDS = {"n": INT, "name": STRING, "cells": INTS}
SEQUENCES = (STRING, BYTES, INTS, STRINGS, ROWS)
TYPES = (INT, INT, FLOAT, BOOL, STRING, STRING, BYTES, INTS, STRINGS, COUNTS, LISTS, ROW, ROWS)

LITERALS = {
    INT: ("0", "1", "1", "2", "3", "(-1)", "7", "64", "97", "233", "9223372036854775807"),
    FLOAT: ("0.0", "0.5", "1.0", "(-2.25)", "3.0"),
    BOOL: ("true", "false"),
    STRING: ('""', '"a"', '"b"', '"12"', '"héé"', '"a,b c"'),
    BYTES: ('B""', 'B"x"', 'B"7,8"'),
    NUMBER: tuple(
        f"number({value})"
        for value in (
            "0",
            "3",
            "-7",
            "0.1",
            "2.5",
            "9007199254740993",
            "9223372036854775807",
            "1e30",
        )
    ),
    VERBATIM: tuple(
        f'verbatim("{text}")' for text in ("", "12", "1.50", "NA", "héé", "2m", "true")
    ),
    DURATION: ("0s", "1500ns", "90s", "(-1h)", "100000d"),
}

# A capital letter in braces is an expression: Int, Float, Test, String, Bytes, Numbers, Words, Map.
LETTERS = dict(
    zip("IFTSBNWM", (INT, FLOAT, BOOL, STRING, BYTES, INTS, STRINGS, COUNTS), strict=True)
)
FORMS = {
    INT: [f"({{I}} {op} {{I}})" for op in ("+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^")]
    + ["int({S}, 10)", "len({S})", "len({N})", "len({M})", "strfind({S}, {S})", "(~{I})"]
    + ["lookup({M}, {S}, {I})", "min({I}, {I})", "int({T})", "len(input)"],
    FLOAT: [f"({{F}} {op} {{F}})" for op in "+-*/"] + ["float({I} % 100)"],
    BOOL: [f"({{{a}}} {op} {{{a}}})" for a in "IFS" for op in ("<", ">=", "==", "!=")]
    + [f"({{T}} {op} {{T}})" for op in ("&&", "||", "and", "or")]
    + ["(!{T})", "haskey({M}, {S})", "({N} == {N})", "({M} != {M})", "match(`[a1]`, {S})"],
    STRING: ["string({I})", 'format("%d:%s", {I}, {S})', "uppercase({S})", "string(input)"],
    BYTES: ["bytes({S})", "input"],
    INTS: ["new(Ints, {I} % 4, {I})", "sort({N})"],
    STRINGS: ["sawzall({S}, `[a-z0-9]+`)", "sort(keys({M}))", "matchstrs(`(.)(.)`, {S})"],
}

# Quantity, Verbatim and Duration. A small letter is an optional one, and `r` an optional Row.
LETTERS |= {"Q": NUMBER, "V": VERBATIM, "D": DURATION}
LETTERS |= dict(zip("iftsqvwr", HELD, strict=True))
NEWER_FORMS = {
    INT: ["int({Q})", "len({V})", "orelse({i}, {I})", "orelse({i} + {i}, {I})"],
    FLOAT: ["({Q} / {Q})", "({D} / {D})", "float({Q})", "round({F}, {I} % 3)"],
    BOOL: [f"({{{a}}} {op} {{{a}}})" for a in "QVD" for op in ("<", ">=", "==", "!=")]
    + ["present({s})", "present({r}.name)", "def({q})", "({t} ? true : false)", "({Q} > {F})"]
    + ["(!({t} && {t}) || {t} ? {T} : {T})", "contains({W}, {S})"],
    STRING: ["string({V})", "string({Q})", "string({D})", "orelse({s} + {s}, {S})"],
    NUMBER: [f"({{Q}} {op} {{{b}}})" for op in "+-*%" for b in "QI"]
    + ["(-{Q})", "number({F})", "bucket({Q}, {Q})", "round({Q}, 1)", "min({Q}, {Q})", "abs({Q})"]
    + ["orelse(number({V}), {Q})"],
    VERBATIM: ["verbatim(input)", "verbatim(input)", "verbatim({S})", "verbatim({Q})"],
    DURATION: [
        "({D} + {D})",
        "({D} - {D})",
        "({D} * {Q})",
        "({D} / {Q})",
        "({D} % {D})",
        "duration(3600000000T + {D} - 7200000000T)",
    ],
    "MaybeInt": [
        "({i} * {I})",
        "({i} / {i})",
        "len({s})",
        "{r}.n",
        "element({N}, {i})",
        "{r}.cells[{i}]",
        "element({M}, {S})",
        "int({v})",
    ],
    "MaybeFloat": ["({q} / {q})", "(-{f})", "({f} * {F})"],
    "MaybeBool": [
        "({t} && {t})",
        "({t} || {T})",
        "({t} || {t})",
        "(!{t})",
        "({q} < {Q})",
        '({v} == "12")',
        "({s} != {s})",
        "match(`[a1]`, {s})",
        "bool({v})",
    ],
    "MaybeString": [
        "({s} + {S})",
        "uppercase({s})",
        "string({v})",
        "{s}[{i}:$]",
        "{r}.name",
        'format("%s:%d", {s}, {i})',
        "element({w}, -1)",
        "{w}[0]",
        'element(split({s}, ","), 1)',
    ],
    "MaybeNumber": ["number({v})", "number({V})", "({q} + {q})", "({I} * {q})", "number({i})"],
    "MaybeVerbatim": ["verbatim({s})", "max({v}, {V})"],
    "MaybeStrings": ["fields({s})", "({w} + {w})"],
    "MaybeRow": ["orelse({r}, absent)"],
}


@dataclass
class Function:
    name: str
    parameters: list[str]
    result: str


@dataclass
class Scope:
    variables: list[tuple[str, str]] = field(default_factory=list)  # Name and type.
    fixed: set[str] = field(default_factory=set)  # Loop counters and statics.
    functions: list[Function] = field(default_factory=list)
    result: str | None = None
    in_loop: bool = False
    in_finally: bool = False

    def inner(self, **changes: str | bool | None) -> "Scope":
        scope = copy.deepcopy(self)
        vars(scope).update(changes)
        return scope


class Generator:
    def __init__(self, seed: int, most_statements: int, as_original: bool) -> None:
        self.as_original = as_original
        self.random = random.Random(seed)
        self.size = self.random.randint(1, most_statements)
        self.names = 0
        self.types = TYPES if as_original else TYPES + NEWER_TYPES

    def program(self) -> str:
        scope = Scope()
        name, kind = self.new_name("k"), self.random.choice(self.types)
        lines = [f"static {name}: {kind} = {self.constant(kind)};"]
        scope.variables.append((name, kind))
        scope.fixed.add(name)
        statics = scope.inner(in_finally=True)
        lines += [self.declaration(scope, 1) for _ in range(min(4, self.size + 1))]
        lines += [self.statement(scope, 2) for _ in range(self.size)]
        lines += [self.show(name, kind) for name, kind in scope.variables]
        if not self.as_original:
            lines[:0] = [
                f"{table}: table {kind}[{index}] of {element};"
                for table, (kind, index, element) in NEWER_TABLES.items()
            ]
            lines[:0] = ["after: table sum[string] of int;"]
            lines[:0] = [f"type {name} = optional {held};" for name, held in HELD.items()]
            lines += [self.newer_emit(scope) for _ in range(self.random.randint(0, 3))]
            lines += [self.finally_block(statics.inner()) for _ in range(self.random.randint(0, 2))]
        return PRELUDE + "\n".join(lines) + "\n"

    def newer_emit(self, scope: Scope) -> str:
        table, (_, *types) = self.random.choice(list(NEWER_TABLES.items()))
        index, element = (self.expression(scope, kind, 1) for kind in types)
        return f"emit {table}[{index}] <- {element};"

    def finally_block(self, scope: Scope) -> str:
        table, index, result = self.random.choice(
            (("average", STRING, FLOAT), ("least", INT, STRING), ("seen", INT, STRINGS))
        )
        loop = scope.inner(in_loop=True)
        names = self.loop_variables(loop, index, result)
        walk = f"for ({names} in {table}) {self.block(loop, 2)}"
        return f"finally {{ {self.statement(scope, 1)} {walk} }}"

    def loop_variables(self, scope: Scope, *kinds: str) -> str:
        names = [self.new_name("e") for _ in kinds]
        scope.variables += zip(names, kinds, strict=True)
        scope.fixed.update(names)
        return ", ".join(names)

    def for_each(self, scope: Scope, depth: int) -> str:
        kind = self.random.choice((INTS, STRINGS, ROWS, COUNTS, LISTS))
        kind = "MaybeStrings" if kind == STRINGS and self.random.random() < 0.5 else kind
        index, element = INDEXED[HELD.get(kind, kind)]
        loop = scope.inner(in_loop=True)
        names = self.loop_variables(
            loop, *([index, element] if kind in (COUNTS, LISTS) else [element])
        )
        return f"for ({names} in {self.expression(scope, kind, 1)}) {self.block(loop, depth)}"

    def new_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def show(self, name: str, kind: str) -> str:
        text = f'string({name}, "hex")' if kind == BYTES else f"string({name})"
        return f'if (def({name})) emit stdout <- "{name}=" + {text};'

    def constant(self, kind: str) -> str:
        if kind in LITERALS:
            return self.random.choice(LITERALS[kind])
        if kind in HELD:
            return (
                f"{kind}({self.constant(HELD[kind]) if self.random.random() < 0.7 else 'absent'})"
            )
        return self.composite(kind, self.constant)

    def composite(self, kind: str, part: Callable[[str], str]) -> str:
        if kind == ROW:
            return "Row({" + ", ".join(part(each) for each in FIELDS.values()) + "})"
        index, element = INDEXED[kind]
        count = range(self.random.randint(1, 3))
        if kind in SEQUENCES:
            return f"{kind}({{" + ", ".join(part(element) for _ in count) + "})"
        return f"{kind}({{" + ", ".join(f"{part(index)}: {part(element)}" for _ in count) + "})"

    def subscript(self, scope: Scope, kind: str, depth: int) -> str:
        if kind in SEQUENCES and self.random.random() < 0.7:
            return self.random.choice(("0", "0", "1", "$ - 1", "$ / 2"))
        return self.expression(scope, INDEXED[kind][0], depth - 1)

    def place(self, scope: Scope, depth: int, writable: bool) -> tuple[str, str] | None:
        roots = [each for each in scope.variables if not (writable and each[0] in scope.fixed)]
        if not roots:
            return None
        text, kind = self.random.choice(roots)
        while (kind == ROW or kind in INDEXED) and self.random.random() < 0.6:
            if kind == ROW:
                name, kind = self.random.choice(list(FIELDS.items()))
                text += f".{name}"
            elif kind in SEQUENCES and self.random.random() < 0.25:
                ends = (self.subscript(scope, kind, depth) for _ in range(2))
                return f"{text}[{':'.join(ends)}]", kind
            else:
                text += f"[{self.subscript(scope, kind, depth)}]"
                kind = INDEXED[kind][1]
        return text, kind

    def expression(self, scope: Scope, kind: str, depth: int) -> str:
        def part(wanted: str) -> str:
            return self.expression(scope, wanted, depth - 1)

        choice = self.random.random()
        if depth >= 0 and (depth == 0 or choice < 0.35):
            for _ in range(8):
                found = self.place(scope, depth, writable=False)
                if found and found[1] == kind:
                    return found[0]
        if depth <= 0:
            return self.constant(kind)

        callable_ = [each for each in scope.functions if each.result == kind]
        if callable_ and choice < 0.6:
            function = self.random.choice(callable_)
            return f"{function.name}({', '.join(part(each) for each in function.parameters)})"
        if choice > 0.93:
            inner = scope.inner(in_loop=False)
            return f"?{{ {self.statement(inner, 0)} result {self.constant(kind)}; }}"
        if kind == BOOL and choice > 0.75:
            return f"def({part(self.random.choice(self.types))})"
        if kind in SEQUENCES and choice > 0.7:
            return f"({part(kind)} + {part(kind)})"
        if not self.as_original and self.random.random() < 0.1:
            return f"({part('MaybeBool')} ? {part(kind)} : {part(kind)})"
        if kind in HELD and choice < 0.5:
            return f"{kind}({part(HELD[kind])})"
        forms = FORMS.get(kind, []) + ([] if self.as_original else NEWER_FORMS.get(kind, []))
        if forms and (kind in LITERALS or kind in HELD or choice > 0.55):
            if scope.in_finally:
                forms = [form for form in forms if "input" not in form]
                forms += 3 * READINGS.get(kind, [])
            first, *rest = self.random.choice(forms).split("{")
            return first + "".join(part(LETTERS[piece[0]]) + piece[2:] for piece in rest)
        return self.composite(kind, part)

    def declaration(self, scope: Scope, depth: int) -> str:
        name, kind = self.new_name("v"), self.random.choice(self.types)
        value = self.expression(scope, kind, depth)
        scope.variables.append((name, kind))
        return f"{name}: {kind} = {value};"

    def block(self, scope: Scope, depth: int) -> str:
        count = self.random.randint(1, 3)
        return "{ " + " ".join(self.statement(scope, depth - 1) for _ in range(count)) + " }"

    def function(self, scope: Scope, depth: int) -> str:
        kinds = self.random.choices(self.types, k=self.random.randint(0, 2))
        function = Function(self.new_name("f"), kinds, self.random.choice(self.types))
        inner = scope.inner(result=function.result, in_loop=False)
        parameters = [(self.new_name("p"), kind) for kind in kinds]
        inner.variables += parameters
        body = self.block(inner.inner(), depth)
        value = self.expression(inner, function.result, 2)
        scope.functions.append(function)
        heading = ", ".join(f"{name}: {kind}" for name, kind in parameters)
        block = f"{{ {body} return {value}; }}"
        return f"{function.name} := function({heading}): {function.result} {block};"

    def compound(self, scope: Scope, depth: int) -> str:
        choice, counter = self.random.randrange(6 if self.as_original else 7), self.new_name("i")
        if choice == 6:
            return self.for_each(scope, depth)
        loop = scope.inner(in_loop=choice == 0)
        loop.variables.append((counter, INT))
        loop.fixed.add(counter)
        if choice == 0:
            return f"for ({counter} := 0; {counter} < 3; {counter}++) {self.block(loop, depth)}"
        if choice == 1:
            name, quantifier = self.new_name("w"), self.random.choice(("each", "some"))
            return (
                f"{{ {name} := Ints({self.expression(scope, INTS, 1)}); "
                f"when ({counter}: {quantifier} int; {counter} < 3 && {name}[{counter}] > 0) "
                f"{self.block(loop, depth)} }}"
            )
        if choice == 2:
            kind = self.random.choice((INT, STRING))
            tag, label = (self.expression(scope, kind, each) for each in (2, 1))
            first, second = (self.block(scope.inner(in_loop=False), depth) for _ in range(2))
            return f"switch ({tag}) {{ case {label}: {first} default: {second} }}"
        if choice == 3:
            first, second = (self.block(scope.inner(), depth) for _ in range(2))
            return f"if ({self.expression(scope, BOOL, 2)}) {first} else {second}"
        return self.function(scope, depth)

    def statement(self, scope: Scope, depth: int) -> str:
        def value(kind: str) -> str:
            return self.expression(scope, kind, 2)

        choice = self.random.random()
        if depth > 0 and choice < 0.45:
            return self.compound(scope, depth)
        choice = self.random.random()
        if choice < 0.55 and (target := self.place(scope, 1, writable=True)):
            place, kind = target
            return f"{place}++;" if kind == INT and choice < 0.15 else f"{place} = {value(kind)};"
        if choice < 0.7:
            return self.declaration(scope, 2)
        if choice < 0.78 and scope.in_loop:
            return f"if ({value(BOOL)}) {self.random.choice(('break', 'continue'))};"
        if choice < 0.85 and scope.result:
            return f"if ({value(BOOL)}) return {value(scope.result)};"
        if choice < 0.93 and scope.in_finally:
            return f"emit after[{value(STRING)}] <- {value(INT)};"
        if choice < 0.88 and not self.as_original:
            return self.newer_emit(scope)
        if choice < 0.9:
            return f"emit totals[{value(STRING)}] <- {{1, {value(INT)} % 1000}};"
        if choice < 0.93:
            return f"emit seen[{value(INT)} % 3] <- {value(STRING)};"
        return self.show(*self.random.choice(scope.variables))
