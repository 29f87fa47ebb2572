"""http:// and https://."""

import os
import ssl
import subprocess
import sys

import pytest
from proxy import Reply, Server, in_ranges
from samples import TOTALS, json_lines, parquet, totals

LOG = json_lines(0, 3000, padding=1000)
TAG = {"etag": '"1"'}

SERVERS = {
    "ranges": lambda request, content: in_ranges(request, content, TAG),
    "only a time": lambda request, content: in_ranges(
        request, content, {"last-modified": "Fri, 14 Mar 2025 10:00:00 GMT"}
    ),
    "no version": lambda request, content: in_ranges(request, content, {}),
    "chunks unless ranged": lambda request, content: (
        in_ranges(request, content, TAG)
        if "range" in request.headers
        else Reply(200, content, TAG, is_chunked=True)
    ),
    "no ranges": lambda _, content: Reply(200, content, TAG),
    "no length": lambda _, content: Reply(200, content, TAG, is_chunked=True),
}


@pytest.mark.parametrize("kind", SERVERS)
def test_kinds_of_server(szl, kind):
    for content in (LOG, parquet(0, 3000, padding=100)):
        with Server(lambda request, content=content: SERVERS[kind](request, content)) as web:
            assert szl.rows(TOTALS, f"{web.url}/log") == totals(3000)


@pytest.mark.parametrize("kind", ["only a time", "no ranges", "no length"])
def test_reply_that_is_cut_short_is_an_error(szl, kind):
    def answer(request):
        reply = SERVERS[kind](request, LOG)
        reply.sent = 500_000
        return reply

    with Server(answer) as web:
        assert "cut short" in szl.error("query", "count", f"{web.url}/log")


def test_redirect(szl):
    moved = Reply(302, headers={"location": "/new"})
    with Server(lambda it: in_ranges(it, LOG, TAG) if it.target == "/new" else moved) as web:
        assert szl.count(f"{web.url}/old") == 3000


def test_secrets_are_sent_but_not_shown(szl):
    with Server(lambda request: in_ranges(request, LOG, TAG)) as web:
        url = f"{web.url}/a%20b?sig=hunter2%2F".replace("//", "//me:hunter2@")
        name = f"{web.url}/a%20b"
        assert szl("run", "-e", "emit stdout <- input_file;", url, "--end_record=1") == f"{name}\n"
        assert web.requests[-1].target == "/a%20b?sig=hunter2%2F"
        assert web.requests[-1].headers["authorization"] == "Basic bWU6aHVudGVyMg=="
        szl("query", "count", url, "--save=saved")
        szl("query", "count", url, "--resume=state")
        assert szl.count(url.replace("%2F", "-renewed"), "--resume=state") == 3000
        shown = [szl("describe", url), szl("info", "saved"), szl("info", "state")]
        shown += [(szl.folder / name).read_text("latin-1") for name in ("saved", "state")]
        shown.append(szl.error("query", "sum(pad)", url))
        shown.append(szl.error("dump", url))
        (szl.folder / "local").write_bytes(LOG)
        szl("query", f'join "{url}" on n | count', "local", "--save=joined")
        shown.append((szl.folder / "joined").read_text("latin-1"))
        shown.append(szl("query", f'join "{url}" on n | count', "local", "--output_format=html"))
        shown.append(szl.error("query", f'join "{url}" on nothing | count', "local"))
        shown.append(szl.error("query", f'join "{url}" on pad | count', "local"))
        web.answer = lambda request: Reply(403, request.target.encode())
        shown.append(szl.error("query", "count", url))
        szl.env["URL"] = url
        shown.append(szl.error("run", "-e", 'static x := load(getenv("URL"));'))
    assert not [text for text in shown if "hunter2" in text]


def test_urls_that_differ_only_in_their_queries(szl):
    logs = {
        "/log?day=1": json_lines(0, 10),
        "/log?day=2": json_lines(10, 15),
        "/log": json_lines(15, 30),
    }
    with Server(lambda it: in_ranges(it, logs[it.target], {"etag": it.target[-1]})) as web:
        urls = [web.url + target for target in logs]
        for flags in ([], ["--resume=state"], ["--resume=state"]):
            assert szl.rows(TOTALS, *urls, *flags) == totals(30)


def test_certificates_are_verified(szl):
    make = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
              -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE
              -keyout key.pem -out certificate.pem"""
    subprocess.run(make.split(), cwd=szl.folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(szl.folder / "certificate.pem", szl.folder / "key.pem")
    with Server(lambda request: in_ranges(request, LOG, TAG), tls) as web:
        assert "certificate" in szl.error("query", "count", f"{web.url}/log")
        szl.env["SSL_CERT_FILE"] = "certificate.pem"
        assert szl.count(f"{web.url}/log") == 3000


@pytest.mark.skipif(not os.listdir(os.environ["SZL_PACKAGE"]), reason="the module is not built")
def test_python(szl, s3):
    code = f"""import szl
results = szl.run("t: table sum of int; emit t <- 1;", "{s3.put("logs/a", LOG)}")
results.save("{s3.url}/saved")
print(szl.query("count", "{s3.url}/logs/*").rows()[0][0], list(szl.load("{s3.url}/saved")))"""
    env = szl.env | {"PYTHONPATH": os.environ["SZL_PACKAGE"]}
    assert subprocess.check_output([sys.executable, "-c", code], env=env) == b"3000 ['t']\n"


def test_small_file_that_comes_in_chunks(szl):
    answer = SERVERS["chunks unless ranged"]
    with Server(lambda request: answer(request, json_lines(0, 5))) as web:
        assert szl.count(f"{web.url}/log") == 5


@pytest.mark.parametrize("signature", ["", "&sig=1"])
def test_resume_counts_urls_that_are_alike_but_for_their_queries(szl, signature):
    def answer(request):
        return SERVERS["only a time"](
            request, json_lines(*((0, 3) if "=a" in request.target else (3, 6)))
        )

    with Server(answer) as web:
        urls = [f"{web.url}/log?day={day}{signature}" for day in "ab"]
        for _ in range(2):
            assert szl.rows(TOTALS, *urls, "--resume=state") == totals(6)


@pytest.mark.parametrize("command", ["run", "reduce", "dump"])
@pytest.mark.parametrize("password", ["SECRET", "SECRET/SECRET", "SECRET#SECRET"])
def test_mistaken_command_shows_no_secret(szl, command, password):
    with Server(lambda _: Reply(404)) as web:
        url = web.url.replace("//", f"//ann:{password}@") + "/log?sig=SECRET"
        assert "SECRET" not in szl.error(command, url)
