"""A real HTTP server on loopback whose routes a test sets, and which remembers what it was sent."""

import json
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str  # as sent: path and query, still percent-encoded
    headers: Message
    body: bytes
    port: int  # the client's, which tells connections apart

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """A dict or list is sent as JSON, a str as HTML, bytes as they are, and any other iterable in chunks."""

    body: dict | list | str | bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Server(ThreadingHTTPServer):
    """`server.routes[path]` is a reply, a body, or a function of the request. A path ending in * is a prefix."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.routes: dict[str, Reply | Callable | object] = {}
        self.requests: list[Request] = []
        self.closing = threading.Event()  # a route that should hang waits on this
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def seen(self, path):
        return [request for request in self.requests if _matches(path, request.path)]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def in_turn(*replies):
    """A route that gives each reply once, and then the last for ever."""
    waiting = list(replies)

    def route(request):
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return reply(request) if callable(reply) else reply

    return route


def _matches(pattern, path):
    return path.startswith(pattern[:-1]) if pattern.endswith("*") else path == pattern


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body, self.client_address[1])
        self.server.requests.append(request)
        routes = self.server.routes
        prefixed = (route for pattern, route in routes.items() if _matches(pattern, request.path))
        route = routes[request.path] if request.path in routes else next(prefixed, Reply("not found", 404))
        reply = route(request) if callable(route) else route
        self._send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_CONNECT = do_GET

    def _send(self, reply):
        body, headers = reply.body, {}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body).encode(), {"content-type": "application/json"}
        elif isinstance(body, str):
            body, headers = body.encode(), {"content-type": "text/html; charset=utf-8"}
        whole = isinstance(body, bytes)
        headers |= {"content-length": len(body)} if whole else {"transfer-encoding": "chunked"}
        self.send_response(reply.status)
        for name, value in (headers | {name.lower(): value for name, value in reply.headers.items()}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if whole:
            self.wfile.write(body)
            return
        for chunk in body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")
