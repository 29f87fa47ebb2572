"""A made-up application's log, and questions about it, each as a query and as SQL.

SQLite answers from the facts out of which the log is written, so its rows owe nothing to szl.
"""

import random
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

START = datetime(2025, 3, 14, 9, tzinfo=UTC)
STACK_TRACE = "java.io.IOException: connection reset\n\tat shop.Store.save(Store.java:41)\n"
TEAMS = {"shop.Store": "orders", "shop.Login": "accounts"}
TEAMS_FILE = "teams.csv"

# The level, logger and message of each kind of entry, and the template that szl must find for it.
KINDS = [
    ("INFO", "shop.Store", "Saved basket for {user} in {ms} ms", "Saved basket for <*> in <*> ms"),
    ("INFO", "shop.Cache", "Refreshed {user} in {ms} ms", "Refreshed <*> in <*> ms"),
    ("WARN", "shop.Login", "Wrong password for {user}", "Wrong password for <*>"),
    ("ERROR", "shop.Store", "Lost basket of {user} in {ms} ms", "Lost basket of <*> in <*> ms"),
]  # fmt: skip


class Entry(NamedTuple):
    number: int
    time: str
    level: str
    logger: str
    kind: str
    user: str
    ms: int | None
    text: str


@dataclass(frozen=True)
class Question:
    name: str
    query: str
    sql: str


USER = r"extract `(?<user>u\d+)` in message"
TIMED = r"extract `(?<user>u\d+) in (?<ms>\d+) ms` in message"

# A job on a cluster takes long to start, so this one question has something of all the others.
EVERYTHING = Question(
    "everything",
    f'{TIMED} | join "{TEAMS_FILE}" on logger'
    " | n: count, users: unique(user), p90(ms), first(user), last(user), argmax(user, ms), sum(ms)"
    " by team, kind: pattern(message) | where n > 1 | sort -users, kind",
    """WITH ranked AS (
         SELECT *, cume_dist() OVER (PARTITION BY kind ORDER BY ms) AS share,
           first_value(user) OVER (PARTITION BY kind ORDER BY number) AS first_user,
           first_value(user) OVER (PARTITION BY kind ORDER BY number DESC) AS last_user,
           first_value(user) OVER (PARTITION BY kind ORDER BY ms DESC, number) AS slowest
         FROM entries LEFT JOIN teams USING (logger) WHERE ms NOT NULL)
       SELECT team, kind, count(*), count(DISTINCT user) AS users, min(iif(share >= 0.9, ms, NULL)),
         first_user, last_user, slowest, sum(ms)
       FROM ranked GROUP BY kind ORDER BY users DESC, kind""",
)

QUESTIONS = [
    EVERYTHING,
    Question(
        "entries with their stack traces",
        'count, traces: count(message ~ "IOException"), min(time), max(time) by level',
        """SELECT level, count(*), sum(level = 'ERROR'), min(time), max(time)
           FROM entries GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "many keys, and a pattern among them",
        f"{USER} | count, last(time) by user, pattern(message)",
        "SELECT user, kind, count(*), max(time) FROM entries GROUP BY 1, 2 ORDER BY 1, 2",
    ),
    Question(
        "a grouping of groups",
        f"{USER} | n: count, loggers: unique(logger) by user | users: count, sum(n) by loggers",
        """SELECT loggers, count(*), sum(n)
           FROM (SELECT count(*) AS n, count(DISTINCT logger) AS loggers FROM entries GROUP BY user)
           GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "the first of each group, after a sort",
        f"{TIMED} | level, ms, user | sort level, -ms | limit 3 by level",
        """SELECT level, ms, user
           FROM (SELECT *, row_number() OVER (PARTITION BY level ORDER BY ms DESC, number) AS place
                 FROM entries WHERE ms NOT NULL)
           WHERE place <= 3 ORDER BY level, place""",
    ),
    Question(
        "rows in input order",
        'where pattern(message) == "Wrong password for <*>" | each word in split(message, " ")'
        ' | time, word where word ~ "^u"',
        "SELECT time, user FROM entries WHERE level = 'WARN' ORDER BY number",
    ),
]


def make_entries(count: int) -> list[Entry]:
    chance = random.Random(1)
    entries = []
    for number, (level, logger, message, kind) in enumerate(
        chance.choices(KINDS, weights=(8, 4, 2, 1), k=count)
    ):
        at = START + timedelta(seconds=number)
        user, ms = f"u{chance.randrange(count):06}", chance.randrange(5000)
        text = f"{at:%F %T},000 {level} [pool-{number % 4}] {logger}: {message}\n"
        text = text.format(user=user, ms=ms) + (STACK_TRACE if level == "ERROR" else "")
        timed = ms if "{ms}" in message else None
        entries.append(Entry(number, f"{at:%FT%TZ}", level, logger, kind, user, timed, text))
    return entries


def cut_into_logs(entries: list[Entry], count: int) -> list[str]:
    size = -(-len(entries) // count)
    return ["".join(e.text for e in entries[at : at + size]) for at in range(0, len(entries), size)]


def write_teams(folder: Path) -> None:
    rows = [("logger", "team"), *TEAMS.items()]
    (folder / TEAMS_FILE).write_text("".join(f"{logger},{team}\n" for logger, team in rows))


def answer(question: Question, entries: list[Entry]) -> list[str]:
    """The rows as lines of TSV, with no header."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE entries(number, time, level, logger, kind, user, ms, text)")
    database.executemany("INSERT INTO entries VALUES (?,?,?,?,?,?,?,?)", entries)
    database.execute("CREATE TABLE teams(logger, team)")
    database.executemany("INSERT INTO teams VALUES (?,?)", TEAMS.items())
    rows = database.execute(question.sql).fetchall()
    database.close()
    assert rows, f"{question.name} has no answer"
    return ["\t".join("" if cell is None else str(cell) for cell in row) for row in rows]
