"""Putting articles on the input topic."""

import logging
from collections import Counter
from collections.abc import Sequence

from samestory.article import Arrival, Rejection
from samestory.consumer.clients import Brokers, flush
from samestory.consumer.topics import prepare
from samestory.settings.kafka import KafkaSettings, TopicSettings

log = logging.getLogger(__name__)


class Publisher:
    """`tally` counts the records that were `sent`, `unusable` and `oversized`."""

    def __init__(self, kafka: KafkaSettings, topics: TopicSettings) -> None:
        self.tally: Counter[str] = Counter()
        self._brokers = Brokers(kafka)
        (self._topic,) = prepare(self._brokers, [topics.input], topics.partitions)
        with self._brokers.failing():
            self._producer = self._brokers.producer([self._topic.limit])

    def send(self, arrivals: Sequence[Arrival]) -> None:
        """Returns once the broker has them all."""
        messages = []
        for article, place, _ in arrivals:
            if isinstance(article, Rejection):
                self._skip("unusable", place, article.cause)
                continue
            # An article's revisions share a key, and so a partition, where they keep their order.
            name = article.id or article.url
            key = f"{article.source or ''}/{name}"[-200:].encode() if name else None
            value = article.model_dump_json(exclude_defaults=True).encode()
            if len(value) + len(key or b"") > self._topic.room:
                limit = f"max.message.bytes of topic {self._topic.name} is {self._topic.limit:,}"
                self._skip("oversized", place, f"it has {len(value):,} bytes, and {limit}")
            else:
                messages.append((value, key))
        producer, topic = self._producer, self._topic.name
        if messages:
            # Long enough for a broker to restart, which the producer rides out by itself.
            patience = 4 * self._brokers.seconds
            self._brokers.bounded(lambda: flush(producer, [producer.send(topic, *one) for one in messages]), patience)
        self.tally["sent"] += len(messages)

    def _skip(self, kind: str, place: str, cause: str) -> None:
        self.tally[kind] += 1
        log.warning("%s is not published: %s", place, cause)

    def close(self) -> None:
        self._brokers.discard(self._producer)
