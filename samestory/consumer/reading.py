"""Reading topics as a member of a group, seeing only what their writers committed."""

import heapq
import logging
import time
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, Literal, Self

from kafka import TopicPartition
from kafka.errors import CommitFailedError, KafkaTimeoutError
from kafka.structs import MemberState, OffsetAndMetadata

from samestory.consumer.clients import Brokers, Message
from samestory.settings.kafka import KafkaSettings

log = logging.getLogger(__name__)

_MOST_BYTES = 8 << 20  # A read asks for no more once it has this much, which takes a few seconds to decide.


class TopicReader:
    """What is read and not committed is read again after a rebalance, here or by another member.

    After a BrokerError, close the reader and open another.
    """

    def __init__(
        self,
        settings: KafkaSettings,
        topics: Sequence[str],
        group: str,
        start: Literal["earliest", "latest"] = "earliest",
    ) -> None:
        self._brokers = Brokers(settings)
        # The membership under which the latest messages were read, and the group's offsets when it began.
        self.member: Any = None
        self.inherited: dict[TopicPartition, OffsetAndMetadata | None] = {}
        self._origins: dict[TopicPartition, int] = {}
        with self._brokers.failing():
            self._consumer = self._brokers.consumer(group, start)
            self._consumer.subscribe(list(topics))
        try:
            # Else a group's first leader shares out no partitions, and has to rebalance again.
            self._brokers.bounded(self._consumer.topics)
        except BaseException:
            self.close()
            raise

    def read(self, seconds: float = 1.0, most: int = 500, linger: float = 0) -> list[Message]:
        """Wait `seconds` for a message, and then `linger` for more. Each partition's come in order."""
        taken: dict[TopicPartition, list[Message]] = {}
        deadline, room = None, _MOST_BYTES
        with self._brokers.failing():
            while most and room > 0:
                polled = self._consumer.poll(1000 * seconds, most)
                for partition, messages in polled.items():
                    self._origins.setdefault(partition, messages[0].offset)
                    taken.setdefault(partition, []).extend(messages)
                    most -= len(messages)
                    room -= sum(message.serialized_value_size for message in messages)
                if (member := self._consumer.group_metadata()) != self.member:
                    self._rejoin(member)
                    return []
                if not polled:
                    break
                deadline = deadline or time.monotonic() + linger
                seconds = max(0, deadline - time.monotonic())
        return list(heapq.merge(*taken.values(), key=attrgetter("timestamp")))

    def _rejoin(self, member: Any) -> None:
        """Go on from the group's offsets: a partition that is still ours may have been another's meanwhile.

        Until then there is no `member`. The client's own has generation -1 once the group has expelled it, and the
        broker takes offsets under that generation from anyone.
        """
        self.member, self.inherited = None, {}
        if member.state != MemberState.STABLE or member.generation_id < 0:
            return
        partitions = sorted(self._consumer.assignment())
        try:
            inherited = {partition: self._consumer.committed(partition, True, 1000) for partition in partitions}
        except KafkaTimeoutError:  # A dead member's transaction is still open, until the broker times it out.
            return
        for partition, committed in inherited.items():
            if committed and committed.offset >= 0:
                self._consumer.seek(partition, committed.offset)
            elif partition in self._origins:
                self._consumer.seek(partition, self._origins[partition])
        self.member, self.inherited = member, inherited
        log.info("joined group %s", member.group_id, extra={"partitions": [f"{t}/{n}" for t, n in partitions]})

    def unread(self, messages: Sequence[Message]) -> None:
        """Have the latest `read`'s messages come again."""
        for message in reversed(messages):
            self._consumer.seek(TopicPartition(message.topic, message.partition), message.offset)

    def positions(self) -> dict[TopicPartition, int]:
        """Where reading has come to in each of our partitions, past aborted messages and transactions' markers."""
        with self._brokers.failing():
            found = {partition: self._consumer.position(partition, 1000) for partition in self.inherited}
        return {partition: position for partition, position in found.items() if position is not None}

    def ends(self, partitions: Sequence[TopicPartition]) -> dict[TopicPartition, int]:
        with self._brokers.failing():
            return dict(self._consumer.end_offsets(partitions))

    def commit(self) -> None:
        """All that was read is done with. If the group has moved on meanwhile, it will be read again."""
        if not self.member or self._consumer.group_metadata() != self.member:
            return
        offsets = {partition: OffsetAndMetadata(position) for partition, position in self.positions().items()}
        with self._brokers.failing():
            try:
                self._consumer.commit(offsets, self._brokers.milliseconds)
            except CommitFailedError as error:
                log.warning("the last messages will be read again: %s", error)

    def close(self) -> None:
        self._brokers.discard(self._consumer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
