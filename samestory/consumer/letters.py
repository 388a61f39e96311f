"""What is published for each message. Everything is cut to fit its topic, since a refusal would block a partition."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import orjson
from kafka.partitioner import murmur2

from samestory.consumer.clients import Message
from samestory.consumer.topics import Topic
from samestory.decision import Decision, Outcome

Headers = list[tuple[str, bytes]]

_HEADER_FRAMING = 10
_KEY_AND_HEADER = 600  # Of a decision, at most: each may hold a topic's name.
_ESSENTIAL = ("id", "verdict", "story", "title", "source", "url", "sequence", "replayed", "error")


class Letter(NamedTuple):
    """In the order of the arguments of KafkaProducer.send."""

    topic: str
    value: bytes
    key: bytes | None
    headers: Headers
    partition: int


class Outputs(NamedTuple):
    decisions: Topic
    alerts: Topic
    dead: Topic

    def of_message(self, message: Message, outcome: Outcome) -> Iterator[Letter]:
        origin = f"{message.topic}/{message.partition}/{message.offset}".encode()
        headers = [("samestory.input", origin)]
        key = outcome.story.encode() if outcome.story else origin
        for topic in (self.decisions, self.alerts) if outcome.alerts else (self.decisions,):
            value = _fitted(outcome.json, topic.room - _KEY_AND_HEADER)
            yield Letter(topic.name, value, key, headers, _partition(key, topic))
        if outcome.verdict == "rejected":
            yield self._dead_letter(message, origin, orjson.loads(outcome.json)["error"])

    def of_correction(self, correction: dict[str, object]) -> Letter:
        key, topic = str(correction["story"]).encode(), self.decisions
        return Letter(topic.name, orjson.dumps(correction), key, [], _partition(key, topic))

    def _dead_letter(self, message: Message, origin: bytes, error: str) -> Letter:
        value, key = message.value or b"", message.key or origin
        ours = [("samestory.input", origin), ("samestory.error", error[:1000].encode())]
        headers = [(name, text or b"") for name, text in message.headers if not name.startswith("samestory.")] + ours
        if len(key) + len(value) + _size(headers) > self.dead.room:
            key, headers = origin, [*ours, ("samestory.truncated", b"%d" % len(value))]
            value = value[: max(0, self.dead.room - len(key) - _size(headers))]
        return Letter(self.dead.name, value, key, headers, _partition(key, self.dead))


def _partition(key: bytes, topic: Topic) -> int:
    """As Kafka's own partitioner has it. The producer's would sort the topic's partitions again for each message."""
    return _hash(key) % topic.partitions if topic.partitions > 1 else 0


@lru_cache(maxsize=1)  # An alert follows its decision.
def _hash(key: bytes) -> int:
    return int(murmur2(key)) & 0x7FFFFFFF


def _size(headers: Headers) -> int:
    return sum(len(name.encode()) + len(value) + _HEADER_FRAMING for name, value in headers)


def _fitted(decision: bytes, room: int) -> bytes:
    """Without the article's own fields, and failing that with only the essentials."""
    if len(decision) <= room:
        return decision
    fields = orjson.loads(decision)
    own = {name: value for name, value in fields.items() if name in Decision.model_fields}
    if len(decision := orjson.dumps(own | {"truncated": True})) <= room:
        return decision
    short = {name: value[:200] if isinstance(value := fields.get(name), str) else value for name in _ESSENTIAL}
    return orjson.dumps(short | {"truncated": True})
