"""Which entries of a feed have been read.

The engine forgets an article when the window has passed it, but a quiet feed lists the same entries for months.
"""

import hashlib
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

import orjson

from samestory.article import Article, Rejection
from samestory.sidecars import transaction

# Entries leave a feed and come back, when one is pinned or a cache is stale. This is weeks' worth for most feeds.
_UNLISTED_KEPT = 2_000
_SCHEMA = "CREATE TABLE IF NOT EXISTS bookmarks (feed TEXT PRIMARY KEY, bookmark BLOB)"


class Bookmark(NamedTuple):
    conditions: Mapping[str, str]  # The headers of a conditional request.
    seen: Mapping[str, float]  # When each entry was first read. Those listed latest come last.
    last_news: float

    def after(self, listed: Iterable[str], conditions: Mapping[str, str]) -> Self:
        now = time.time()
        current = {key: self.seen.get(key, now) for key in listed}
        unlisted = [(key, first) for key, first in self.seen.items() if key not in current][-_UNLISTED_KEPT:]
        return type(self)(conditions, dict(unlisted) | current, max([self.last_news, *current.values()]))


class Bookmarks:
    """With no `path`, nothing outlives the process."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def load(self, url: str) -> Bookmark:
        if self._path:
            with transaction(self._path, _SCHEMA) as database:
                for (stored,) in database.execute("SELECT bookmark FROM bookmarks WHERE feed = ?", [digest(url)]):
                    return Bookmark(*orjson.loads(stored))
        return Bookmark({}, {}, time.time())

    def clear(self) -> None:
        if self._path and self._path.exists():
            with transaction(self._path, _SCHEMA) as database:
                database.execute("DELETE FROM bookmarks")

    def save(self, url: str, bookmark: Bookmark) -> None:
        if self._path:
            with transaction(self._path, _SCHEMA) as database:
                database.execute("REPLACE INTO bookmarks VALUES (?, ?)", [digest(url), orjson.dumps([*bookmark])])


def entry_key(entry: Article | Rejection) -> str:
    """An edited entry has another key, so that the engine sees the revision."""
    return digest(repr(entry if isinstance(entry, Rejection) else (entry.id or entry.url, entry.title, entry.text)))


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
