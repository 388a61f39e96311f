"""Alerts from the consumer's topics."""

import logging
import threading
from collections.abc import Sequence

import orjson

from samestory.alerts.audience import Decided
from samestory.alerts.desk import Alerts
from samestory.consumer.clients import Message
from samestory.consumer.reading import TopicReader
from samestory.decision import Correction, Decision
from samestory.errors import BrokerError
from samestory.settings.kafka import KafkaSettings

log = logging.getLogger(__name__)

_PAUSE = 5


def follow_topic(alerts: Alerts, settings: KafkaSettings, topic: str, group: str, stopped: threading.Event) -> None:
    """Offsets are committed once the outboxes have the messages, and an outbox ignores what it has had before.

    OUTPUT.alerts holds only new stories, so OUTPUT is read with it, for their reversals, outlets and merges.
    """
    topics = sorted({topic, topic.removesuffix(".alerts")})
    has_read = False
    while not stopped.is_set():
        try:
            with TopicReader(settings, topics, group) as reader:
                while not stopped.is_set():
                    messages = reader.read()
                    has_read = True
                    if messages:
                        _file(alerts, messages)
                        reader.commit()
        except BrokerError as error:
            if not has_read:
                raise
            log.warning("%s; trying again", error)
            stopped.wait(_PAUSE)


def _file(alerts: Alerts, messages: Sequence[Message]) -> None:
    decided: list[Decided] = []
    for message in messages:
        try:
            record = orjson.loads(message.value or b"")
            is_correction = isinstance(record, dict) and "verdict" not in record
            record = (Correction if is_correction else Decision).model_validate(record).model_dump(mode="json")
        except ValueError:
            log.warning("%s/%d offset %d is not a decision", message.topic, message.partition, message.offset)
            continue
        if is_correction:
            alerts.file(decided, record)
            decided = []
        elif record["story"] and not record["replayed"]:
            decided.append((None, record))
    alerts.file(decided)
