"""What the engine asks of a store. Deciding one batch takes a few reads and one commit.

Articles are numbered in commit order. Everything in the matching state carries such a number as its stamp, and is
dead once the floor has passed that stamp. The engine ignores what is dead, so a store may drop it late.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol

from samestory.article import Receipt
from samestory.kernels import I64

FORMAT = 1

# The engine reads no further back in a posting list than this, so a store need keep no more.
POSTING_CAP = 24
# An entry of a posting list is `article number << PAYLOAD_BITS | payload`.
PAYLOAD_BITS = 16

Table = Literal["records", "stories", "decisions"]
TABLES: tuple[Table, ...] = ("records", "stories", "decisions")
Meanwhile = Callable[[], None] | None


class Head(NamedTuple):
    """`version` counts commits. `progress` is the engine's own, and empty before the first commit."""

    version: int
    progress: bytes


class Postings(NamedTuple):
    """Key i has the entries from `first_entry[i]` up to `first_entry[i + 1]`, oldest first."""

    entries: I64
    first_entry: I64


class Page(NamedTuple):
    """One commit's part of the journal: articles with their decisions, or a correction."""

    version: int  # The head's version after that commit.
    clock: float  # Stream time, in seconds since 1970. It never falls from one page to the next.
    end: int  # The number of articles decided so far. It never falls either.
    data: bytes


class Commit(NamedTuple):
    """Everything that one batch changes."""

    base: int  # The version that it was decided against.
    progress: bytes
    stamp: int  # The stamp of every row written here, rewritten ones included. It never falls.
    floor: int
    keys: I64  # `entries[i]` goes at the end of the list of `keys[i]`, in this order. Keys may repeat.
    entries: I64
    rows: Mapping[Table, Mapping[int, bytes]]  # Keys are signed 64-bit integers.
    receipts: Mapping[Receipt, bytes]  # These outlive the floor, until `deliver`.
    page: Page | None
    keep_end: int  # Pages with a smaller end are dropped.


class Kept(NamedTuple):
    """What was committed under a receipt."""

    value: bytes
    delivered: bool


class Store(Protocol):
    """Reads need not be a snapshot: if another writer got in between, the commit fails and the engine reads again.

    A store is opened for one model, and raises StateError if it holds the state of another, or another FORMAT.
    Its methods raise StoreUnavailableError where a retry may succeed.
    """

    @property
    def durable(self) -> bool:
        """Whether it outlives the process. Only then are receipts and, by default, the journal worth writing."""

    @property
    def remote(self) -> bool:
        """Whether another process does its work."""

    def head(self) -> Head: ...

    def postings(self, keys: I64) -> Postings:
        """The lists of `keys`, which are distinct."""

    def rows(self, table: Table, keys: Sequence[int]) -> list[bytes | None]: ...

    def receipts(self, receipts: Sequence[Receipt]) -> list[Kept | None]: ...

    def commit(self, commit: Commit, meanwhile: Meanwhile = None) -> bool:
        """Apply all of it durably, or none of it and return False if `base` is no longer the version.

        A remote store calls `meanwhile` while its server is at work.
        """

    def turn(self) -> AbstractContextManager[None]:
        """Hold other writers off for a short while, so that one that keeps losing gets its commit in."""

    def deliver(self, feed: str, end: int) -> None:
        """The output of `feed` before position `end` is delivered: drop those receipts, or mark them so."""

    def pages(self, after: int = 0) -> Iterator[Page]:
        """The kept pages with a version above `after`, oldest first, read a few at a time."""

    def page(self, article: int) -> Page | None:
        """The first kept page whose `end` is above this article number."""

    def close(self) -> None: ...
