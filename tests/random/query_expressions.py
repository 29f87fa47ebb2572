"""Random expressions of a query, each with the SQL that means the same.

An expression's kind says what both sides can compute alike:

  text            a field of no type. `text:int` is one that can also be read as an int, and so on
  string          text that is declared or computed, which sorts by its characters
  int, big        whole numbers: those that a float holds exactly, and any others
  quarter         floats whose sums are exact in any order
  float           floats that come from the same IEEE operations on both sides
  mixed           big whole numbers beside short decimals
  rough           floats whose last digits may differ, and that nothing may compare
  time, duration  in SQL, microseconds and nanoseconds
  bool
"""

import random
import re
from dataclasses import dataclass

MACROS = r"""
CREATE MACRO as_int(x) AS TRY_CAST(x AS HUGEINT);
CREATE MACRO as_big(x) AS TRY_CAST(x AS HUGEINT);
CREATE MACRO as_quarter(x) AS TRY_CAST(x AS DOUBLE);
CREATE MACRO as_float(x) AS TRY_CAST(nullif(x, 'NaN') AS DOUBLE);
CREATE MACRO as_mixed(x) AS TRY_CAST(x AS DECIMAL(38, 6));
CREATE MACRO as_bool(x) AS TRY_CAST(x AS BOOLEAN);
CREATE MACRO as_time(x) AS coalesce(
  TRY_CAST(rpad(nullif(x, '-'), 16, '0') AS BIGINT), epoch_us(TRY_CAST(x AS TIMESTAMPTZ)));
CREATE MACRO as_duration(x) AS 1000 * epoch_us(TRY_CAST(
  replace(regexp_replace(x, '([a-z])(\d)', '\1 \2'), '1.5ms', '1500us') AS INTERVAL));
CREATE MACRO is_date(x) AS x LIKE '____-__-__%';
CREATE MACRO in_utc(x) AS if(
  length(x) < 20, epoch_us(TRY_CAST(x AS TIMESTAMP)), epoch_us(TRY_CAST(x AS TIMESTAMPTZ)));
CREATE MACRO natural_order(x) AS CASE WHEN x IS NOT NULL THEN
  row(coalesce(as_mixed(x), if(regexp_full_match(x, '([\d.]+(ms|s|m|h))+'),
    (as_duration(x) / 1e9)::DECIMAL(38, 6), NULL)), CASE WHEN is_date(x) THEN in_utc(x) END, x) END;
CREATE MACRO round_down(x, step) AS x - (x % step + step) % step;
CREATE MACRO as_printed(x) AS x::VARCHAR::DECIMAL(38, 20);
CREATE MACRO is_placeholder(x) AS x IN ('', '-', 'NA', 'N/A', 'NaN', 'null', 'none');
CREATE MACRO is_word(x) AS NOT is_placeholder(x) AND as_mixed(x) IS NULL AND NOT is_date(x);
CREATE MACRO value_of(x) AS row(natural_order(x)[1], natural_order(x)[2]);
CREATE MACRO class_of(x) AS CASE WHEN is_placeholder(x) THEN 'none' WHEN is_date(x) THEN 'time'
  WHEN as_mixed(x) IS NOT NULL THEN 'number' WHEN natural_order(x)[1] IS NOT NULL THEN 'duration'
  WHEN x IS NOT NULL THEN 'word' END;
CREATE MACRO is_before(a, b) AS CASE
  WHEN class_of(a) || class_of(b) IN ('wordword', 'wordnone', 'noneword') THEN a < b
  WHEN class_of(a) || class_of(b) IN ('numbernumber', 'durationduration', 'timetime')
    OR natural_order(a)[1] * sign(natural_order(b)[1]) = 0 THEN value_of(a) < value_of(b) END;
CREATE MACRO is_junk(x) AS regexp_matches(x, '[a-z]');
"""


@dataclass(frozen=True)
class Twin:
    ours: str
    sql: str
    kind: str
    varies: bool = True  # It is not the same for every row.
    is_field: bool = False  # It is a field of the records, as it stands.

    @property
    def base(self) -> str:
        return self.kind.partition(":")[0]

    @property
    def holds(self) -> str:
        return self.kind.partition(":")[2]

    @property
    def order(self) -> str:
        """The SQL by which it sorts."""
        return f"natural_order({self.sql})" if self.base == "text" else self.sql


# A form is a template for szl and one for SQL. In the first, <int> is an expression of that kind;
# <int?> may also be text that the form itself reads as one; and <int~> too, unless the text is a
# declared string. In the second, {0} is the first of them.
Form = tuple[str, str]
SLOT = re.compile(r"<([a-z]+)([?~]?)>")


def alike(*templates: str) -> list[Form]:
    return [(each, SLOT.sub("{}", each)) for each in templates]


def choices_of(kind: str) -> list[Form]:
    return [
        (f"(<bool?> ? <{kind}> : <{kind}>)", "(CASE WHEN {0} THEN {1} ELSE {2} END)"),
        (f"(<bool> ? <{kind}> : absent)", "(CASE WHEN {0} THEN {1} END)"),
        (f"orelse(<{kind}>, <{kind}>)", "coalesce({0}, {1})"),
    ]


def comparisons(*pairs: str) -> list[Form]:
    operators = ("<", "<=", "==", "!=", ">", ">=")
    return alike(*(f"({pair.replace(' ', f' {op} ')})" for pair in pairs for op in operators))


CONNECTIVES = [
    ("(<bool?> && <bool?>)", "({0} AND {1})"),
    ("(<bool?> || <bool?>)", "({0} OR {1})"),
    ("(!<bool?>)", "(NOT {0})"),
    *alike("(<bool> and <bool>)", "(<bool> or <bool>)", "(not <bool>)"),
    *alike("(<bool> or <bool> and <bool>)"),
]
TESTS = [
    *alike("(<int?> in (1, 7, <int>))", "(<int?> not in (0, 1, 2, 5, 7, 1234))"),
    *alike("(<big?> in (5, 9007199254740993))", "(<quarter?> in (2, 12, 0.25, 3, 100))"),
    ('(<string?> in ("ann", "007", "GET"))', "({0} IN ('ann', '007', 'GET'))"),
    ('(<string?> in ("7", "1.1", "NA", "bob", "2"))', "({0} IN ('7', '1.1', 'NA', 'bob', '2'))"),
    (r'(<string?> ~ "^\d+$")', r"regexp_matches({0}, '^\d+$')"),
    ("(<string?> !~ `[aG]`)", "(NOT regexp_matches({0}, '[aG]'))"),
    ("match(`o.?$`, <string?>)", "regexp_matches({0}, 'o.?$')"),
    ('contains(<string?>, "b")', "contains({0}, 'b')"),
    *((f"def(<{kind}>)", "({0} IS NOT NULL)") for kind in ("int", "text", "time", "bool")),
    ("def(<int?> / <int?>)", "({0} / nullif({1}, 0) IS NOT NULL)"),
    ("def(number(<junk>))", "(as_int({0}) IS NOT NULL)"),
    ("orelse(<text> < <text>, absent)", "is_before({0}, {1})"),
    ('(<text> >= "b")', "({0} >= 'b')"),
    ('(<int~> < "10")', "({0} < 10)"),
    ('(<time~> > "2025-03-14")', "({0} > as_time('2025-03-14'))"),
    ('(<duration~> <= "90s")', "({0} <= 90e9)"),
    ("(<time?> > now - 15m)", "({0} > epoch_us(now()))"),
    *alike("(<text> == <string>)", "(<bool?> != <bool>)"),
]
COMPARISONS = comparisons(
    *("<int?> <int>", "<int> <int?>", "<big?> <big>", "<quarter?> <int>", "<float?> <float>"),
    *("<mixed?> <mixed>", "<mixed?> <big>", "<float> <big?>", "<string> <string>"),
    *("<time?> <time>", "<duration?> <duration>"),
)
FORMS: dict[str, list[Form]] = {
    "bool": CONNECTIVES * 12 + TESTS * 2 + COMPARISONS + choices_of("bool"),
    "int": [
        *alike("(<int~> + <int~>)", "(<int?> - <int?>)", "(<int?> * 3)", "(<int?> % 7)"),
        *alike("(- <int?>)", "abs(<int>)", "(<big?> % 10)"),
        ("(orelse(<int~>, 0) * 2)", "(coalesce({0}, 0) * 2)"),
        ("((<bool> ? <int~> : <int~>) * 2)", "(CASE WHEN {0} THEN {1} ELSE {2} END * 2)"),
        ("max(<int>, <int>)", "(greatest({0}, {1}) + 0 * ({0} + {1}))"),
        ("bucket(<int?>, 10)", "round_down({0}, 10)"),
        ("len(<string?>)", "length({0})::HUGEINT"),
        ("hourof(<time?>)", "hour(make_timestamptz({0}::BIGINT))::HUGEINT"),
        ("orelse(number(<junk>), -1)", "coalesce(as_int({0}), -1)"),
        *choices_of("int"),
    ],
    "big": [
        *alike("(<big~> + <int~>)", "(<big?> - <big?>)", "(<big?> * 3)", "(<int?> * <int?>)"),
        *alike("(- <big?>)"),
        ("bucket(<big?>, 1000)", "round_down({0}, 1000)"),
        *choices_of("big"),
    ],
    "quarter": [
        *alike("(<quarter~> + <quarter~>)", "(<quarter?> - <int?>)", "(<quarter?> * 2)"),
        *alike("(<int?> / 4)"),
        ("(<int?> * 0.5)", "({0} * 0.5::DOUBLE)"),
        *alike("(- <quarter?>)", "(<quarter?> % 3)", "(<quarter> * (<int?> % 5))"),
        ("float(<int?>)", "{0}::DOUBLE"),
        ("round(<float?>)", "round({0})"),
        ("bucket(<float?>, 0.5)", "round_down(as_printed({0}), 0.5)::DOUBLE"),
        *choices_of("quarter"),
    ],
    "float": [
        *alike("(<float~> + <float~>)", "(<float?> - <quarter?>)", "(<int?> / 7)"),
        ("(<float?> * 1.1)", "({0} * 1.1::DOUBLE)"),
        ("orelse(<int?> / <int?>, absent)", "({0} / nullif({1}, 0))"),
        ("round(<float?>, 2)", "round(as_printed({0}), 2)::VARCHAR::DOUBLE"),
        ("bucket(<float?>, 0.1)", "round_down(as_printed({0}), 0.1)::VARCHAR::DOUBLE"),
        ("(<duration> / 1s)", "({0} / 1e9)"),
        *choices_of("float"),
    ],
    "mixed": choices_of("mixed")[:2],
    "string": [
        ("lowercase(<string?>)", "lower({0})"),
        ("(<string> + <string?>)", "({0} || {1})"),
        ('(<string?> + "!")', "({0} || '!')"),
        ('format("%d/%s", <int?>, <string?>)', "({0} || '/' || {1})"),
        ("(<string>)[1:3]", "substring({0}, 2, 2)"),
        ("string(<int>)", "{0}::VARCHAR"),
        *choices_of("string"),
    ],
    "text": [
        ('orelse(<text>, "none")', "coalesce({0}, 'none')"),
        ("orelse(<text>, <int>)", "coalesce({0}, {1}::VARCHAR)"),
        *choices_of("text"),
    ],
    "time": [
        ("bucket(<time?>, 15m)", "round_down({0}, 900_000_000)"),
        ("bucket(<time?>, 1d)", "epoch_us(date_trunc('day', make_timestamptz({0}::BIGINT)))"),
        ("(<time~> + 90s)", "({0} + 90_000_000)"),
        ("(<time~> - 1h)", "({0} - 3_600_000_000)"),
        *choices_of("time"),
    ],
    "duration": [
        ("(<time~> - <time>)", "(({0} - {1}) * 1000)"),
        *alike("(<duration> + <duration>)", "(<duration> - <duration>)", "(<duration> * 2)"),
        ("(<int?> % 100 * 1ms)", "({0} % 100 * 1_000_000)"),
        ("bucket(<duration>, 1m)", "round_down({0}, 60_000_000_000)"),
        *choices_of("duration"),
    ],
}
CONSTANTS: dict[str, list[Form]] = {
    "bool": alike("true", "false"),
    "int": [(text, f"{text}::HUGEINT") for text in ("0", "1", "7", "12", "1234")],
    "big": [(text, f"{text}::HUGEINT") for text in ("9007199254740993", "9223372036854775807")],
    "quarter": [(text, f"{text}::DOUBLE") for text in ("0.25", "2.0", "12.5")],
    "float": [(text, f"{text}::DOUBLE") for text in ("1.1", "0.3", "2.675")],
    "mixed": [("number(1.1)", "as_mixed(1.1)"), ("number(2)", "as_mixed(2)")],
    "string": [(f'"{text}"', f"'{text}'") for text in ("bob", "7", "Zoë", "1.10")],
    "text": [('verbatim("9")', "'9'")],
    "junk": [('verbatim("9")', "'9'")],
    "time": [('T"2025-03-14T08:00:00Z"', "as_time('2025-03-14T08:00:00Z')")],
    "duration": [("90s", "90_000_000_000"), ("250ms", "250_000_000")],
}
READERS = {"time": "time", "duration": "duration", "bool": "bool", "string": "string"}
KINDS = [*FORMS, "int", "string", "bool"]


class Expressions:
    """Makes expressions of `values`. If these are the rows of a grouping, `groups` is their SQL."""

    def __init__(self, chance: random.Random, values: list[Twin], groups: str = "") -> None:
        self.chance, self.values, self.groups = chance, values, groups

    def fill(self, form: Form, kind: str, depth: int) -> Twin:
        parts = [self.of_kind(name, depth, mark) for name, mark in SLOT.findall(form[0])]
        ours = iter(part.ours for part in parts)
        return Twin(
            SLOT.sub(lambda _: next(ours), form[0]),
            form[1].format(*(part.sql for part in parts)),
            kind,
            any(part.varies for part in parts),
        )

    def of_kind(self, kind: str, depth: int, mark: str = "") -> Twin:
        leaves = [leaf for value in self.values if (leaf := read(value, kind, mark))]
        if self.groups and leaves and kind in ("int", "quarter") and self.chance.random() < 0.15:
            part = self.chance.choice(leaves)
            return Twin(f"total({part.ours})", f"(SELECT sum({part.sql}) FROM {self.groups})", kind)
        is_compound = self.chance.random() < (0.85 if kind == "bool" or not leaves else 0.4)
        if kind in FORMS and depth > 0 and is_compound:
            return self.fill(self.chance.choice(FORMS[kind]), kind, depth - 1)
        if kind == "bool" and depth >= 0 and is_compound:
            return self.fill(self.chance.choice(TESTS + COMPARISONS), kind, -1)
        if leaves and (kind in ("text", "junk") or self.chance.random() < 0.8):
            return self.chance.choice(leaves)
        return Twin(*self.chance.choice(CONSTANTS[kind]), kind, varies=False)

    def condition(self) -> Twin:
        """One that mostly depends on the row."""
        tests = (self.of_kind("bool", self.chance.randrange(4), "?") for _ in range(5))
        return next((test for test in tests if test.varies), Twin("true", "true", "bool", False))

    def value(self) -> Twin:
        """One of any kind that depends on the row."""
        made = self.of_kind(self.chance.choice(KINDS), 2)
        return made if made.varies and self.chance.random() < 0.6 else self.column()

    def column(self) -> Twin:
        return self.chance.choice(self.values)

    def key(self, is_sorted: bool = False) -> Twin:
        """A value that rows can be grouped or sorted by."""
        key = self.value()
        if key.kind == "rough":
            return Twin(f"def({key.ours})", f"({key.sql} IS NOT NULL)", "bool")
        if is_sorted and key.kind == "text:duration":  # Refused as it stands.
            return Twin(f"duration({key.ours})", f"as_duration({key.sql})", "duration")
        if not is_sorted and " / " in key.ours and key.kind != "bool":  # The same.
            return self.key()
        return key


def read(value: Twin, kind: str, mark: str) -> Twin | None:
    """`value` as an expression of this kind, if it can be one."""
    if kind in ("text", "junk"):
        suits = value.holds == "junk" if kind == "junk" else value.holds != "duration"
        return value if suits and value.base == "text" else None
    if value.base == kind:
        return Twin(value.ours, value.sql, kind)
    if value.holds != kind and (kind, value.base) != ("string", "text"):
        return None
    is_implied = mark == "?" or (mark == "~" and value.base == "text")
    return Twin(
        value.ours if is_implied else f"{READERS.get(kind, 'number')}({value.ours})",
        value.sql if kind == "string" else f"as_{kind}({value.sql})",
        kind,
    )
