"""The alert desk: decisions come in on the caller's thread, and messages go out on a thread for each recipient."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

import orjson
from filelock import FileLock, Timeout

from samestory import journal
from samestory.alerts.addresses import claim_of, named_outbox, unnamed_outboxes
from samestory.alerts.audience import Audience, Decided
from samestory.alerts.channel import Channel
from samestory.alerts.courier import Courier, Urgency
from samestory.alerts.outbox import Ledger, Outbox
from samestory.alerts.triage import Sighting, triage
from samestory.decision import Outcome
from samestory.errors import DeliveryError
from samestory.settings import AlertSettings, Settings
from samestory.sidecars import sidecar
from samestory.store.interface import Store
from samestory.watch.rules import is_muted

if TYPE_CHECKING:
    from samestory.model import Model

log = logging.getLogger(__name__)

# How long a message in flight may take once the program is told to stop. Docker kills it after ten seconds.
_GRACE = 8
# Seconds before each further try, when what waits cannot be kept for a later run.
_LAST_TRIES = (1, 2, 4)
# A short window is no reason to give up on a receiver early.
_LEAST_KEPT = timedelta(days=28)


class Alerts:
    """A context manager. Make it before deciding anything: a new outbox owes nothing for earlier articles.

    With a `store` that keeps a journal, alerts come from that journal, so none is lost between a commit and its alert.
    `lock` is held for each use of the store. With `hold`, nothing is sent before the end.
    """

    def __init__(
        self,
        settings: Settings,
        alerting: AlertSettings,
        store: Store | None = None,
        model: "Model | None" = None,
        lock: AbstractContextManager[Any] | None = None,
        hold: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._settings, self._hold, self._clock = settings, hold, clock
        self._store = store if store and (store.durable or settings.keep) else None
        self._lock = lock or nullcontext()
        self.audience = Audience(settings, alerting, model)
        self.audience.check(alerting.watch)
        self._recipients = self.audience.named | self.audience.unnamed
        self._channels = {name: Channel(name, one.address(name)) for name, one in self._recipients.items()}
        beside_state = sidecar(settings.state, settings.namespace, "alerts") if settings.state else None
        self._folder = alerting.outbox.expanduser() if alerting.outbox else beside_state
        self._stopped = threading.Event()
        self._couriers: list[Courier] = []
        self._cursor, self._is_hurried = 0, False

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            folder = self._folder or Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            paths = [named_outbox(folder, name) for name in self.audience.named]
            paths += unnamed_outboxes(folder, [one.address(name) for name, one in self.audience.unnamed.items()])
            with self._lock:
                self._cursor = head = self._store.head().version if self._store else 0
            zone, keep = self._settings.timezone, max(self._settings.kept, _LEAST_KEPT).total_seconds()
            for (name, recipient), path in zip(self._recipients.items(), paths, strict=True):
                with suppress(Timeout):
                    stack.enter_context(FileLock(claim_of(path), blocking=False))
                outbox = Outbox(path, head, self._clock())
                with outbox.open(self._clock()) as ledger:
                    if self._store and ledger.cursor > head:  # The state was replaced.
                        ledger.advance(0)
                    self._cursor = min(self._cursor, ledger.cursor)
                self._couriers.append(Courier(name, recipient, self._channels[name], outbox, zone, keep, self._clock))
            self.catch_up()
            self._stack = stack.pop_all()
        self._threads = [] if self._hold else self._spawn(lambda courier: courier.run(self._stopped))
        return self

    def take(self, outcomes: Sequence[Outcome]) -> None:
        """Call it after each batch. It waits for no receiver."""
        if self._store:
            self.catch_up()
        else:
            fresh = (outcome for outcome in outcomes if outcome.story and not outcome.replayed)
            self.file([(outcome.article, orjson.loads(outcome.json)) for outcome in fresh])

    def catch_up(self, stopped: threading.Event | None = None) -> None:
        """File what the journal has gained, whoever wrote it."""
        if not self._store:
            return
        with self._lock:
            chapters = journal.read(self._store, self._cursor)
        while not (stopped and stopped.is_set()):
            with self._lock:
                chapter = next(chapters, None)
            if chapter is None:
                return
            if not chapter.migrated:
                self.file(chapter.entries, chapter.correction, chapter.version)
            self._cursor = chapter.version

    def file(
        self, decided: Sequence[Decided], correction: Mapping[str, Any] | None = None, version: int | None = None
    ) -> None:
        """Put what some decisions, and then a correction, call for in every outbox. It is durable on return."""
        if correction and correction["correction"] == "split" and self._store:
            with self._lock:
                entry = journal.entry(self._store, correction["article"])
            if entry:  # A person has found news that was buried.
                as_new = {"verdict": "new", "story": correction["into"], "story_outlets": 1, "changes": []}
                decided = [*decided, (entry.article, entry.decision | as_new)]
        if not (decided or correction):
            return
        now = self._clock()
        sightings = self.audience.sight(decided, now)
        for courier in self._couriers:
            with courier.outbox.open(now) as ledger:
                if version is not None:
                    if version <= ledger.cursor:
                        continue
                    ledger.advance(version)
                if not is_muted(courier.recipient.muted, now, self._settings.timezone):
                    _enter(ledger, courier, self.audience.seen_by(courier.name, sightings))
                if correction and correction["correction"] == "merge":
                    ledger.merge(correction["story"], correction["into"])

    def hurry(self) -> None:
        """The program was told to stop: leave as quickly as after an exception."""
        self._is_hurried = True

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        """Send what is due. If the program is being stopped, a durable outbox only finishes the message in flight."""
        self._stopped.set()
        is_hurried = self._is_hurried or failure is not None
        with self._stack:
            deadline = time.monotonic() + _GRACE if is_hurried else None
            _join(self._threads, deadline)
            if self._folder and is_hurried:
                return
            self._flush("closing" if self._folder else "final", deadline)
            for pause in () if self._folder or is_hurried else _LAST_TRIES:
                if self._waiting():
                    time.sleep(pause)
                    self._flush("final", None)
            left = ", ".join(f"{count} to {name}" for name, count in self._waiting(is_unexpected=True).items())
        if left and self._folder:
            log.warning("alerts wait in %s for the next run: %s", self._folder, left)
        elif left:
            message = f"alerts were not delivered ({left}); with --state or --outbox they would wait for the next run"
            if not is_hurried:
                raise DeliveryError(message)
            log.warning("%s", message)

    def _waiting(self, is_unexpected: bool = False) -> dict[str, int]:
        """Waiting for a scheduled digest is expected."""
        couriers = (one for one in self._couriers if not (is_unexpected and self._folder and one.recipient.digest))
        return {courier.name: count for courier in couriers if (count := courier.waiting())}

    def _flush(self, urgency: Urgency, deadline: float | None) -> None:
        _join(self._spawn(lambda courier: courier.deliver(urgency)), deadline)

    def _spawn(self, work: Callable[[Courier], None]) -> list[threading.Thread]:
        threads = [threading.Thread(target=work, args=[one], name="alerts", daemon=True) for one in self._couriers]
        for thread in threads:
            thread.start()
        return threads


def _join(threads: Sequence[threading.Thread], deadline: float | None) -> None:
    for thread in threads:
        thread.join(deadline and max(0, deadline - time.monotonic()))


def _enter(ledger: Ledger, courier: Courier, sightings: Sequence[Sighting]) -> None:
    for sighting in sightings:
        name = sighting.decision["story"]
        story = ledger.story(name)
        before = replace(story, rules=[*story.rules])
        notices = triage(story, sighting, courier.recipient)
        # A story that is still in the news stays on record, however long ago its alert was.
        if (story != before or story.told) and (story.opened or story.told or story.wanted or story.early):
            ledger.save(name, story, notices)
