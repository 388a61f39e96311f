"""One detector that threads can share, and an index that follows its journal, whoever writes to it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from typing import Any, Self, TypeVar, cast

from xxhash import xxh3_64_digest

from samestory import journal
from samestory.article import Arrival, Article
from samestory.decision import Correction, Outcome
from samestory.detector import Detector
from samestory.errors import SamestoryError, StoreUnavailableError
from samestory.metrics import Metrics
from samestory.readers import Reading
from samestory.sidecars import sidecar
from samestory.store.interface import Head, Page, Store
from samestory.web.index import Index
from samestory.web.notices import Notices

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_RETRY_SECONDS = 2
_MOST_WARNINGS = 20
T = TypeVar("T")
R = TypeVar("R")


class Newsroom:
    """Use it as a context manager. `lock` guards the detector, whose state must keep a journal."""

    def __init__(self, detector: Detector) -> None:
        settings = detector.settings
        self.detector, self.lock, self.metrics = detector, threading.RLock(), Metrics()
        self.journal = cast(Store, _SharedJournal(detector.store, self.lock))
        path = sidecar(settings.state, settings.namespace, "index") if settings.state else None
        self.index = Index(path, settings.timezone, settings.kept)
        self.catching_up = True
        self.problems: dict[str, str] = {}
        self.notices = Notices()
        self._rejections = count()
        self._seen_version = -1
        self._refreshing = threading.Lock()
        self._stopped = threading.Event()
        self._follower = threading.Thread(target=self._follow, name="index", daemon=True)

    def __enter__(self) -> Self:
        # Kernels compile on first use, which is better done now than while a client waits.
        self.detector.compare({"title": "A ferry sinks, 3 dead"}, {"title": "A ferry sinks, 7 dead"})
        if not self.journal.head().version:
            self.refresh()  # There is nothing to catch up with, so the very first article is shown at once.
        logging.getLogger("samestory").addHandler(self.notices)
        self._follower.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self.lock:  # A batch that is under way ends first, and no other starts.
            self._stopped.set()
        self._follower.join()
        self.index.close()
        logging.getLogger("samestory").removeHandler(self.notices)

    def decide(self, arrivals: Sequence[Arrival]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        size = self.detector.settings.batch_size
        for start in range(0, len(arrivals), size):
            began = time.monotonic()
            with self._open() as detector:
                decided = detector.decide(arrivals[start : start + size])
            self.metrics.count(decided)
            self.metrics.latency.observe(time.monotonic() - began)
            outcomes += decided
        self.show()
        return outcomes

    def merge(self, story: str, into: str) -> Correction:
        with self._open() as detector:
            correction = detector.merge(story, into)
        self.show()
        return correction

    def split(self, sequence: int) -> Correction:
        with self._open() as detector:
            correction = detector.split(sequence)
        self.show()
        return correction

    def neighbours(self, article: Article) -> list[int]:
        """The numbers of the articles in the window that are most like this one."""
        with self._open() as detector:
            return [candidate.sequence for candidate in detector.candidates([article], shortlisted=False)[0]]

    def take_in(self, reading: Reading) -> None:
        """Decide all that `reading` yields, on a thread of its own."""
        threading.Thread(target=self._take_in, args=[reading], name="inputs", daemon=True).start()

    def refresh(self) -> None:
        """Index what the journal has gained, and forget what it has dropped."""
        with self._refreshing:
            version = self.journal.head().version
            if version == self._seen_version:
                return
            progress = self.index.progress()
            if progress.version > self.journal.head().version or progress.digest != self._digest(progress.sequence):
                self.index.clear()  # The state was replaced, or all that was indexed has expired.
            for chapter in journal.read(self.journal, self.index.progress().version):
                last = chapter.entries[-1].decision["sequence"] if chapter.entries else -1
                self.index.file(chapter, self._digest(last))
                if chapter.version >= version or self._stopped.is_set():
                    break
            if oldest := self.journal.page(-1):
                self.index.expire(oldest.version)
            self._seen_version, self.catching_up = version, False

    def _digest(self, sequence: int) -> bytes:
        page = self.journal.page(sequence) if sequence >= 0 else None
        return xxh3_64_digest(page.data) if page else b""

    def show(self) -> None:
        """Whoever has just written sees it at once. A failure here must not hide what was decided."""
        if not self.catching_up:
            with suppress(SamestoryError):
                self.refresh()

    def _follow(self) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            try:
                self.refresh()
            except Exception as error:  # If this thread died, the page would look live and stand still.
                self._report("index", error)
                pause = _RETRY_SECONDS
            else:
                self.problems.pop("index", None)
                pause = _POLL_SECONDS

    def _take_in(self, reading: Reading) -> None:
        taken = 0
        try:
            for batch in reading.batches(self.detector.settings.batch_size):
                taken += len(outcomes := self._patiently(self.decide, batch))
                for outcome in outcomes:
                    if outcome.verdict == "rejected" and next(self._rejections) < _MOST_WARNINGS:
                        log.warning("rejected %s", outcome.decision().error)
                if reading.endless:
                    self._patiently(self._deliver, reading.delivered(len(batch)))
            if not reading.endless:
                self._patiently(self._deliver, reading.delivered(taken))
            reading.check()
        except Exception as error:
            if not self._stopped.is_set():
                self._report("inputs", error)

    def _deliver(self, ends: dict[str, int]) -> None:
        with self._open() as detector:
            for feed, end in ends.items():
                detector.deliver(feed, end)

    def _patiently(self, action: Callable[[T], R], argument: T) -> R:
        """Wait out an outage of the store. Receipts make the retries safe."""
        while True:
            try:
                answer = action(argument)
            except StoreUnavailableError as error:
                if self._stopped.wait(_RETRY_SECONDS):
                    raise
                self._report("inputs", error)
            else:
                self.problems.pop("inputs", None)
                return answer

    def _report(self, part: str, error: Exception) -> None:
        cause = str(error) if isinstance(error, SamestoryError) else f"the {part} failed: {error!r}"
        if cause not in self.problems.copy().values():
            log.warning("%s", cause)
        self.problems[part] = cause

    @contextmanager
    def _open(self) -> Iterator[Detector]:
        with self.lock:
            if self._stopped.is_set():
                raise StoreUnavailableError("the server is stopping")
            yield self.detector


class _SharedJournal:
    """What reading a journal asks of a store, holding the lock for one page at a time so that decisions go on."""

    def __init__(self, store: Store, lock: AbstractContextManager[Any]) -> None:
        self._store, self._lock = store, lock

    def head(self) -> Head:
        with self._lock:
            return self._store.head()

    def page(self, article: int) -> Page | None:
        with self._lock:
            return self._store.page(article)

    def pages(self, after: int = 0) -> Iterator[Page]:
        with self._lock:
            pages = self._store.pages(after)
        while True:
            with self._lock:
                page = next(pages, None)
            if not page:
                return
            yield page
