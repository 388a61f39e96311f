"""The embedded store: everything in this process's memory."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from operator import attrgetter

from samestory.article import Receipt
from samestory.kernels import I64
from samestory.store.interface import Commit, Head, Kept, Meanwhile, Page, Postings, Table
from samestory.store.postings import PostingTable
from samestory.store.rows import GrowingRows, PackedRows


class MatchingState:
    """Posting lists and rows. The state file holds one of these too, and refills it from its log."""

    def __init__(self) -> None:
        self._postings = PostingTable()
        self._tables: dict[Table, GrowingRows | PackedRows] = {
            "records": PackedRows(),
            "stories": GrowingRows(),
            "decisions": PackedRows(),
        }

    def postings(self, keys: I64) -> Postings:
        return self._postings.read(keys)

    def rows(self, table: Table, keys: Sequence[int]) -> list[bytes | None]:
        return self._tables[table].read(keys)

    def apply(self, keys: I64, entries: I64, rows: Mapping[Table, Mapping[int, bytes]], stamp: int, floor: int) -> None:
        self._postings.append(keys, entries, floor)
        for name, table in self._tables.items():
            table.write(rows.get(name, {}), stamp)
            table.expire(floor)


class MemoryStore(MatchingState):
    durable = False
    remote = False

    def __init__(self) -> None:
        super().__init__()
        self._head = Head(0, b"")
        self._receipts: dict[str, dict[int, Kept]] = {}
        self._pages: list[Page] = []

    def head(self) -> Head:
        return self._head

    def receipts(self, receipts: Sequence[Receipt]) -> list[Kept | None]:
        return [self._receipts.get(feed, {}).get(position) for feed, position in receipts]

    def commit(self, commit: Commit, meanwhile: Meanwhile = None) -> bool:
        if commit.base != self._head.version:
            return False
        self.apply(commit.keys, commit.entries, commit.rows, commit.stamp, commit.floor)
        for (feed, position), value in commit.receipts.items():
            self._receipts.setdefault(feed, {})[position] = Kept(value, delivered=False)
        if commit.page:
            self._pages.append(commit.page)
        while self._pages and self._pages[0].end < commit.keep_end:
            del self._pages[0]
        self._head = Head(commit.base + 1, commit.progress)
        return True

    def turn(self) -> AbstractContextManager[None]:
        return nullcontext()

    def deliver(self, feed: str, end: int) -> None:
        kept = self._receipts.pop(feed, {})
        if rest := {position: value for position, value in kept.items() if position >= end}:
            self._receipts[feed] = rest

    def pages(self, after: int = 0) -> Iterator[Page]:
        return iter(self._pages[bisect_right(self._pages, after, key=attrgetter("version")) :])

    def page(self, article: int) -> Page | None:
        at = bisect_right(self._pages, article, key=attrgetter("end"))
        return self._pages[at] if at < len(self._pages) else None

    def close(self) -> None:
        """Memory needs no closing."""
