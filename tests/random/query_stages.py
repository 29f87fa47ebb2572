"""A random query, and the SQL that means the same: a common table expression for each stage."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from query_expressions import Expressions, Twin, read
from query_records import FIELDS, Records

# The error that the SQL raises where the query must stop.
STOPS = "the query stops"

PERCENTILES = {"median": "0.5", "p1": "0.01", "p25": "0.25", "p90": "0.9", "p999": "0.999"}


@dataclass
class Scope:
    """What the rows between two stages hold."""

    columns: dict[str, Twin] = field(default_factory=dict)
    parts: list[Twin] = field(default_factory=list)  # Such as `items[0].name`.
    collections: list[str] = field(default_factory=list)
    is_open: bool = False  # The rows may have any field, so `*` is refused.

    @property
    def can_be_printed(self) -> bool:
        return not (self.parts or self.is_open)


class Query:
    """Unless `may_ask_order`, its rows do not depend on the order of the records."""

    def __init__(self, chance: random.Random, records: Records, may_ask_order: bool = True) -> None:
        self.chance, self.records, self.may_ask_order = chance, records, may_ask_order
        self.stages: list[str] = []
        self.flags = [] if records.zone == "UTC" else [f"--timezone={records.zone}"]
        self.printing_flags: list[str] = []
        # In SQL every column has a name of its own, and `place` keeps the order of the rows.
        self.selects = ["SELECT *, id::BIGINT AS place FROM records"]
        self.extracted_texts: list[str] = []  # SQL for the texts that each `extract FORMAT` gets.
        self.names = 0
        self.scope = self.scope_of_records()
        self.is_grouped = False
        self.is_in_input_order = True
        self.can_be_merged = True  # No stage before the first grouping needs all the records.

        if chance.random() < 0.05:
            self.period()
        stages: list[Callable[[], None]] = [self.grouping] * 4 + [self.where, self.sort] * 2
        stages += [self.projection, self.each, self.extract] * 2 + [self.join, self.limit] * 2
        length = chance.choice([1, 2, 2, 3, 3, 4, 5, 6])
        while len(self.stages) < length:
            chance.choice(stages)()
        if may_ask_order and chance.random() < 0.05:
            self.failure()
        elif not self.scope.can_be_printed:
            self.grouping() if chance.random() < 0.5 else self.projection(may_keep_all=False)
        elif chance.random() < 0.1:
            self.last_flags()

    @property
    def text(self) -> str:
        return " | ".join(self.stages)

    @property
    def lists_kept_fields(self) -> bool:
        """After a limit, whole records have no column for a field that all of them lack."""
        has_limit = self.printing_flags or any(s.startswith("limit ") for s in self.stages)
        return bool(has_limit) and not self.is_grouped

    @property
    def prints_own_json(self) -> bool:
        """Whole records of JSON are printed each with its own members and types."""
        keeps_records = all(re.match(r"(\* )?where |sort |limit |\*$", s) for s in self.stages)
        return self.records.format == "json" and keeps_records

    @property
    def sql(self) -> str:
        columns = ", ".join(column.sql for column in self.scope.columns.values())
        return self.with_tables(f"SELECT {columns} FROM {self.rows} ORDER BY place")

    def with_tables(self, select: str) -> str:
        tables = (f"t{i} AS MATERIALIZED ({each})" for i, each in enumerate(self.selects))
        return f"WITH {', '.join(tables)} {select}"

    @property
    def rows(self) -> str:
        return f"t{len(self.selects) - 1}"

    @property
    def may_use_order(self) -> bool:
        return self.may_ask_order or not self.is_in_input_order

    def source(self, ours: str, sql: str, holds: str, is_declared: bool = False) -> Twin:
        """A field of the records, which Parquet gives a type."""
        if self.records.format != "parquet":
            return Twin(ours, sql, f"text:{holds}")
        if is_declared:
            return Twin(ours, f"as_{holds}({sql})", holds)
        return Twin(ours, sql, f"string:{holds}", is_field=True)

    def scope_of_records(self) -> Scope:
        scope = Scope({"id": self.source("id", "id", "int", True)})
        for name, each in FIELDS.items():
            scope.columns[name] = self.source(name, name, each.holds, each.declared != "VARCHAR")
        if self.records.is_nested:
            scope.collections = ["tags", "nums", "items", "labels"]
            errors = "list_filter(labels, lambda e: e.key = '5xx')[1].value"
            scope.parts = [
                self.source("req.n", "req.n", "int", True),
                self.source("req.who", "req.who", ""),
                self.source("tags[1]", "tags[2]", ""),
                self.source("nums[-1]", "nums[-1]", "int", True),
                self.source("items[0].name", "items[1].name", ""),
                self.source('labels["5xx"]', errors, "int", True),
                Twin("len(nums)", "length(nums)::HUGEINT", "int"),
                Twin("(10 in nums)", "list_contains(nums, '10')", "bool"),
                Twin('("ann" in tags)', "list_contains(tags, 'ann')", "bool"),
            ]
        return scope

    def expressions(self, has_count: bool = False, has_total: bool = True) -> Expressions:
        """Only in some places does `count` mean the column of that name."""
        columns = [
            each for each in self.scope.columns.values() if has_count or each.ours != "count"
        ]
        groups = self.rows if self.is_grouped and has_total else ""
        return Expressions(self.chance, columns + self.scope.parts, groups)

    def new_name(self) -> str:
        self.names += 1
        return f"c{self.names}"

    def add(self, values: dict[str, Twin], rest: str = "") -> None:
        """Gives each row more columns, which hide any earlier ones of their names."""
        cells = ""
        for name, value in values.items():
            self.scope.columns[name] = replace(value, ours=name, sql=self.new_name(), varies=True)
            cells += f", {value.sql} AS {self.scope.columns[name].sql}"
        self.selects.append(f"SELECT {self.rows}.*{cells} FROM {self.rows} {rest}")

    def keep(self, condition: str) -> None:
        self.selects.append(f"FROM {self.rows} WHERE {condition}")

    def reorder(self, order: str) -> None:
        place = f"row_number() OVER (ORDER BY {order})"
        self.selects.append(f"SELECT * REPLACE ({place} AS place) FROM {self.rows}")

    def own_condition(self) -> str:
        if self.chance.random() < 0.7:
            return ""
        condition = self.expressions().condition()
        self.keep(condition.sql)
        return f" where {condition.ours}"

    def period(self) -> None:
        since, until = "2025-03-14T07:15:00Z", "2025-03-16T00:00:00.000001Z"
        self.flags += [f"--since={since}", f"--until={until}"]
        self.keep(f"ts::TIMESTAMPTZ >= '{since}' AND ts::TIMESTAMPTZ < '{until}'")

    def where(self) -> None:
        condition = self.expressions(has_count=True).condition()
        junk = self.scope.columns.get("junk")
        if junk and self.chance.random() < 0.1:  # Only the rows that reach a use are read for it.
            sql = f"as_int({junk.sql}) > 10"
            condition = Twin(r"junk ~ `^\d+$` && junk > 10", sql, "bool")
        self.stages.append(f"where {condition.ours}")
        self.keep(condition.sql)

    def projection(self, may_keep_all: bool = True) -> None:
        condition = self.own_condition()
        keeps_all = may_keep_all and not self.scope.is_open and self.chance.random() < 0.35
        written = ["*"] if keeps_all else []
        made: dict[str, Twin] = {}
        expressions = self.expressions()
        for _ in range(self.chance.randint(0 if keeps_all else 1, 4)):
            value, name = expressions.value(), self.new_name()
            if value.ours in self.scope.columns and value.ours not in made and not keeps_all:
                name = value.ours
            elif "b" in self.scope.columns and "b" not in made and self.chance.random() < 0.1:
                name = "b"
            written.append(name if name == value.ours else f"{name}: {value.ours}")
            made[name] = value
            others = [each for each in expressions.values if each.ours != name]
            expressions.values = [*others, replace(value, ours=name)]
        self.stages.append(", ".join(written) + condition)
        if not keeps_all:
            self.scope = Scope()
        self.add(made)

    def aggregate(self) -> Twin:
        chance, expressions = self.chance, self.expressions(has_count=True, has_total=False)
        test = expressions.condition() if chance.random() < 0.25 else None

        def call(ours: str, sql: str, kind: str, *present: Twin) -> Twin:
            tests = [f"{each.sql} IS NOT NULL" for each in present] + ([test.sql] if test else [])
            where = f" where {test.ours}" if test else ""
            only = f" FILTER ({' AND '.join(tests)})" if tests else ""
            return Twin(f"{ours[:-1]}{where})", sql + only, kind)

        def extreme(ours: str, x: Twin, y: Twin) -> Twin:
            def best(order: str) -> Twin:
                return call(ours, f"first({x.sql} ORDER BY {order}, place)", x.kind, x, y)

            if name.endswith("min"):
                return best(y.order)
            greatest = best(f"{y.order} DESC")
            if y.base != "text":
                return greatest
            # A placeholder is greater than no number or time, but among words it is a word.
            has_word = call(ours, f"bool_or(is_word({y.sql}))", "bool", x, y)
            value = best(f"is_placeholder({y.sql}), {y.order} DESC")
            return replace(value, sql=f"if({has_word.sql}, {greatest.sql}, {value.sql})")

        def quantity(*kinds: str) -> Twin:
            kind = chance.choice(kinds)
            # Only in a format with no types does a query take text for a duration unasked.
            marks = {"time": "", "duration": "" if self.records.format == "parquet" else "?"}
            return expressions.of_kind(kind, 2, marks.get(kind, "?"))

        names = ["count", "sum", "sum", "mean", "stddev", "min", "max", "unique", "percentile"]
        names += ["first", "last", "argmin", "argmax"] if self.may_use_order else []
        match name := chance.choice(names):
            case "count":
                x = chance.choice([expressions.condition(), expressions.value()])
                # Text of no type may be a condition, so it counts unless it says that it is false.
                true = {"bool": x.sql, "text": f"{x.sql} != 'false'"}.get(x.base, "true")
                return call(f"count({x.ours})", f"count(nullif({true}, false))", "int", x)
            case "sum":
                x = quantity("int", "int", "big", "quarter", "float", "mixed", "duration")
                kind = "rough" if x.kind in ("float", "mixed") else x.kind
                if x.kind == "duration":  # The sum of very many would be out of range.
                    x = Twin(f"{x.ours} / 1000", f"round({x.sql} / 1000)::BIGINT", x.kind)
                return call(f"sum({x.ours})", f"sum({x.sql})", kind)
            case "mean":
                x = quantity("int", "big", "quarter", "float", "mixed", "duration")
                mean = call(f"mean({x.ours})", f"avg({x.sql})", "rough")
                if x.kind == "duration":
                    return Twin(f"{mean.ours} / 1s", f"{mean.sql} / 1e9", "rough")
                return replace(mean, kind="float") if x.kind == "quarter" else mean
            case "stddev":
                x = quantity("int", "quarter", "float")
                return call(f"stddev({x.ours})", f"stddev_samp({x.sql})", "rough")
            case "min" | "max":
                x = expressions.key(is_sorted=True)
                return extreme(f"{name}({x.ours})", x, x)
            case "unique":
                xs = [expressions.key() for _ in range(chance.choice([1, 1, 2]))]
                ours, sql = ", ".join(x.ours for x in xs), ", ".join(x.sql for x in xs)
                return call(f"unique({ours})", f"count(DISTINCT row({sql}))", "int", *xs)
            case "percentile":
                x = quantity("int", "big", "quarter", "float", "mixed", "duration", "time")
                name, share = chance.choice(list(PERCENTILES.items()))
                return call(f"{name}({x.ours})", f"quantile_disc({x.sql}, {share})", x.kind)
            case "first" | "last":
                x = expressions.value()
                return call(f"{name}({x.ours})", f"{name}({x.sql} ORDER BY place)", x.kind, x)
            case _:
                x, y = expressions.value(), expressions.key(is_sorted=True)
                return extreme(f"{name}({x.ours}, {y.ours})", x, y)

    def grouping(self) -> None:
        chance = self.chance
        condition = self.own_condition()
        keys: dict[str, Twin] = {}
        for _ in range(chance.choice([0, 1, 1, 1, 2, 2, 3])):
            key = self.expressions(has_total=False).key()
            is_bare = key.ours in self.scope.columns and key.ours not in keys
            keys[key.ours if is_bare else self.new_name()] = key
        columns = {self.new_name(): self.aggregate() for _ in range(chance.randint(1, 4))}
        if chance.random() < 0.4:
            columns[chance.choice(["count", self.new_name()])] = Twin("count", "count(*)", "int")
        for name, column in list(columns.items()):
            if column.ours.startswith("median(") and chance.random() < 0.5:  # They share a state.
                ours = column.ours.replace("median", "p75", 1)
                head, _, tail = column.sql.partition(" FILTER (")
                sql = head.removesuffix("0.5)") + "0.75)" + (tail and f" FILTER ({tail}")
                columns[f"{name}q"] = Twin(ours, sql, column.kind)

        both = keys | columns
        self.scope = Scope({name: Twin(name, self.new_name(), both[name].kind) for name in both})
        cells = ", ".join(f"{both[name].sql} AS {self.scope.columns[name].sql}" for name in both)
        by = ", ".join(self.scope.columns[name].sql for name in keys)
        self.selects.append(f"SELECT 0 AS place, {cells} FROM {self.rows} GROUP BY {by or '()'}")
        self.reorder(", ".join([*(self.scope.columns[name].order for name in keys), "place"]))
        self.is_grouped, self.is_in_input_order = True, False

        if chance.random() < 0.2:  # A column may use those before it.
            name = self.new_name()
            columns[name] = self.expressions(has_total=False).value()
            if columns[name].ours in keys:
                del columns[name]
            else:
                self.add({name: columns[name]})

        def listed(values: dict[str, Twin]) -> str:
            return ", ".join(k if k == v.ours else f"{k}: {v.ours}" for k, v in values.items())

        self.stages.append(listed(columns) + (f" by {listed(keys)}" if keys else "") + condition)

    def sort_by(self, keys: list[Twin]) -> list[str]:
        written, order = [], []
        for key in keys:
            sign = self.chance.choice(["", "-"])
            written.append(sign + key.ours)
            order += [f"is_placeholder({key.sql})"] if key.base == "text" else []
            order.append(f"{key.order} {'DESC' if sign else 'ASC'} NULLS LAST")
        self.reorder(", ".join([*order, "place"]))
        return written

    def sort(self) -> None:
        expressions = self.expressions(has_count=True)
        keys = [expressions.key(is_sorted=True) for _ in range(self.chance.randint(1, 3))]
        self.can_be_merged &= self.is_grouped
        if not self.may_use_order and "id" in self.scope.columns:
            keys.append(self.scope.columns["id"])
            self.is_in_input_order = False
        self.stages.append("sort " + ", ".join(self.sort_by(keys)))

    def keep_first(self, count: int, keys: list[Twin]) -> None:
        groups = f"PARTITION BY {', '.join(key.sql for key in keys)}" if keys else ""
        rank = f"row_number() OVER ({groups} ORDER BY place)"
        self.selects.append(f"FROM {self.rows} QUALIFY {rank} <= {count}")

    def limit(self) -> None:
        if not self.may_use_order:
            return
        keys = [self.expressions().key() for _ in range(self.chance.choice([0, 0, 1, 1, 2]))]
        count = self.chance.choice([1, 2, 3] if keys else [0, 1, 3, 10, 10, 100, 100, 280])
        by = f" by {', '.join(key.ours for key in keys)}" if keys else ""
        self.stages.append(f"limit {count}{by}")
        self.can_be_merged &= self.is_grouped
        self.keep_first(count, keys)

    def last_flags(self) -> None:
        column = self.chance.choice(list(self.scope.columns.values()))
        if self.may_use_order and column.kind not in ("rough", "text:duration"):
            self.printing_flags = [f"--sort={self.sort_by([column])[0]}", "--limit=5"]
            self.keep_first(5, [])

    def each(self) -> None:
        name, element = self.new_name(), self.new_name()
        collection = self.chance.choice([*self.scope.collections, ""])
        sql, names = collection, name
        if not collection:
            text = self.scope.columns.get("csl") or self.expressions().of_kind("string", 0)
            collection, sql = f'split({text.ours} + ",z", ",")', f"split({text.sql} || ',z', ',')"
            values = {name: Twin(name, element, "string")}
        elif collection == "labels":
            names = f"{name}k, {name}"
            values = {
                f"{name}k": replace(self.source("", f"{element}.key", ""), is_field=False),
                name: self.source("", f"{element}.value", "int", True),
            }
        elif collection == "items":
            values = {}
            self.scope.parts += [
                self.source(f"{name}.name", f"{element}.name", ""),
                self.source(f"{name}.n", f"{element}.n", "int", True),
            ]
        else:
            is_number = collection == "nums"
            values = {name: self.source("", element, "int" if is_number else "", is_number)}
        self.stages.append(f"each {names} in {collection}")
        self.selects.append(
            f"SELECT *, unnest({sql}) AS {element}, generate_subscripts({sql}, 1) AS {element}i "
            f"FROM {self.rows}"
        )
        self.reorder(f"place, {element}i")
        self.add(values)

    def open_scope(self) -> None:
        """Any field may now be hidden by text of no type, so a declared string is read as that."""

        def untyped(each: Twin) -> Twin:
            return replace(each, kind=f"text:{each.holds}") if each.is_field else each

        columns = {name: untyped(each) for name, each in self.scope.columns.items()}
        self.scope = replace(self.scope, columns=columns, is_open=True)

    def extract(self) -> None:
        name = self.chance.choice(["msg", "payload", "pairs", ""])
        text = self.scope.columns.get(name)

        def group(pattern: str, kind: str) -> Twin:
            assert text is not None
            return Twin("", f"nullif(regexp_extract({text.sql}, '{pattern}', 1), '')", kind)

        if text is None:
            text, name = self.expressions().of_kind("string", 1, "?"), self.new_name()
            if not text.varies:
                return
            self.stages.append(rf"extract `(?<{name}>\d{{1,4}})` in {text.ours}")
            self.keep(rf"regexp_matches({text.sql}, '\d')")
            self.add({name: group(r"(\d{1,4})", "text:int")})
        elif name == "msg":
            self.stages.append(r'extract "from (?<ip>\S+)( in (?<n>\d+))?" in msg')
            self.keep(f"{text.sql} LIKE 'from %'")
            self.add({"ip": group(r"from (\S+)", "text:"), "n": group(r" in (\d+)", "text:int")})
        else:
            self.stages.append(f"extract {'json' if name == 'payload' else 'logfmt'} in {name}")
            self.keep(f"{text.sql} NOT LIKE 'no %'")
            self.extracted_texts.append(f"SELECT {text.sql} FROM {self.rows}")
            found = {
                "route": group('route"?[:=]"?(/b c|[^", }]+)', "text:"),
                "cost": group(r'cost"?[:=]"?(\d+|NA)', "text:int"),
            }
            # Text that lacks a field leaves an earlier one of its name in sight.
            for key, earlier in self.scope.columns.items():
                if key in found:
                    found[key] = replace(
                        found[key], sql=f"coalesce({found[key].sql}, {earlier.sql})"
                    )
            self.add(found)
            self.open_scope()

    def join(self) -> None:
        own = self.scope.columns.get("s")
        key = own if own and self.chance.random() < 0.5 else self.expressions().column()
        if key.base not in ("text", "string", "int"):
            return
        ending = self.chance.choice(["csv", "csv", "json"])
        column = "" if key is own else " == s"
        self.stages.append(f'join "owners.{ending}" on {key.ours}{column}')
        values = {
            "owner": Twin("", "side.side_owner", "text:"),
            "weight": Twin("", "side.side_weight", "text:int"),
        }
        if column:
            values["s"] = Twin("", "side.side_key", "text:")
        side = "(SELECT DISTINCT * FROM owners) AS side(side_key, side_owner, side_weight)"
        match = "::VARCHAR = side_key" if key.base != "int" else " = TRY_CAST(side_key AS DOUBLE)"
        self.add(values, f"LEFT JOIN {side} ON ({key.sql}){match}")

    def failure(self) -> None:
        """A last stage that stops the query if some row gives it cause."""
        junk = self.scope.columns.get("junk")
        if junk and self.chance.random() < 0.5:
            ours, fails, value = "junk", f"is_junk({junk.sql})", f"as_int({junk.sql})"
        else:
            expressions = self.expressions(has_total=False)
            divisors = [each for value in expressions.values if (each := read(value, "int", "?"))]
            divisor = self.chance.choice(divisors or [Twin("1", "1", "int")])
            ours, fails, value = f"12 % {divisor.ours}", f"{divisor.sql} = 0", f"12 % {divisor.sql}"
        self.stages.append(f"risky: sum({ours})")
        total = f"sum(CASE WHEN {fails} THEN error('{STOPS}') ELSE {value} END)"
        self.selects.append(f"SELECT 0 AS place, {total} AS risky FROM {self.rows}")
        self.scope = Scope({"risky": Twin("risky", "risky", "int")})
        self.is_grouped = True
