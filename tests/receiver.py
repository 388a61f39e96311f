"""A webhook on loopback that a test can take down, slow down and read."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.accepts = lambda message: True
        self.answering = threading.Event()
        self.answering.set()
        self.arrived, self.refused, self.messages = 0, 0, []

    def url(self, path="hook"):
        return f"json://127.0.0.1:{self.server_port}/{path}"

    def titles(self, path="hook"):
        return [message["title"] for where, message in self.messages if where == f"/{path}"]

    def bodies(self):
        return [message["message"] for _, message in self.messages]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.arrived += 1
        self.server.answering.wait()
        if is_accepted := self.server.accepts(message):
            self.server.messages.append((self.path, message))
        else:
            self.server.refused += 1
        self.send_response(200 if is_accepted else 503)
        self.end_headers()
        # What Slack, and what the others, take for success.
        self.wfile.write(b"ok" if "/services/" in self.path else b'{"ok": true, "errcode": 0, "code": 0}')

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()
