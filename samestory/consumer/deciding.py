"""The consumer, and with it the order of commits.

1. Redis commits the decisions, each under a receipt: its message's partition and offset.
2. Redis has them on disk.
3. Kafka commits the output and the offsets, in one transaction that only the partitions' present owner can make.
4. The receipts are fenced off and dropped.

After a failure before the end of step 3, someone reads the messages again, and their receipts bring back the same
decisions, alerts included. After it, nobody does.
"""

import hashlib
import logging
import random
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

from samestory import journal
from samestory.article import Arrival, Receipt, Rejection
from samestory.consumer.clients import Message
from samestory.consumer.monitor import Monitor
from samestory.consumer.session import Session
from samestory.decision import Outcome
from samestory.detector import Detector
from samestory.errors import BrokerError, SamestoryError, SettingsError, StoreUnavailableError
from samestory.readers import parse_message
from samestory.settings.inputs import InputSettings
from samestory.settings.kafka import ConsumerSettings, KafkaSettings, TopicSettings
from samestory.store.redis import FencedError, RedisStore

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.5  # How soon an idle consumer sees that it should stop.
_ROUND_SECONDS = 2  # Between rounds of measuring the lag, dropping receipts and looking for corrections.
_SAMPLE = {"title": "The port has reopened. 港口恢复通航。"}
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.1, 5


class Consumer:
    def __init__(
        self,
        detector: Detector,
        kafka: KafkaSettings,
        topics: TopicSettings,
        settings: ConsumerSettings,
        inputs: InputSettings,
        monitor: Monitor,
    ) -> None:
        if not isinstance(detector.store, RedisStore):
            raise SettingsError("consumers share their state through Redis: give --state redis://HOST:PORT")
        self._detector, self._store = detector, detector.store
        self._settings, self._inputs, self._monitor = settings, inputs, monitor
        self._connect = partial(Session, kafka, topics, settings, f"{settings.group}-{uuid.uuid4().hex}")
        self._backoff = _FIRST_BACKOFF
        self._fenced_as: object = None

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set. Brokers that cannot be reached at the start are an error; later they are waited for."""
        # Kernels load, or compile, on first use. That should not hold up partitions that another could be deciding,
        # and a session takes none until its first read.
        with ThreadPoolExecutor(1) as pool:
            connecting = pool.submit(self._connect)
            self._detector.compare(_SAMPLE, _SAMPLE | {"text": "Ships are back. 船舶陆续进港。"})
        session: Session | None = connecting.result()
        while session or not stop.is_set():
            try:
                with closing(session or self._connect()) as session:
                    self._serve(session, stop)
            except (BrokerError, FencedError) as error:
                self._back_off("kafka", error, stop)
            session = None

    def _serve(self, session: Session, stop: threading.Event) -> None:
        size, delay = self._settings.transaction_size, self._settings.batch_delay.total_seconds()
        next_round = 0.0
        while not stop.is_set():
            try:
                messages = session.reader.read(_IDLE_SECONDS, size, delay)
                if messages:
                    self._commit(session, messages)
                if time.monotonic() >= next_round or session.reader.member not in (None, self._fenced_as):
                    self._monitor.lagging(session.lags())
                    self._drop_receipts(session)
                    self._announce_corrections(session)
                    next_round = time.monotonic() + _ROUND_SECONDS
                elif not messages:
                    continue
            except StoreUnavailableError as error:
                self._monitor.lagging(session.lags())
                self._back_off("redis", error, stop)
            else:
                if session.reader.member:
                    self._monitor.well()
                    self._backoff = _FIRST_BACKOFF
        with suppress(StoreUnavailableError):
            self._drop_receipts(session)

    def _commit(self, session: Session, messages: Sequence[Message]) -> None:
        ends = {message.partition: message.offset + 1 for message in messages}
        feeds = {partition: session.feed(partition) for partition in ends}
        arrivals = [self._arrival(message, feeds[message.partition]) for message in messages]
        try:
            outcomes = self._decided(arrivals)
            self._store.sync()
        except StoreUnavailableError:
            # Waiting for Redis happens between reads, so that we keep our place in the group and fetch no more.
            session.reader.unread(messages)
            raise
        pairs = zip(messages, outcomes, strict=True)
        session.commit([letter for pair in pairs for letter in session.outputs.of_message(*pair)], ends)
        self._monitor.count(outcomes)
        self._monitor.latency.observe(max(0, time.time() - min(message.timestamp for message in messages) / 1000))
        log.debug("committed", extra={"messages": len(messages)})

    def _drop_receipts(self, session: Session) -> None:
        """Between batches, all before our positions is committed, whether by us or by a member that then died."""
        member = session.reader.member
        for where, position in session.reader.positions().items():
            feed = session.feed(where.partition)
            # Having just joined, we know best: an operator may have moved the group's offsets back.
            self._store.fence(feed, position, may_retreat=member != self._fenced_as)
            self._detector.deliver(feed, position)
        self._fenced_as = member

    def _arrival(self, message: Message, feed: str) -> Arrival:
        value = message.value
        article = Rejection("it is a tombstone") if value is None else parse_message(value, self._inputs)
        place = f"{message.topic} partition {message.partition} offset {message.offset}"
        return Arrival(article, place, Receipt(feed, message.offset))

    def _decided(self, arrivals: Sequence[Arrival], is_retry: bool = False) -> list[Outcome]:
        """An article that the engine fails on is found by halving and rejected, or it would block its partition."""
        try:
            return self._detector.decide(arrivals)
        except (SamestoryError, MemoryError):
            raise
        except Exception as error:
            if len(arrivals) > 1 or not is_retry:
                half = len(arrivals) // 2
                return self._decided(arrivals[:half], True) + self._decided(arrivals[half:], True)
            log.exception("cannot decide %s", arrivals[0].place)
            rejection = Rejection(f"samestory failed on it with {type(error).__name__}; please report this")
            return self._detector.decide([arrivals[0]._replace(article=rejection)])

    def _announce_corrections(self, session: Session) -> None:
        """Whoever has partition 0 publishes them. Its note names the last, in case Redis was not told of that one."""
        pages = self._store.journal.unannounced()
        if session.note is None or not pages:
            return
        position = next((at for where, at in session.reader.positions().items() if not where.partition), None)
        if position is None:
            return
        for page in pages:
            chapter = journal.chapter_of(page)
            name = hashlib.sha256(b"%d %b" % (page.version, page.data)).hexdigest()[:16]
            if chapter.correction and not chapter.migrated and session.note != name:
                self._store.sync()
                session.commit([session.outputs.of_correction(chapter.correction)], {0: position}, name)
            self._store.journal.announced(page.version)

    def _back_off(self, part: str, error: Exception, stop: threading.Event) -> None:
        self._monitor.failed(part, error)
        log.warning("%s; trying again", error, extra={"part": part})
        stop.wait(self._backoff * random.uniform(0.5, 1))
        self._backoff = min(2 * self._backoff, _LONGEST_BACKOFF)
