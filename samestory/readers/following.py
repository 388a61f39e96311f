"""Reading one feed by its URL, once or for ever."""

import io
import logging
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urljoin

from samestory.article import Article, Receipt, Rejection
from samestory.errors import InputError
from samestory.readers.bookmarks import Bookmark, Bookmarks, digest, entry_key
from samestory.readers.fetching import FetchError, fetch, shown
from samestory.readers.fields import Fields
from samestory.readers.formats import HEAD_BYTES, read_records
from samestory.settings.inputs import FeedSettings, InputSettings

log = logging.getLogger(__name__)

_LONGEST_BACKOFF = 3_600
_LONGEST_RETRY_AFTER = 86_400
# Well under the usual limit of 1,024 open files, and enough that dead feeds hardly delay live ones.
_CONNECTIONS = threading.Semaphore(64)
# Entries move down a feed between two visits, so an entry's position is a hash. A double holds these exactly.
POSITIONS = 2**52


class Entry(NamedTuple):
    article: Article | Rejection
    place: str
    receipt: Receipt
    record: object


class Visit(NamedTuple):
    """The entries to decide, and the bookmark to save once their decisions are delivered."""

    entries: list[Entry]
    bookmark: Bookmark


class Feed:
    def __init__(self, url: str, inputs: InputSettings, settings: FeedSettings, bookmarks: Bookmarks) -> None:
        self.url, self.name = url, shown(url)
        self.identity = f"feed {digest(url)}"
        self._inputs, self._settings = inputs, settings
        self._fields = Fields(inputs)
        self._bookmarks = bookmarks
        self._is_silent = False

    @cached_property
    def _bookmark(self) -> Bookmark:
        return self._bookmarks.load(self.url)

    def once(self, window: timedelta) -> Visit:
        """All the entries, but for those read so long ago that the engine might take them for news again."""
        earliest = time.time() - window.total_seconds() / 2
        seen = self._bookmark.seen
        listed = self._visit(conditional=False)
        self._report_silence()
        return Visit([entry for key, entry in listed if seen.get(key, earliest) >= earliest], self._bookmark)

    def follow(self, stopped: threading.Event) -> Iterator[Visit]:
        """What is new at each poll, oldest first."""
        period = self._settings.poll.total_seconds()
        backoff = 0.0
        while not stopped.is_set():
            seen = self._bookmark.seen
            try:
                fresh = {key: entry for key, entry in self._visit(conditional=True) if key not in seen}
            except InputError as error:
                backoff = min(2 * (backoff or period), max(period, _LONGEST_BACKOFF))
                wait = max(
                    backoff, min(error.retry_after, _LONGEST_RETRY_AFTER) if isinstance(error, FetchError) else 0
                )
                log.warning("%s; trying again in %.3g s", error, wait)
            else:
                if backoff:
                    log.warning("%s answers again", self.name)
                backoff, wait = 0, period
                if fresh:
                    yield Visit(_oldest_first(list(fresh.values())), self._bookmark)
            self._report_silence()
            stopped.wait(wait * random.uniform(1, 1.1))  # Feeds of one site drift apart.

    def _visit(self, conditional: bool) -> list[tuple[str, Entry]]:
        with _CONNECTIONS:
            body, conditions = fetch(self.url, self._inputs, self._bookmark.conditions if conditional else {})
        if body is None:
            return []
        stream = io.BufferedReader(io.BytesIO(body), HEAD_BYTES)
        listed = []
        repeats: Counter[str] = Counter()
        for record, place in read_records(stream, self.name, self._fields, self._inputs.encoding, fetched=True):
            article = self._fields.article(record, place)
            if isinstance(article, Article) and article.url and article.url.startswith("/"):
                article = article.model_copy(update={"url": _absolute(article.url, self.name)})
            repeats[key := entry_key(article)] += 1
            receipt = Receipt(self.identity, (int(key, 16) + repeats[key]) % POSITIONS)
            listed.append((key, Entry(article, place, receipt, record)))
        self._bookmark = self._bookmark.after((key for key, _ in listed), conditions)
        return listed

    def _report_silence(self) -> None:
        is_silent = time.time() - self._bookmark.last_news > self._settings.silence.total_seconds()
        if is_silent and not self._is_silent:
            since = datetime.fromtimestamp(self._bookmark.last_news, UTC)
            log.warning("%s has gone silent: nothing new since %s", self.name, f"{since:%Y-%m-%d %H:%M} UTC")
        self._is_silent = is_silent


def _absolute(link: str, base: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link


def _oldest_first(entries: list[Entry]) -> list[Entry]:
    """Feeds list the newest first, and a correction must be decided after what it corrects."""
    dates = [entry.article.published if isinstance(entry.article, Article) else None for entry in entries]
    moments = [date.replace(tzinfo=date.tzinfo or UTC) for date in dates if date]
    if len(moments) < len(entries):
        return entries[::-1]
    return [entries[i] for i in sorted(range(len(entries)), key=lambda i: (moments[i], -i))]
