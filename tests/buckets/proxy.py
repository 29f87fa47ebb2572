"""Servers of our own: a proxy that notes and spoils exchanges, and a small web server."""

import http.client
import re
import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # With names in lower case.
    body: bytes
    reply_size: int = 0

    @property
    def is_listing(self) -> bool:
        return "list-type=" in self.target or "comp=list" in self.target


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    sent: int | None = None  # The connection is closed after so many bytes, the head's included.
    is_chunked: bool = False

    def encode(self) -> bytes:
        headers, body = {"content-length": str(len(self.body)), **self.headers}, self.body
        if self.is_chunked:
            del headers["content-length"]
            headers["transfer-encoding"] = "chunked"
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        lines = [f"HTTP/1.1 {self.status} -", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        return "\r\n".join(lines).encode() + body


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Server"

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body)
        self.server.requests.append(request)
        reply = self.server.answer(request)
        request.reply_size = len(reply.body)
        self.close_connection = reply.sent is not None
        self.wfile.write(reply.encode()[: reply.sent])

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    """Answers with `answer`, which a test may replace."""

    request_queue_size = 512

    def __init__(self, answer: Callable[[Request], Reply], tls: ssl.SSLContext | None = None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answer = answer
        self.requests: list[Request] = []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """A client hangs up on the requests that it no longer needs."""

    def fetches(self) -> list[Request]:
        return [each for each in self.requests if each.method == "GET" and not each.is_listing]


def forwarding_to(port: int) -> Callable[[Request], Reply]:
    def forward(request: Request) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request(request.method, request.target, request.body, request.headers)
        response = connection.getresponse()
        headers = {name.lower(): value for name, value in response.getheaders()}
        for name in ("connection", "transfer-encoding"):
            headers.pop(name, None)
        reply = Reply(response.status, response.read(), headers)
        connection.close()
        return reply

    return forward


def spoil(fault: str, reply: Reply, share: float) -> Reply:
    """`share` is between 0 and 1, and says how much of the reply gets through."""
    match fault:
        case "drop":
            reply.sent = 0
        case "delay":
            time.sleep(share / 10)
        case "cut":
            reply.sent = int(len(reply.encode()) * share)
        case "shorten" if reply.body:  # A reply that is sound as HTTP, but lacks its end.
            reply.body = reply.body[: int(len(reply.body) * share)]
            reply.headers["content-length"] = str(len(reply.body))
        case "throttle":
            return Reply(503 if share < 0.5 else 429, b"<Error><Code>SlowDown</Code></Error>")
    return reply


def in_ranges(request: Request, content: bytes, headers: dict[str, str]) -> Reply:
    wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("range", ""))
    if not wanted:
        return Reply(200, content, headers)
    first, last = int(wanted[1]), min(int(wanted[2]), len(content) - 1)
    if first > last:
        return Reply(416)
    place = {"content-range": f"bytes {first}-{last}/{len(content)}"}
    return Reply(206, content[first : last + 1], headers | place)
