"""A chat server on the loopback address, which answers as a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Received(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def data(self):
        return json.loads(self.body["messages"][1]["content"])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.received = Received(self.path, dict(self.headers), body)
        self.server.received.append(self.received)
        with suppress(ConnectionError):
            self.server.behaviour(self)

    def send(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def say(self, content, finish_reason="stop"):
        choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
        self.send(json.dumps({"choices": [choice]}).encode())

    def hang(self):
        self.server.closing.wait()

    def trickle(self, start):
        self.wfile.write(start)
        while not self.server.closing.wait(0.02):
            self.wfile.write(b" ")

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.received, self.closing = f"http://127.0.0.1:{self.server_port}", [], threading.Event()
        self.says("")

    def says(self, content):
        self.behaviour = lambda handler: handler.say(content)


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
