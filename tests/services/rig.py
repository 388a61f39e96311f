"""Consumers as real processes, with a producer and a read-committed reader that share no code with them."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections import Counter, defaultdict
from pathlib import Path

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

from services import free_port
from tests.services.news import IS_FULL

PATIENCE = 600 if IS_FULL else 120


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (met := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return met


def samestory(*arguments, status=(0,), **options):
    command = [sys.executable, "-m", "samestory", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode in status, done.stderr
    return done


def write_lines(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return path


def origin(message):
    return dict(message.headers).get("samestory.input", b"").decode()


class Running(subprocess.Popen):
    def __init__(self, command, folder):
        self.port = free_port()
        self.log = folder / f"consumer-{self.port}.log"
        with self.log.open("wb") as log:
            super().__init__(
                command, stderr=log, cwd=folder, env=os.environ | {"SAMESTORY_METRICS_PORT": str(self.port)}
            )

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()
        except OSError:
            assert self.poll() is None, "the consumer has ended"
            return None, ""

    def events(self):
        return [json.loads(line) for line in self.log.read_text("utf-8").splitlines()]

    def partitions(self):
        return [[], *(event["partitions"] for event in self.events() if "partitions" in event)][-1]


class Rig:
    def __init__(self, broker, redis, name, folder):
        self.broker, self.redis, self.name, self.folder = broker, redis, name, folder
        self.input, self.output = f"{name}-in", f"{name}-out"
        self.flag = folder / "tripped"
        self.consumers, self.sent, self._seen = [], {}, defaultdict(list)
        self._shared = {"bootstrap_servers": broker.address, "reconnect_backoff_max_ms": 500}
        self._reader = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for consumer in self.consumers:
            consumer.kill()
            consumer.wait()
            print(f"{consumer.log.name}:\n{consumer.log.read_text('utf-8')[-4000:]}", file=sys.stderr)
        if self._reader:
            self._reader.close()

    def admin(self):
        return KafkaAdminClient(**self._shared)

    def create(self, partitions=1, input_limit=1 << 20, output_limit=1 << 20):
        limits = {self.input: input_limit} | {self.output + end: output_limit for end in ("", ".alerts", ".dead")}
        counts = {topic: partitions if topic in (self.input, self.output) else 1 for topic in limits}
        with self.admin() as admin:
            topics = {
                topic: {"num_partitions": counts[topic], "configs": {"max.message.bytes": str(limit)}}
                for topic, limit in limits.items()
            }
            admin.create_topics(topics, wait_for_metadata=True)
        self._partitions = partitions

    def send(self, values, key=None, headers=None, **options):
        """Articles, or bytes as they are, to each partition in turn."""
        with KafkaProducer(**self._shared, max_request_size=1 << 25, batch_size=1 << 16, **options) as producer:
            futures = []
            for number, value in enumerate(values):
                data = json.dumps(value, ensure_ascii=False).encode() if isinstance(value, dict) else value
                futures.append(producer.send(self.input, data, key, headers, number % self._partitions))
            for value, future in zip(values, futures, strict=True):
                place = future.get(PATIENCE)
                self.sent[f"{self.input}/{place.partition}/{place.offset}"] = value

    def start(self, *flags, trip=()):
        program = [str(Path(__file__).with_name("tripwire.py")), *trip] if trip else ["-m", "samestory"]
        command = [sys.executable, *program, "consume", "--brokers", self.broker.address, "--state", self.redis.url]
        command += ["--input", self.input, "--output", self.output, "--group", self.name]
        command += [] if IS_FULL else ["--kafka-timeout", "4s", "--transaction-size", "40"]
        self.consumers.append(Running([*map(str, command), *map(str, flags)], self.folder))
        return self.consumers[-1]

    def tripped(self):
        wait_until(self.flag.exists)

    def messages(self, suffix=""):
        """All that a read-committed reader has been given so far."""
        if not self._reader:
            self._reader = KafkaConsumer(
                **self._shared,
                enable_auto_commit=False,
                isolation_level="read_committed",
                auto_offset_reset="earliest",
                fetch_max_wait_ms=100,
            )
            topics = [self.output + end for end in ("", ".alerts", ".dead")]
            wait_until(lambda: self._reader.topics() >= set(topics))
            numbers = self._reader.partitions_for_topic
            self._reader.assign([TopicPartition(topic, number) for topic in topics for number in numbers(topic)])
        while polled := self._reader.poll(20, 5000):
            for (topic, _), messages in polled.items():
                self._seen[topic.removeprefix(self.output)] += messages
        return self._seen[suffix]

    def wait_for(self, count):
        def has_come():
            assert any(consumer.poll() is None for consumer in self.consumers), "no consumer is running"
            return len(self.messages()) >= count

        wait_until(has_come)

    def audit(self):
        """Wait for the end of the output, check what is promised of it, and give the decisions in order of sending."""
        self.wait_for(len(self.sent))
        with self.admin() as admin, KafkaConsumer(**self._shared, enable_auto_commit=False) as uncommitted:
            wait_until(
                lambda: sum(o.offset for o in admin.list_group_offsets(self.name)[self.name].values()) >= len(self.sent)
            )
            ends = uncommitted.end_offsets(list(self._reader.assignment()))
        wait_until(lambda: self.messages() and all(self._reader.position(where) >= end for where, end in ends.items()))

        published = [message for message in self.messages() if origin(message)]
        assert Counter(map(origin, published)) == Counter(list(self.sent)), "one decision for each message"
        decisions = {origin(message): json.loads(message.value) for message in published}
        fresh = {place: one for place, one in decisions.items() if one["story"] and not one["replayed"]}
        assert all(
            message.key.decode() == (decisions[origin(message)]["story"] or origin(message)) for message in published
        )
        assert sorted(one["sequence"] for one in fresh.values()) == list(range(len(fresh))), "none lost or made twice"
        alerts = [json.loads(message.value)["story"] for message in self.messages(".alerts")]
        assert sorted(alerts) == sorted({one["story"] for one in fresh.values()}), "one alert for each story"
        assert {origin(message) for message in self.messages(".alerts")} == {
            place for place, one in fresh.items() if one["verdict"] == "new"
        }
        return [decisions[place] for place in self.sent]
