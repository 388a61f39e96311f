"""The Prometheus metrics that every serving command has. A command adds its own to `registry`."""

import collections
from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest

from samestory.decision import Outcome

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_KINDS = ("new", "update", "duplicate", "rejected", "replayed")
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600)


class Metrics:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        decisions = Counter(
            "samestory_decisions", "Decisions by verdict; a repeat counts as replayed.", ["verdict"], registry=registry
        )
        self._decisions = {kind: decisions.labels(kind) for kind in _KINDS}
        self.latency = Histogram(
            "samestory_latency_seconds",
            "From the arrival of a batch's oldest article to its committed decision.",
            buckets=_SECONDS,
            registry=registry,
        )

    def count(self, outcomes: Iterable[Outcome]) -> None:
        kinds = collections.Counter("replayed" if outcome.replayed else outcome.verdict for outcome in outcomes)
        for kind, number in kinds.items():
            self._decisions[kind].inc(number)

    def render(self) -> bytes:
        return generate_latest(self.registry)
