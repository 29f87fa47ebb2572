"""Make the inputs of the questions: make_data.py DIR [PART...]. The same bytes come out each time.

views    A wide table of page views, sorted by site, with the skew of a web analytics log
social   Nested JSON events of a social network, of many shapes
groups   A narrow table with keys of 100 and of 50,000 values
clients  A JSON log with about a million distinct clients
logs     Logs in the usual formats, each a few MB of lines repeated to 100 MB
others   For stages.toml and untuned.toml: a proxy's log, tickets with quotes, readings with nulls
"""

import bz2
import gzip
import json
import lzma
import random
import sys
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from numpy.typing import NDArray

Ints = NDArray[np.int64]
START = datetime(2025, 3, 1, tzinfo=UTC)
LATIN = "abcdefghiklmnoprstuvwy"
CYRILLIC = "".join(map(chr, range(0x430, 0x450)))
LOG_SIZE = 100_000_000


def make_words(letters: str, count: int) -> list[str]:
    dice = random.Random(letters)
    return ["".join(dice.choices(letters, k=dice.randint(3, 9))) for _ in range(count)]


WORDS = make_words(LATIN, 20_000)


def skewed(dice: np.random.Generator, limit: int | Ints, rows: int, power: float) -> Ints:
    """Numbers below the limit. The higher the power, the more often the small ones come."""
    return (dice.random(rows) ** power * limit).astype(np.int64)


def joined(*parts: Any) -> Any:
    texts = [part if isinstance(part, str) else pc.cast(part, pa.string()) for part in parts]
    return pc.binary_join_element_wise(*texts, "")


def write_csv(table: Any, path: Path, quoting: str = "none") -> None:
    with path.open("wb") as out:
        out.write(",".join(table.column_names).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
        pyarrow.csv.write_csv(table, out, options)


def make_views(folder: Path) -> None:
    rows, pool = 2_000_000, 500_000
    dice = np.random.default_rng(1)
    latin, cyrillic = pa.array(WORDS), pa.array(make_words(CYRILLIC, 20_000))

    def words(vocabulary: Any, count: int, between: str) -> Any:
        picks = [vocabulary.take(skewed(dice, len(vocabulary), pool, 3)) for _ in range(count)]
        return pc.binary_join_element_wise(*picks, between)

    def seldom(values: Any, share: float, otherwise: str | int) -> Any:
        return pc.if_else(dice.random(len(values)) < share, values, otherwise)

    def small(values: Any) -> Any:
        return pc.cast(values, pa.int16())

    # A visitor's views lie together, and a site's pages lie together in the pool of addresses.
    site = np.sort(skewed(dice, 1500, rows, 4))
    visit = np.cumsum(dice.random(rows) < 0.2)
    visits = int(visit[-1]) + 1
    person = dice.integers(0, visits * 4, visits)[visit]
    sizes = np.bincount(site)
    page = ((np.cumsum(sizes) - sizes)[site] + skewed(dice, sizes[site], rows, 4)) // 4
    second = int(START.timestamp()) + dice.integers(0, 30 * 86_400, visits)[visit]
    second += dice.integers(0, 900, rows)

    def of_person(limit: int, power: float) -> Ints:
        return skewed(dice, limit, visits * 4, power)[person]

    def addresses(hosts: Ints) -> Any:
        return joined(
            *("http://", seldom(pa.repeat("www.", pool), 0.3, ""), latin.take(hosts), ".example/"),
            *(words(latin, 5, "/"), seldom(pa.repeat("/lookout", pool), 0.0005, "")),
            *("?id=", dice.integers(0, 10**9, pool), "&", words(latin, 2, "=")),
        )

    titles = joined(words(cyrillic, 7, " "), seldom(pa.repeat(", Lookout", pool), 0.002, ""))
    phrase = seldom(words(cyrillic, 4, " ").take(skewed(dice, 200_000, rows, 2.5)), 0.13, "")
    has_phone = of_person(100, 1) < 6
    widths = np.array([1920, 1366, 1280, 1440, 1024, 1680, 1600, 375, 414, 2560, 768, 360])
    columns = {
        "view_id": dice.integers(2**62, 2**63 - 1, rows),
        "seen": pa.array(second, pa.timestamp("s")),
        "day": pa.array((second // 86_400).astype(np.int32), pa.date32()),
        "site": site.astype(np.int32),
        "visitor": dice.integers(0, 2**63 - 1, visits * 4)[person],
        "ip": dice.integers(-(2**31), 2**31 - 4, visits)[of_person(visits, 2)].astype(np.int32),
        "region": of_person(4000, 7).astype(np.int32),
        "url": addresses(site[::4]).take(page),
        "title": titles.take(page // 2),
        "referrer": seldom(
            addresses(skewed(dice, 20_000, pool, 8)).take(np.maximum(page - person % 3, 0)), 0.8, ""
        ),
        "phrase": phrase,
        "engine": small(pc.if_else(pc.equal(phrase, ""), 0, 1 + skewed(dice, 40, rows, 8))),
        "advert": small(seldom(1 + skewed(dice, 18, rows, 4), 0.007, 0)),
        "phone_maker": small(np.where(has_phone, 1 + of_person(40, 5), 0)),
        "phone": pc.if_else(has_phone, latin.take(of_person(160, 9)), ""),
        "screen": small(widths[of_person(len(widths), 2)]),
        "channel": small(skewed(dice, 10, rows, 2) - 1),
        "reload": small((dice.random(rows) < 0.07).astype(np.int64)),
        "hidden": small((dice.random(rows) < 0.08).astype(np.int64)),
        "url_hash": dice.integers(0, 2**63 - 1, pool)[page],
    }
    # The other 85 columns are there to be skipped.
    for i in range(60):
        values = skewed(dice, (2, 2, 2, 8, 30, 2000)[i % 6], visits, 6)
        columns[f"code_{i}"] = values.astype(np.int16)[visit]
    for i in range(5):
        columns[f"token_{i}"] = dice.integers(0, 2**31, visits, np.int32)[visit]
    for i in range(20):
        tags = seldom(latin.take(skewed(dice, 300, visits, 5)), (0.01, 0.02, 0.05, 1)[i % 4], "")
        columns[f"tag_{i}"] = tags.take(visit)
    table = pa.table(columns)
    pq.write_table(table, folder / "views.parquet", row_group_size=250_000)
    write_csv(table.slice(0, 200_000), folder / "views.csv", "needed")


def make_social(folder: Path) -> None:
    dice = random.Random(2)
    vocabulary = [*WORDS[:3000], "caf\xe9", "\u3042\u308a\u304c\u3068\u3046", "\U0001f600", "\n"]
    weights = np.cumsum([1] * 3000 + [100] * 4).tolist()
    people = [f"user:key:{dice.getrandbits(96):024x}" for _ in range(200_000)]

    def person() -> str:
        return people[int(dice.random() ** 3 * len(people))]

    def digest() -> str:
        return f"{dice.getrandbits(236):059x}"

    def link() -> dict[str, str]:
        return {"hash": digest(), "uri": f"net://{person()}/net.feed.post/{digest()[:13]}"}

    def text(most: int) -> str:
        return " ".join(dice.choices(vocabulary, cum_weights=weights, k=dice.randint(1, most)))

    def picture() -> dict[str, Any]:
        blob = {"$kind": "blob", "ref": {"$link": digest()}, "bytes": dice.randrange(10**6)}
        return {"alt": text(3), "shape": {"high": dice.randrange(2000), "wide": 900}, "file": blob}

    def post() -> dict[str, Any]:
        body: dict[str, Any] = {}
        if dice.random() < 0.15:
            body["media"] = {"pictures": [picture() for _ in range(dice.randint(1, 4))]}
        elif dice.random() < 0.15:
            body["media"] = {"page": {"title": text(9), "uri": f"https://example.org/{digest()}"}}
        if dice.random() < 0.2:
            mark = {"marks": [{"tag": dice.choice(WORDS)}], "span": {"from": 0, "to": 9}}
            body["spans"] = [mark] * dice.randint(1, 5)
        if dice.random() < 0.9:
            body["languages"] = dice.sample(["en", "ja", "pt", "de"], dice.choice([1, 1, 1, 2]))
        if dice.random() < 0.45:
            body["answers"] = {"parent": link(), "first": link()}
        return body | {"text": text(30)}

    topics = ["feed.like", "graph.follow", "feed.post", "feed.share", "graph.block", "user.profile"]
    encode = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode
    with (folder / "social.jsonl").open("w", encoding="utf-8") as out:
        for i, topic in enumerate(dice.choices(topics, [45, 36, 9, 6, 2, 1], k=500_000)):
            moment = START + timedelta(microseconds=i * 50_000 + dice.randrange(50_000))
            event: dict[str, Any] = {"actor": person(), "micros": round(moment.timestamp() * 1e6)}
            if dice.random() < 0.005:
                event |= {"kind": "account", "account": {"active": True, "serial": i}}
                out.write(encode(event) + "\n")
                continue
            action = "remove" if dice.random() < 0.04 else "add"
            key = digest()
            change: dict[str, Any] = {"version": key[:13], "action": action}
            change |= {"topic": f"net.{topic}", "key": key[13:26]}
            if action == "add":
                body: dict[str, Any] = {"$kind": f"net.{topic}", "made": moment.isoformat()}
                if topic == "feed.post":
                    body |= post()
                else:
                    body["target"] = link() if topic.startswith("feed") else person()
                change |= {"body": body, "hash": digest()}
            out.write(encode(event | {"kind": "change", "change": change}) + "\n")


def make_groups(folder: Path) -> None:
    rows = 5_000_000
    dice = np.random.default_rng(3)

    def labels(count: int, digits: int) -> Any:
        names = pa.array([f"no{i:0{digits}}" for i in range(count)])
        return names.take(dice.integers(0, count, rows))

    def numbers(most: int) -> NDArray[np.int32]:
        return dice.integers(1, most + 1, rows, np.int32)

    table = pa.table(
        {"shop": labels(100, 3), "brand": labels(100, 3), "buyer": labels(50_000, 10)}
        | {"aisle": numbers(100), "shelf": numbers(100), "item": numbers(50_000)}
        | {"stars": numbers(5), "units": numbers(15), "price": (dice.random(rows) * 100).round(6)}
    )
    pq.write_table(table, folder / "groups.parquet", row_group_size=250_000)
    write_csv(table, folder / "groups.csv")
    for day in range(100):
        part = folder / "by_day" / f"day={day}"
        part.mkdir(parents=True, exist_ok=True)
        pq.write_table(table.slice(day * 50_000, 50_000), part / "part.parquet")


def make_clients(folder: Path) -> None:
    rows = 2_000_000
    dice = np.random.default_rng(4)
    lines = joined(
        *('{"client":"c', dice.integers(10**7, 10**7 + 1_250_000, rows)),
        *('","route":"/api/', pa.array(WORDS).take(skewed(dice, 10_000, rows, 2))),
        *('","team":', dice.integers(0, 100_000, rows)),
        *(',"ms":', dice.lognormal(4, 1, rows).round(2) + 0.125),
        *(',"size":', skewed(dice, 100_000, rows, 3), "}"),
    )
    (folder / "clients.jsonl").write_text("\n".join(lines.to_pylist()) + "\n")


def repeated(sample: bytes, size: int = LOG_SIZE) -> bytes:
    whole = sample * (size // len(sample) + 1)
    return whole[: whole.index(b"\n", size - 1) + 1] if size < LOG_SIZE else whole


def write_logs(folder: Path, samples: dict[str, bytes], trails: Sequence[bytes]) -> None:
    """Repeats each sample, and makes the files that derive from them."""
    for name, sample in samples.items():
        lines = sample.splitlines(keepends=True)
        head = next(i for i, line in enumerate(lines) if not line.startswith(b"#"))
        (folder / name).write_bytes(b"".join(lines[:head]) + repeated(b"".join(lines[head:])))

    web = samples["web.log"]
    (folder / "web_1mb.log").write_bytes(repeated(web, 10**6))
    (folder / "web_10mb.log").write_bytes(repeated(web, 10**7))
    (folder / "database_1mb.jsonl").write_bytes(repeated(samples["database.jsonl"], 10**6))
    (folder / "database_10mb.jsonl").write_bytes(repeated(samples["database.jsonl"], 10**7))
    # The sample is compressed alone, or else its repeats would cost nothing.
    packings = {"gz": gzip.compress(web, 6, mtime=0), "bz2": bz2.compress(web)}
    packings |= {"xz": lzma.compress(web), "zst": pa.compress(web, "zstd", asbytes=True)}
    for suffix, packed in packings.items():
        (folder / f"web.log.{suffix}").write_bytes(packed * (LOG_SIZE // len(web) + 1))

    lines = web.splitlines(keepends=True)
    (folder / "web_pieces").mkdir(exist_ok=True)
    for i in range(10_000):
        first = i * 40 % (len(lines) - 40)
        (folder / "web_pieces" / f"{i:05}.log").write_bytes(b"".join(lines[first : first + 40]))

    (folder / "audit").mkdir(exist_ok=True)
    packed_trails = [gzip.compress(trail, 6, mtime=0) for trail in trails]
    for i in range(LOG_SIZE // sum(map(len, trails)) * len(trails)):
        (folder / "audit" / f"{i:05}.json.gz").write_bytes(packed_trails[i % len(trails)])
    events = [event for trail in trails for event in json.loads(trail)["Records"]]
    flat = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)
    (folder / "audit.jsonl").write_bytes(repeated(flat.encode()))

    cri, docker = [], []
    for i, line in enumerate(samples["broker.log"].decode().splitlines()):
        stamp = f"{START + timedelta(seconds=i):%Y-%m-%dT%H:%M:%S}.{i * 7919 % 10**9:09}Z"
        stream = "stdout" if i % 7 else "stderr"
        cri.append(f"{stamp} {stream} F {line}\n")
        entry = {"log": line + "\n", "stream": stream, "time": stamp}
        docker.append(json.dumps(entry, separators=(",", ":")) + "\n")
    (folder / "pod.log").write_bytes(repeated("".join(cri).encode()))
    (folder / "docker.log").write_bytes(repeated("".join(docker).encode()))


def make_logs(folder: Path) -> None:
    dice = random.Random(5)
    encode = json.JSONEncoder(separators=(",", ":")).encode

    def number(limit: int) -> int:
        return int(dice.random() ** 3 * limit)

    def word(limit: int = 2000) -> str:
        return WORDS[number(limit)]

    def prose(most: int) -> str:
        return " ".join(word() for _ in range(dice.randint(3, most)))

    def host() -> str:
        return "10.0.{}.{}".format(*divmod(number(2000), 256))

    def status() -> int:
        return (200, 200, 200, 304, 301, 404, 500)[number(7)]

    def path() -> str:
        return f"/{word(10)}/{word(10)}/{word(30)}.html"

    def agent() -> str:
        version = number(60)
        return f"Browser/5.0 (Desk; Kernel {version}) Render/537.{version} (like others) View/1.0"

    def web(t: datetime) -> str:
        size = number(10**6) if dice.random() < 0.93 else "-"
        return (
            f'{host()} - - [{t:%d/%b/%Y:%H:%M:%S} +0000] "GET {path()} HTTP/1.1" {status()} '
            f'{size} "http://example.org{path()}" "{agent()}"'
        )

    def system(t: datetime) -> str:
        failure = f"Failed password for {word(50)} from {host()} port {number(60_000)} ssh2"
        message = failure if dice.random() < 0.25 else prose(18)
        return f"{t:%b %d %H:%M:%S} gate sshd[{number(30_000)}]: {message}"

    def pairs(t: datetime) -> str:
        extra = " ".join(f"{word(20)}={word()}" for _ in range(dice.randint(1, 4)))
        level = ("info", "debug", "warn", "error")[number(4)]
        return f'logger={word(20)} t={t:%FT%T.%f}Z level={level} msg="{prose(6)}" {extra}'

    def lookup(t: datetime) -> dict[str, Any]:
        return (
            {"ts": round(t.timestamp(), 6), "uid": f"C{dice.getrandbits(68):017x}"}
            | {"id.orig_h": host(), "id.orig_p": number(60_000), "id.resp_h": host()}
            | {"id.resp_p": 53, "proto": "udp", "trans_id": number(60_000)}
            | {"rtt": round(0.001 + dice.random(), 6), "query": f"{word()}.example.org"}
            | {"qclass": 1, "qclass_name": "C_INTERNET", "qtype": 1}
            | {"qtype_name": ("A", "AAAA", "PTR", "TXT")[number(4)], "rcode": 0}
            | {"rcode_name": "NOERROR", "AA": "F", "TC": "F", "RD": "T", "RA": "T", "Z": 0}
            | {"answers": f"{host()},{host()}", "TTLs": "60.000000,60.000000", "rejected": "F"}
        )

    def iis(t: datetime) -> str:
        client = f"{host()} {agent().replace(' ', '+')}"
        counts = f"{number(10**5)} {number(900)} {number(3000)}"
        return f"{t:%F %T} 10.9.9.9 GET {path()} - 80 - {client} - {status()} 0 0 {counts}"

    def broker(t: datetime) -> str:
        level = ("INFO", "DEBUG", "TRACE", "WARN")[number(4)]
        return f"[{t:%F %T},{number(1000):03}] {level} {prose(35)} (queue.{word(25)})"

    def statements(t: datetime) -> str:
        rest = "".join(f"\n\t{prose(9)}" for _ in range(number(6)))
        who = f"{host()}({number(60_000)}):{word(3)}@{word(8)}:[{number(30_000)}]"
        return (
            f"{t:%F %T} CET:{who}:LOG:  duration: {number(9000) / 1000:.3f} ms  {prose(12)}{rest}"
        )

    def database(t: datetime) -> str:
        record = {"log_time": f"{t:%F %T} UTC", "user_name": word(4), "database_name": word(5)}
        record |= {WORDS[i]: word() for i in range(100, 112 + number(5))}
        record |= {"error_severity": ("LOG", "ERROR")[number(2)], "message": prose(30)}
        return encode({"level": "info", "ts": t.timestamp(), "msg": "record", "record": record})

    def detail(dice_of_call: random.Random, depth: int) -> Any:
        """Each call has members of its own, and arrays whose lengths vary."""
        kind = dice_of_call.random()
        if depth == 0 or kind < 0.4:
            return word()
        if kind < 0.55:
            return [{"key": word(), "value": word()} for _ in range(number(6))]
        names = dice_of_call.sample(WORDS[:400], dice_of_call.randint(1, 5))
        return {name: detail(dice_of_call, depth - 1) for name in names}

    def audit(t: datetime) -> dict[str, Any]:
        call = number(250)
        dice_of_call = random.Random(call)
        user = {"type": ("User", "Role", "Service")[number(3)], "arn": f"id:user/{word(12)}"}
        return (
            {"eventVersion": "1.08", "userIdentity": user, "eventTime": f"{t:%FT%T}Z"}
            | {"eventSource": f"{WORDS[call % 25]}.example.com", "eventName": WORDS[call]}
            | {"sourceIPAddress": host(), "userAgent": agent() * 3}
            | ({"errorCode": word(9)} if dice.random() < 0.1 else {})
            | {"requestParameters": {"of": detail(dice_of_call, 3)}}
            | {"responseElements": {"of": detail(dice_of_call, 3)} if call % 3 else None}
            | {"eventID": f"{dice.getrandbits(128):032x}", "readOnly": call % 3 == 0}
        )

    times = [START + timedelta(seconds=i * 8.000123) for i in range(10_000)]

    def sample(line: Callable[[datetime], str], head: str = "") -> bytes:
        return (head + "".join(line(t) + "\n" for t in times)).encode()

    zeek_head = "#separator \\x09\n#fields\t" + "\t".join(lookup(START)) + "\n"
    iis_head = (
        "#Version: 1.0\n#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port "
        "cs-username c-ip cs(User-Agent) cs(Referer) sc-status sc-substatus sc-win32-status "
        "sc-bytes cs-bytes time-taken\n"
    )
    samples = {
        "web.log": sample(web),
        "system.log": sample(system),
        "pairs.log": sample(pairs),
        "dns.log": sample(lambda t: "\t".join(map(str, lookup(t).values())), zeek_head),
        "dns.jsonl": sample(lambda t: encode(lookup(t))),
        "iis.log": sample(iis, iis_head),
        "broker.log": sample(broker),
        "statements.log": sample(statements),
        "database.jsonl": sample(database),
    }
    batches = [times[i : i + 100] for i in range(0, 2500, 100)]
    trails = [encode({"Records": [audit(t) for t in batch]}).encode() for batch in batches]
    write_logs(folder, samples, trails)


def make_others(folder: Path) -> None:
    dice = np.random.default_rng(6)

    def words(limit: int, rows: int) -> Any:
        return pa.array(WORDS).take(skewed(dice, limit, rows, 2))

    def choice(values: list[Any], rows: int) -> Any:
        return pa.array(values).take(skewed(dice, len(values), rows, 5))

    def with_nulls(values: NDArray[Any]) -> Any:
        return pa.array(values, mask=dice.random(len(values)) < 0.05)

    def moments(rows: int, days: int) -> Any:
        micros = np.sort(dice.integers(0, days * 86_400 * 10**6, rows)) + START.timestamp() * 10**6
        return pa.array(micros.astype(np.int64), pa.timestamp("us", "UTC"))

    rows = 500_000
    tags = pc.if_else(dice.random(rows) < 0.3, "", joined('"', words(40, rows), '","edge"'))
    traces = pa.array([dice.bytes(16).hex() for _ in range(rows)])
    lines = joined(
        *('{"at": "', pc.strftime(moments(rows, 1), "%Y-%m-%dT%H:%M:%SZ"), '", "trace": "', traces),
        *('", "site": "', words(60, rows), '.example", "visitor": "v', skewed(dice, rows, rows, 2)),
        *('", "path": "/', words(200, rows), "/", words(20_000, rows), '", "tags": [', tags),
        *('], "cache": "', choice(["hit", "miss", "stale"], rows), '", "response": {"code": '),
        *(choice([200, 304, 404, 502], rows), ', "bytes": ', skewed(dice, 10**7, rows, 4), "}}"),
    )
    edge = ("\n".join(lines.to_pylist()) + "\n").encode()
    (folder / "edge.jsonl").write_bytes(edge)
    (folder / "edge.jsonl.zst").write_bytes(pa.compress(edge, "zstd", asbytes=True))

    rows = 1_000_000
    remark = choice([" ", ", ", ' "again" ', " Refund, ", "\n"], rows)
    tickets = {"id": np.arange(rows), "customer": joined("k", dice.integers(0, 400_000, rows))}
    tickets |= {
        "summary": joined(words(5000, rows), remark, words(5000, rows), " ", words(99, rows))
    }
    tickets |= {"queue": words(30, rows), "urgent": dice.integers(0, 2, rows)}
    tickets |= {"minutes": with_nulls(dice.lognormal(4, 1, rows).round(1))}
    write_csv(pa.table(tickets), folder / "tickets.csv", "needed")

    rows = 8_000_000
    readings = {"taken": moments(rows, 30), "sensor": dice.integers(0, 5000, rows, np.int32)}
    readings |= {"plant": words(12, rows), "state": choice(["ok", "ok", "warm", "failed"], rows)}
    readings |= {"heat": with_nulls(dice.normal(60, 12, rows).round(2))}
    pq.write_table(pa.table(readings), folder / "readings.parquet", compression="zstd")

    teams = pa.table({"team": np.arange(100_000), "office": words(300, 100_000)})
    write_csv(teams, folder / "teams.csv")


def main() -> None:
    makers = [make_views, make_social, make_groups, make_clients, make_logs, make_others]
    parts = {maker.__name__.removeprefix("make_"): maker for maker in makers}
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or parts:
        parts[name](folder)


if __name__ == "__main__":
    main()
