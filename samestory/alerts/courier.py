"""Takes one recipient's notices from its outbox to its service, at the pace that the recipient asked for."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import tzinfo
from typing import Literal, NamedTuple

from filelock import FileLock, Timeout

from samestory.alerts.channel import Channel
from samestory.alerts.messages import Composer, Message
from samestory.alerts.outbox import Due, Ledger, Outbox
from samestory.alerts.recipients import Recipient
from samestory.errors import StateError

log = logging.getLogger(__name__)

# "routine" lets a burst end first. "closing" does not wait for that, nor for a retry's time. "final" also overrides
# the schedule, quiet hours and the cap, because the outbox is about to be lost.
Urgency = Literal["routine", "closing", "final"]

_TICK = 0.5
# A burst has ended after the first number of seconds without a notice, or at the latest after the second. The first
# answers of several feeds come further apart than copies in one poll.
_SETTLING, _SETTLING_OF_BACKLOG = (1, 10), (5, 60)
_FEWEST_FOR_BACKLOG = 6
_LONGEST_DIGEST = 200
_LONGEST_BACKOFF = 60
_TIDY_EVERY = 3_600


class _Parcel(NamedTuple):
    message: Message
    listed: set[int]
    counted: set[int]
    is_retry: bool


class Courier:
    def __init__(
        self,
        name: str,
        recipient: Recipient,
        channel: Channel,
        outbox: Outbox,
        zone: tzinfo,
        keep_seconds: float,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.name, self.recipient, self.outbox = name, recipient, outbox
        self._channel, self._zone, self._keep_seconds, self._clock = channel, zone, keep_seconds, clock
        self._composer = Composer(recipient, channel.defuse, channel.fits)
        # Processes that share a state share its outboxes. The system frees the lock of one that is killed.
        self._turn = FileLock(outbox.path.with_suffix(".lock"), blocking=False)
        self._backoff, self._retry_at, self._tidy_at, self._warned_at = 0.0, 0.0, 0.0, 0.0

    def run(self, stopped: threading.Event) -> None:
        while not stopped.wait(_TICK):
            try:
                self.deliver("routine", stopped)
            except (StateError, OSError) as error:
                self._warn(str(error))

    def deliver(self, urgency: Urgency, stopped: threading.Event | None = None) -> None:
        """Send what is due, until something fails."""
        try:
            with self._turn:
                while not (stopped and stopped.is_set()) and (parcel := self._next(urgency)) and self._send(parcel):
                    pass
        except Timeout:
            pass

    def waiting(self) -> int:
        with self.outbox.open(self._clock()) as ledger:
            return ledger.waiting()

    def _next(self, urgency: Urgency) -> _Parcel | None:
        now, recipient = self._clock(), self.recipient
        if urgency != "final" and recipient.is_quiet(now, self._zone):
            return None
        with self.outbox.open(now) as ledger:
            self._tidy(ledger, now)
            room = None
            if rate := recipient.rate:
                room = max(rate.messages - ledger.sent_since(now - rate.period.total_seconds()), urgency == "final")
            cutoff = float("inf") if urgency == "final" or not recipient.digest else recipient.cutoff(now, self._zone)
            due = ledger.due(cutoff, failed=False)
            if due and urgency == "routine" and not _has_settled(due, now):
                due = None
            if not due and (urgency != "routine" or not 0 < self._retry_at - now <= _LONGEST_BACKOFF):
                due = ledger.due(cutoff, failed=True)
            return self._pack(ledger, due, room) if due and room != 0 else None

    def _pack(self, ledger: Ledger, due: Due, room: int | None) -> _Parcel:
        is_scheduled = bool(self.recipient.digest)
        is_backlog = self.recipient.backlog == "digest" and due.old >= _FEWEST_FOR_BACKLOG
        # The last message that the cap allows carries all the rest.
        if due.total == 1 or not (is_scheduled or is_backlog or room == 1):
            (waiting,) = ledger.first(due)
            return _Parcel(self._composer.alert(waiting), {waiting.id}, set(), due.failed)
        foremost = ledger.foremost(due, _LONGEST_DIGEST)
        expendable = ledger.expendable(due, is_scheduled) if is_scheduled or is_backlog else set()
        message, length = self._composer.digest(foremost, due.total, expendable)
        listed = {waiting.id for waiting in foremost[:length]}
        return _Parcel(message, listed, expendable - listed, due.failed)

    def _send(self, parcel: _Parcel) -> bool:
        cause = self._channel.send(parcel.message)
        now = self._clock()
        with self.outbox.open(now) as ledger:
            if cause:
                ledger.mark_failed(parcel.listed | parcel.counted)
            else:
                ledger.mark_sent(parcel.listed, parcel.counted)
        if cause:
            self._backoff = min(2 * self._backoff or 1, _LONGEST_BACKOFF)
            self._retry_at = now + self._backoff
            self._warn(cause)
        elif self._backoff:
            log.warning("alerts reach %s again", self.name)
            self._backoff = self._retry_at = self._warned_at = 0
        return not cause

    def _warn(self, cause: str) -> None:
        if self._clock() - self._warned_at > 10 * _LONGEST_BACKOFF:
            self._warned_at = self._clock()
            log.warning("cannot alert %s (%s): %s", self.name, self._channel.service_name, cause)

    def _tidy(self, ledger: Ledger, now: float) -> None:
        if now >= self._tidy_at:
            self._tidy_at = now + _TIDY_EVERY
            if lost := ledger.forget(now - self._keep_seconds):
                log.warning("gave up on %d alerts to %s, which failed for weeks", lost, self.name)


def _has_settled(due: Due, now: float) -> bool:
    lull, longest = _SETTLING_OF_BACKLOG if due.old > 1 else _SETTLING
    return not 0 <= now - due.latest < lull or now - due.earliest >= longest
