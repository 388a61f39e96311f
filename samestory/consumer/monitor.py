"""How a consumer is doing, and the HTTP endpoints that tell it."""

import logging
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import orjson
from prometheus_client import Counter, Gauge

from samestory.errors import SettingsError
from samestory.metrics import CONTENT_TYPE, Metrics

log = logging.getLogger(__name__)

_STUCK_SECONDS = 120  # Longer than any rebalance or batch should take.


class Monitor(Metrics):
    def __init__(self) -> None:
        super().__init__()
        registry = self.registry
        self._lag = Gauge("samestory_lag", "Offsets yet to be read.", ["partition"], registry=registry)
        failures = Counter("samestory_failures", "Failures that were retried.", ["part"], registry=registry)
        self._failures = {part: failures.labels(part) for part in ("kafka", "redis")}
        healthy = Gauge("samestory_healthy", "1 while /healthz answers 200.", registry=registry)
        healthy.set_function(lambda: self.trouble is None)
        self._trouble: str | None = "starting"
        self._last_well = time.monotonic()

    @property
    def trouble(self) -> str | None:
        silent = time.monotonic() - self._last_well
        return self._trouble or (f"no progress for {silent:.0f} s" if silent > _STUCK_SECONDS else None)

    def well(self) -> None:
        if self._trouble:
            log.info("ready")
        self._trouble, self._last_well = None, time.monotonic()

    def failed(self, part: str, error: Exception) -> None:
        self._trouble = str(error)
        self._failures[part].inc()

    def lagging(self, lags: Mapping[int, int]) -> None:
        self._lag.clear()
        for partition, lag in lags.items():
            self._lag.labels(partition).set(lag)


@contextmanager
def serving(monitor: Monitor, host: str, port: int) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path, trouble = self.path.partition("?")[0], monitor.trouble
            if path == "/metrics":
                self._answer(200, CONTENT_TYPE, monitor.render())
            elif path == "/healthz":
                body = orjson.dumps({"healthy": not trouble, "trouble": trouble})
                self._answer(503 if trouble else 200, "application/json", body)
            else:
                self._answer(404, "text/plain", b"try /healthz or /metrics\n")

        def _answer(self, status: int, kind: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """A probe every few seconds is no news."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def handle_error(self, *_: object) -> None:
            log.debug("a request for health or metrics failed", exc_info=True)

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise SettingsError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
