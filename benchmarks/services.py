"""The rates of the Redis store and of the consumer, and the consumer's latency: python -m benchmarks.speed services

The timed process has one core. Redis, the broker and this process have the others, as they would have other machines.
"""

import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import orjson
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from redis import Redis as Client

from benchmarks.speed import contenders
from benchmarks.speed.harness import CORES, SAMESTORY, WHOLE_WINDOW, Bench, pinned, ratio_row, row, run_command, timed
from services import Kafka, Redis

_WORKLOADS = {"Chinese articles": 8_000, "Chinese flashes": 20_000}
_PEER_SECONDS = 3  # datasketch is timed on its first articles alone, without its start-up. Both flatter it.
_LATENCY_SECONDS = 12
_WARM_UP = 0.2


def measure(bench: Bench) -> None:
    os.sched_setaffinity(0, CORES[:-1] or CORES)
    with (
        Redis(bench.scratch) as redis,
        Redis(bench.scratch / "peer", appendonly="no") as volatile,  # Ours syncs each write. The peer is spared that.
        Redis(bench.scratch / "stock", **{"auto-aof-rewrite-min-size": "64mb", "rdbcompression": "yes"}) as stock,
        Kafka(bench.scratch) as kafka,
    ):
        few = bench.workload("Chinese flashes", 3000)[0]
        _consumed(kafka, redis, _published(kafka, few), 3000)  # Warms the broker, and compiles the store's kernels.
        for name, full in _WORKLOADS.items():
            path, count = bench.workload(name, bench.size(full))
            topic, lines = _published(kafka, path), path.read_bytes().splitlines()
            rounds = [_round(kafka, redis, path, topic, count) for _ in range(1 if bench.quick else 3)]
            embedded, on_redis, consumed, top = map(median, zip(*rounds, strict=True))
            detail = f"{on_redis:,.0f}/s against {embedded:,.0f}/s"
            ratio_row(f"`run` on Redis against embedded, {name}", on_redis / embedded, 0.5, detail)
            single, batched = (_datasketch(volatile, lines, batch) for batch in (1, contenders.BATCH))
            ratio_row(
                f"against datasketch on Redis, article by article, {name}", on_redis / single, 10, f"{single:,.0f}/s"
            )
            row(
                f"against datasketch on Redis, in sessions, {name}", f"**{on_redis / batched:.2f}x** ({batched:,.0f}/s)"
            )
            ratio_row(f"`consume` against `run` on Redis, {name}", consumed / on_redis, 0.7, f"{consumed:,.0f}/s")
            for server, how in ((redis, ""), (stock, ", while Redis rewrites its file from 64 MB on")):
                cuts = quantiles(_latencies(kafka, server, lines[: int(top / 2 * _LATENCY_SECONDS)], top / 2), n=100)
                result = f"**{cuts[98]:.0f} ms** (median {cuts[49]:.0f} ms, at {top / 2:,.0f}/s)"
                row(f"p99 from input topic to committed decision, {name}{how}", result, "250 ms", cuts[98] < 250)


def _round(kafka: Kafka, redis: Redis, path: Path, topic: str, count: int) -> tuple[float, float, float, float]:
    """Rates: embedded, on Redis and consumed, each from the start of the process; and consumed, once under way."""
    with pinned():
        embedded = timed(run_command(path)).seconds
        on_redis = timed(run_command(path, "--state", redis.url, "--namespace", _name())).seconds
    return count / embedded, count / on_redis, *_consumed(kafka, redis, topic, count)


def _name() -> str:
    return uuid.uuid4().hex


def _topic(kafka: Kafka) -> str:
    with KafkaAdminClient(bootstrap_servers=kafka.address) as admin:
        admin.create_topics([topic := _name()], wait_for_metadata=True)
    return topic


def _published(kafka: Kafka, path: Path) -> str:
    with KafkaProducer(bootstrap_servers=kafka.address, batch_size=1 << 18, linger_ms=50) as producer:
        topic = _topic(kafka)
        for line in path.read_bytes().splitlines():
            producer.send(topic, line)
    return topic


@contextmanager
def _consumer(kafka: Kafka, redis: Redis, topic: str) -> Iterator[Iterator[Sequence[Any]]]:
    """A new group with a new state, and its decisions as a read-committed reader gets them."""
    with Client.from_url(redis.url) as client:
        client.flushall()  # Else Redis would copy the earlier rounds' states whenever it rewrites its file.
    output = _topic(kafka)
    flags = {"brokers": kafka.address, "state": redis.url, "window": WHOLE_WINDOW, "log-level": "warning"}
    flags |= {"input": topic, "output": output, "group": output, "namespace": output}
    options = {"isolation_level": "read_committed", "auto_offset_reset": "earliest"}
    with KafkaConsumer(bootstrap_servers=kafka.address, **options) as reader:
        reader.assign([TopicPartition(output, 0)])

        def decisions() -> Iterator[Sequence[Any]]:
            with pinned():
                started.append(subprocess.Popen([*SAMESTORY, "consume", *(f"--{n}={v}" for n, v in flags.items())]))
            while started[0].poll() is None:
                yield from reader.poll(1000, 100_000).values()
            sys.exit("the consumer has ended")

        started: list[subprocess.Popen[bytes]] = []
        try:
            yield decisions()
        finally:
            for process in started:
                process.terminate()
                process.wait()


def _consumed(kafka: Kafka, redis: Redis, topic: str, count: int) -> tuple[float, float]:
    with _consumer(kafka, redis, topic) as decisions:
        marks = [(time.perf_counter(), 0)]
        while marks[-1][1] < count:
            seen = marks[-1][1] + len(next(decisions))
            marks.append((time.perf_counter(), seen))
    (start, _), (first, early), (end, _) = marks[0], marks[1 if len(marks) > 2 else 0], marks[-1]
    return count / (end - start), (count - early) / (end - first)


def _latencies(kafka: Kafka, redis: Redis, lines: Sequence[bytes], rate: float) -> list[float]:
    """Milliseconds from when each article was due to be sent until a read-committed reader had its decision."""
    topic, times = _topic(kafka), list[float]()
    with (
        KafkaProducer(bootstrap_servers=kafka.address, linger_ms=5, batch_size=1 << 18) as producer,
        _consumer(kafka, redis, topic) as decisions,
    ):
        producer.send(topic, lines[0])
        next(decisions)
        start = time.perf_counter()

        def send() -> None:
            for number, line in enumerate(lines[1:]):
                if (early := start + number / rate - time.perf_counter()) > 0:
                    time.sleep(max(early, 0.002))
                producer.send(topic, line)

        threading.Thread(target=send, daemon=True).start()
        while len(times) < len(lines) - 1:
            count = len(next(decisions))
            times += [time.perf_counter()] * count
    return [1000 * (at - start - number / rate) for number, at in enumerate(times)][int(_WARM_UP * len(times)) :]


def _datasketch(redis: Redis, lines: Sequence[bytes], batch: int) -> float:
    """Its rate. In sessions, as its docs advise for bulk work, it cannot find a copy within the same batch."""
    from datasketch import MinHashLSH

    storage = {"type": "redis", "basename": _name().encode(), "redis": {"host": "127.0.0.1", "port": redis.port}}
    index = MinHashLSH(contenders.THRESHOLD, contenders.PERMUTATIONS, storage_config=storage)
    sketches = enumerate(contenders.minhashes([orjson.loads(line) for line in lines]))
    with pinned():
        start, done = time.perf_counter(), 0
        while done < len(lines) and time.perf_counter() - start < _PEER_SECONDS:
            taken = [next(sketches) for _ in range(min(batch, len(lines) - done))]
            done += len(taken)
            if batch == 1:
                index.query(taken[0][1])
                index.insert(b"%d" % done, taken[0][1], check_duplication=False)
                continue
            for _, sketch in taken:
                index.add_to_query_buffer(sketch)
            index.collect_query_buffer()
            with index.insertion_session() as session:
                for number, sketch in taken:
                    session.insert(b"%d" % number, sketch, check_duplication=False)
        return done / (time.perf_counter() - start)
