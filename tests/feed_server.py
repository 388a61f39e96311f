"""Feeds on loopback, which a test edits while they are followed."""

import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape
from zlib import crc32


class FeedServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = {}  # A body, a status, or a function that answers the request.
        self.answers = defaultdict(list)

    def url(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def publish(self, name, *entries):
        """Entries are (id, title) or (id, title, date), oldest first. The feed lists them newest first."""
        items = "".join(
            f"<item><guid isPermaLink='false'>{key}</guid><title>{escape(title)}</title><link>/news/{key}</link>"
            f"{''.join(f'<pubDate>{day}</pubDate>' for day in date)}</item>"
            for key, title, *date in reversed(entries)
        )
        self.pages[name] = f'<rss version="2.0"><channel><title>{name}</title>{items}</channel></rss>'.encode()
        return self.url(name)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:].partition("?")[0]
        page = self.server.pages.get(name, 404)
        if callable(page):
            with suppress(OSError):
                page(self)
            return
        body = page if isinstance(page, bytes) else b""
        tag = f'"{crc32(body)}"'
        status = page if isinstance(page, int) else 304 if self.headers["If-None-Match"] == tag else 200
        self.server.answers[name].append(status)
        self.send_response(status)
        self.send_header("ETag", tag)
        self.end_headers()
        if status == 200:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving_feeds():
    with FeedServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
