"""The journal in Redis: pages by version, and a light index of them by article number."""

import struct
from collections.abc import Iterator
from itertools import takewhile

from samestory.store.interface import Commit, Page
from samestory.store.redis_link import Command, Link

_HEADING = struct.Struct(">qdq")  # Version, clock and end. Big-endian, so that equal scores sort by version.
_PAGES_A_READ = 16


class RedisJournal:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._pages, self._index, self._corrections = map(link.key, ("pages", "page-index", "corrections"))

    def pages(self, after: int, at_a_time: int = _PAGES_A_READ) -> Iterator[Page]:
        while found := self._link.ask("ZRANGE", self._pages, f"({after}", "+inf", "BYSCORE", "LIMIT", 0, at_a_time):
            for member in found:
                after, clock, end = _HEADING.unpack_from(member)
                yield Page(after, clock, end, member[_HEADING.size :])

    def page(self, article: int) -> Page | None:
        found = self._link.ask("ZRANGE", self._index, f"({article}", "+inf", "BYSCORE", "LIMIT", 0, 1)
        return next(self.pages(_HEADING.unpack(found[0])[0] - 1, 1), None) if found else None

    def writes(self, commit: Commit) -> list[Command]:
        oldest, newest = self._link.call(("ZRANGE", self._index, 0, 0), ("ZRANGE", self._index, -1, -1))
        commands: list[Command] = []

        def is_old(heading: bytes) -> bool:
            return bool(_HEADING.unpack(heading)[2] < commit.keep_end)

        if oldest and is_old(oldest[0]):
            # Enough to outpace a full batch that pushes out pages of one article each.
            old = list(takewhile(is_old, self._link.ask("ZRANGE", self._index, 0, 299))) or oldest
            last = _HEADING.unpack(old[-1])[0]
            commands += [("ZREMRANGEBYSCORE", key, "-inf", last) for key in (self._pages, self._corrections)]
            commands.append(("ZREM", self._index, *old))
        if page := commit.page:
            heading = _HEADING.pack(page.version, page.clock, page.end)
            commands += [("ZADD", self._pages, page.version, heading + page.data)]
            commands += [("ZADD", self._index, page.end, heading)]
            if not newest or _HEADING.unpack(newest[0])[2] == page.end:
                commands.append(("ZADD", self._corrections, page.version, page.version))
        return commands

    def unannounced(self) -> list[Page]:
        """Pages that may hold a correction, since they add no article, and that `announced` has not been told of."""
        versions = map(int, self._link.ask("ZRANGE", self._corrections, 0, _PAGES_A_READ - 1))
        return [page for version in versions if (page := next(self.pages(version - 1, 1), None))]

    def announced(self, version: int) -> None:
        self._link.ask("ZREMRANGEBYSCORE", self._corrections, "-inf", version)
