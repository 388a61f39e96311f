"""One connection to Kafka, from joining the group to the first failure. Nothing is mended: another is opened."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from kafka import TopicPartition
from kafka.structs import OffsetAndMetadata

from samestory.consumer.clients import Brokers, flush
from samestory.consumer.letters import Letter, Outputs
from samestory.consumer.reading import TopicReader
from samestory.consumer.topics import prepare
from samestory.settings.kafka import ConsumerSettings, KafkaSettings, TopicSettings


class Session:
    """Opening one aborts whatever transaction an earlier one with this `transactional_id` left open."""

    def __init__(
        self, kafka: KafkaSettings, topics: TopicSettings, settings: ConsumerSettings, transactional_id: str
    ) -> None:
        self._brokers = brokers = Brokers(kafka)
        self._group = settings.group
        names = topics.input, settings.output, settings.alerts_topic, settings.dead_topic
        self.input, *written = prepare(brokers, names, topics.partitions)
        self.outputs = Outputs(*written)
        self._first = TopicPartition(topics.input, 0)
        self._note: tuple[object, str] = None, ""
        with ExitStack() as opened, brokers.failing():
            self._producer = brokers.producer([topic.limit for topic in written], transactional_id)
            opened.callback(brokers.discard, self._producer)
            self._producer.init_transactions()
            self.reader = opened.enter_context(TopicReader(kafka, [topics.input], settings.group))
            self.close = opened.pop_all().close

    def feed(self, partition: int) -> str:
        """The name of a partition in receipts. Another group's receipts are not ours to retry or to drop."""
        return f"kafka/{self._group}/{self.input.id}/{partition}"

    @property
    def note(self) -> str | None:
        """A few words that are committed with the offset of partition 0; None unless that partition is ours."""
        if self._first not in self.reader.inherited:
            return None
        member, note = self._note
        inherited = self.reader.inherited[self._first]
        return note if member == self.reader.member else (inherited and inherited.metadata) or ""

    def commit(self, letters: Sequence[Letter], ends: Mapping[int, int], note: str | None = None) -> None:
        """Publish `letters` and move partitions' offsets to `ends`: all or nothing, and only if they are still ours.

        If this raises, it may have happened all the same. The group's offsets will tell the next reader.
        """
        producer, member, note = self._producer, self.reader.member, note or self.note
        offsets = {
            TopicPartition(self.input.name, partition): OffsetAndMetadata(end, "" if partition else note or "")
            for partition, end in ends.items()
        }

        def transact() -> None:
            producer.begin_transaction()
            flush(producer, [producer.send(*letter) for letter in letters])
            producer.send_offsets_to_transaction(offsets, member)
            producer.commit_transaction()

        self._brokers.bounded(transact)
        self._note = member, note or ""

    def lags(self) -> dict[int, int]:
        """The offsets still to be read in each of our partitions. It asks the broker even if we have none."""
        positions = self.reader.positions()
        ends = self.reader.ends(list(positions) or [self._first])
        return {where.partition: max(0, ends[where] - position) for where, position in positions.items()}
