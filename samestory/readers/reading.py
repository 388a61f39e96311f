"""One pass over the sources that a user named."""

import logging
import os
import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from samestory.article import Arrival, Receipt
from samestory.errors import InputError
from samestory.readers.bookmarks import Bookmark, Bookmarks
from samestory.readers.fetching import is_url
from samestory.readers.fields import Fields
from samestory.readers.following import POSITIONS, Feed, Visit
from samestory.readers.formats import STANDARD_INPUT, open_input, read_records
from samestory.readers.pacing import paced
from samestory.readers.sources import expanded, files_of, name_of, printable, size_of
from samestory.settings.inputs import FeedSettings, InputSettings

if TYPE_CHECKING:
    from multiprocessing.pool import AsyncResult

log = logging.getLogger(__name__)

# An arrival, and the record that it was made from.
_Item = tuple[Arrival, object]


class Reading:
    """Arrivals from files, folders, URLs, OPML lists and standard input.

    A source that cannot be read stops no other: `check` raises for it afterwards. Set `records` to a deque to
    receive each arrival's record as its producer wrote it. `window` is the engine's.
    """

    def __init__(
        self,
        sources: Sequence[str | Path],
        settings: InputSettings,
        feeds: FeedSettings | None = None,
        bookmarks: Path | None = None,
        window: timedelta = timedelta(days=7),
    ) -> None:
        self._settings, self._window = settings, window
        self._feed_settings = feeds or FeedSettings.of()
        self._bookmarks = Bookmarks(self._feed_settings.bookmarks or bookmarks)
        named = [url for source in sources or [STANDARD_INPUT] for url in expanded(str(source))]
        self._sources = [name for at, name in enumerate(named) if not (is_url(name) and name in named[:at])]
        self._files = {source: files_of(source) for source in self._sources if not is_url(source)}
        self._feeds = {
            url: Feed(url, settings, self._feed_settings, self._bookmarks) for url in self._sources if is_url(url)
        }
        if self._feed_settings.follow and not self._feeds:
            raise InputError("--follow needs the URL of a feed, or an OPML file; to follow a file, pipe in tail -f")
        sizes = [size_of(file) for source in self._sources for file in self._files.get(source, ())]
        self.endless = self._feed_settings.follow or None in sizes
        self.total_bytes = None if self.endless or self._feeds else sum(filter(None, sizes))
        self.records: deque[object] | None = None

        self._read: Counter[str] = Counter()  # Records, by feed.
        self._delivered: Counter[str] = Counter()
        self._problems: list[InputError] = []
        self._stopped = threading.Event()
        self._finished_bytes, self._descriptor = 0, -1
        self._undelivered: deque[Counter[str]] = deque()  # For each batch.
        self._surplus = 0
        self._unsaved: dict[str, deque[tuple[int, Bookmark]]] = {url: deque() for url in self._feeds}

    def batches(self, size: int = 256) -> Iterator[list[Arrival]]:
        """An empty batch means that the input is idle, so whatever waits for more should be flushed."""
        try:
            for items in self._batched(size):
                batch = [arrival for arrival, _ in items]
                if self.records is not None:
                    self.records.extend(record for _, record in items)
                self._undelivered.append(Counter([receipt.feed for _, _, receipt in batch if receipt]))
                yield batch
        finally:
            self._stopped.set()

    def delivered(self, count: int) -> dict[str, int]:
        """The output of `count` more arrivals is safe. Saves their bookmarks, and says how far each feed has come."""
        self._surplus += count
        ends: dict[str, int] = {}
        while self._undelivered and self._undelivered[0].total() <= self._surplus:
            batch = self._undelivered.popleft()
            self._surplus -= batch.total()
            self._delivered.update(batch)
            ends |= {feed: self._delivered[feed] for feed in batch}
        for url, waiting in self._unsaved.items():
            feed = self._feeds[url].identity
            while waiting and waiting[0][0] <= self._delivered[feed]:
                self._bookmarks.save(url, waiting.popleft()[1])
            if ends.pop(feed, None) and not waiting:  # Its positions have no order, so they go all at once.
                ends[feed] = POSITIONS
        return ends

    def start_afresh(self) -> None:
        """Forget which entries earlier runs have read."""
        self._bookmarks.clear()

    def read_bytes(self) -> int:
        """How much of `total_bytes` has been read."""
        return self._finished_bytes + (os.lseek(self._descriptor, 0, os.SEEK_CUR) if self._descriptor >= 0 else 0)

    def check(self) -> None:
        """Raise for the last source that could not be read, having logged the others."""
        for problem in self._problems[:-1]:
            log.warning("%s", problem)
        if self._problems:
            raise self._problems[-1]

    def _batched(self, size: int) -> Iterator[list[_Item]]:
        if self._feed_settings.follow:
            local = self._in_order([source for source in self._sources if source in self._files])
            return paced([local, *map(self._followed, self._feeds.values())], size)
        items = self._in_order(self._sources)
        return paced([items], size) if self.endless else iter(lambda: list(islice(items, size)), [])

    def _in_order(self, sources: list[str]) -> Iterator[_Item]:
        visits = self._fetched_ahead([source for source in sources if source in self._feeds])
        for source in sources:
            for file in self._files.get(source, [source]):
                try:
                    if source in self._feeds:
                        yield from self._of_visit(self._feeds[source], visits[source].get())
                    else:
                        yield from self._of_file(file, source if source == STANDARD_INPUT else os.path.realpath(source))
                except InputError as error:
                    if self._feed_settings.follow:
                        log.warning("%s", error)
                    self._problems.append(error)

    def _fetched_ahead(self, urls: list[str]) -> "dict[str, AsyncResult[Visit]]":
        if not urls:
            return {}
        from multiprocessing.pool import ThreadPool  # Unlike those of concurrent.futures, its threads let Ctrl-C out.

        pool = ThreadPool(min(len(urls), 16))
        visits = {url: pool.apply_async(self._feeds[url].once, [self._window]) for url in urls}
        pool.close()
        return visits

    def _followed(self, feed: Feed) -> Iterator[_Item]:
        for visit in feed.follow(self._stopped):
            yield from self._of_visit(feed, visit)

    def _of_visit(self, feed: Feed, visit: Visit) -> Iterator[_Item]:
        self._read[feed.identity] += len(visit.entries)
        self._unsaved[feed.url].append((self._read[feed.identity], visit.bookmark))
        for article, place, receipt, record in visit.entries:
            yield Arrival(article, place, receipt), record

    def _of_file(self, file: str, feed: str) -> Iterator[_Item]:
        name, feed, fields = name_of(file), printable(feed), Fields(self._settings)
        position = self._read[feed]  # A file named twice is sent twice, which is not a retry.
        try:
            with open_input(file) as stream:
                self._descriptor = stream.fileno() if self.total_bytes else -1
                for record, place in read_records(stream, name, fields, self._settings.encoding):
                    yield Arrival(fields.article(record, place), place, Receipt(feed, position)), record
                    position += 1
            if position == self._read[feed] and file != STANDARD_INPUT:
                log.warning("%s holds no records", name)
            self._finished_bytes += size_of(file) or 0
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from None
        finally:
            self._read[feed], self._descriptor = position, -1
