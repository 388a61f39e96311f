"""The state file: a log of commits in SQLite, played into memory when it is first matched against.

A commit is one row, where a table of posting lists would cost thousands of B-tree updates. Several processes may
share a file: each plays the others' commits before it reads.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate, groupby, pairwise
from operator import attrgetter
from pathlib import Path

import numpy as np

from samestory.article import Receipt
from samestory.errors import StateError, StoreUnavailableError
from samestory.kernels import I64
from samestory.store.compatibility import check_state
from samestory.store.interface import FORMAT, TABLES, Commit, Head, Kept, Meanwhile, Page, Postings, Table
from samestory.store.memory import MatchingState

_APPLICATION_ID = int.from_bytes(b"smst")
_BUSY_SECONDS = 60
_PAGES_A_READ = 16
_SCHEMA = (
    "CREATE TABLE about (model TEXT NOT NULL, version INTEGER NOT NULL, progress BLOB NOT NULL)",
    """CREATE TABLE commits (version INTEGER PRIMARY KEY, stamp INTEGER, floor INTEGER,
       keys BLOB, entries BLOB, records BLOB, stories BLOB, decisions BLOB)""",
    "CREATE INDEX commits_by_stamp ON commits (stamp)",
    "CREATE TABLE receipts (feed BLOB, position INTEGER, delivered REAL, value BLOB, UNIQUE (feed, position))",
    "CREATE INDEX receipts_by_delivery ON receipts (delivered, feed, position)",
    "CREATE TABLE pages (version INTEGER PRIMARY KEY, clock REAL, end INTEGER, data BLOB)",
    "CREATE INDEX pages_by_end ON pages (end)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


class SqliteStore:
    """Delivered receipts stay for `keep_seconds`, so that a finished file is known again even past the window."""

    durable = True
    remote = False

    def __init__(self, path: Path, model: str | None, keep_seconds: float) -> None:
        self._path, self._keep_seconds = path, keep_seconds
        self._lock = threading.RLock()
        self._state, self._played = MatchingState(), 0
        if model is None and not path.is_file():
            raise StateError(f"there is no state file at {path}")
        if not path.parent.is_dir() or path.is_dir():
            raise StateError(f"cannot keep state at {path}: it must be a file in an existing folder")
        with self._reading():
            self._db = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            try:
                self._open(model)
            except BaseException:
                self._db.close()
                raise

    def _open(self, model: str | None) -> None:
        db = self._db
        with self._writing():
            if model and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    db.execute(statement)
                db.execute("INSERT INTO about VALUES (?, 0, x'')", (model,))
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise StateError(f"{self._path} is not a samestory state file")
        found_format = db.execute("PRAGMA user_version").fetchone()[0]
        found_model = db.execute("SELECT model FROM about").fetchone()[0] if found_format == FORMAT else ""
        check_state(str(self._path), found_format, found_model, model)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.OperationalError as error:
                raise StoreUnavailableError(f"state file {self._path}: {error}") from error
            except sqlite3.DatabaseError as error:
                raise StateError(f"cannot use {self._path} as a state file: {error}") from error

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._reading():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            played = self._played
            try:
                with self._db:
                    yield
            except BaseException:
                if self._played != played:  # Memory may hold what the file has just rolled back.
                    self._state, self._played = MatchingState(), 0
                raise

    turn = _writing

    def head(self) -> Head:
        with self._reading():
            return Head(*self._db.execute("SELECT version, progress FROM about").fetchone())

    def _current(self) -> MatchingState:
        with self._reading():
            unplayed = self._db.execute("SELECT * FROM commits WHERE version > ? ORDER BY version", (self._played,))
            for version, stamp, floor, keys, entries, *tables in unplayed:
                rows = dict(zip(TABLES, map(_unpack, tables), strict=True))
                self._state.apply(_integers(keys), _integers(entries), rows, stamp, floor)
                self._played = version
        return self._state

    def postings(self, keys: I64) -> Postings:
        with self._lock:
            return self._current().postings(keys)

    def rows(self, table: Table, keys: Sequence[int]) -> list[bytes | None]:
        with self._lock:
            return self._current().rows(table, keys)

    def receipts(self, receipts: Sequence[Receipt]) -> list[Kept | None]:
        found: list[Kept | None] = []
        with self._reading():
            for feed, run in groupby(receipts, attrgetter("feed")):
                positions = [receipt.position for receipt in run]
                rows = self._db.execute(
                    "SELECT position, value, delivered FROM receipts"
                    " WHERE feed = ? AND position IN (SELECT value FROM json_each(?))",
                    (_storable(feed), str(positions)),
                )
                kept = {position: Kept(value, delivered is not None) for position, value, delivered in rows}
                found += map(kept.get, positions)
        return found

    def commit(self, commit: Commit, meanwhile: Meanwhile = None) -> bool:
        db = self._db
        with self._writing():
            if commit.base != self.head().version:
                return False
            state = self._current()
            postings = (numbers.astype("<i8").tobytes() for numbers in (commit.keys, commit.entries))
            tables = (_pack(commit.rows.get(table, {})) for table in TABLES)
            db.execute("DELETE FROM commits WHERE stamp < ?", (commit.floor,))
            db.execute(
                "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (commit.base + 1, commit.stamp, commit.floor, *postings, *tables),
            )
            db.execute("UPDATE about SET version = ?, progress = ?", (commit.base + 1, commit.progress))
            db.executemany(
                "INSERT OR REPLACE INTO receipts VALUES (?, ?, NULL, ?)",
                [(_storable(feed), position, value) for (feed, position), value in commit.receipts.items()],
            )
            if commit.page:
                db.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", commit.page)
            db.execute("DELETE FROM pages WHERE end < ?", (commit.keep_end,))
            self._played = commit.base + 1
            state.apply(commit.keys, commit.entries, commit.rows, commit.stamp, commit.floor)
        return True

    def deliver(self, feed: str, end: int) -> None:
        now = time.time()
        with self._writing():
            self._db.execute("DELETE FROM receipts WHERE delivered < ?", (now - self._keep_seconds,))
            self._db.execute(
                "UPDATE receipts INDEXED BY receipts_by_delivery SET delivered = ?"
                " WHERE delivered IS NULL AND feed = ? AND position < ?",
                (now, _storable(feed), end),
            )

    def pages(self, after: int = 0) -> Iterator[Page]:
        while pages := self._pages("version > ? ORDER BY version", after, _PAGES_A_READ):
            yield from pages
            after = pages[-1].version

    def page(self, article: int) -> Page | None:
        return next(iter(self._pages("end > ? ORDER BY end, version", article, 1)), None)

    def _pages(self, condition: str, bound: int, limit: int) -> list[Page]:
        with self._reading():
            rows = self._db.execute(f"SELECT * FROM pages WHERE {condition} LIMIT ?", (bound, limit))
            return [Page(*row) for row in rows]

    def close(self) -> None:
        with self._lock:
            self._db.close()


def _storable(feed: str) -> bytes:
    """A file's name need not be valid UTF-8."""
    return feed.encode(errors="surrogateescape")


def _integers(data: bytes | memoryview) -> I64:
    return np.frombuffer(data, "<i8").astype(np.int64)


def _pack(rows: Mapping[int, bytes]) -> bytes:
    """The row count, the keys and the sizes as 64-bit integers, then the values."""
    return b"".join([np.array([len(rows), *rows, *map(len, rows.values())], "<i8").tobytes(), *rows.values()])


def _unpack(data: bytes) -> dict[int, bytes]:
    count = int.from_bytes(data[:8], "little")
    values_start = 8 + 16 * count
    numbers = _integers(data[8:values_start]).tolist()
    bounds = pairwise(accumulate(numbers[count:], initial=values_start))
    return {key: data[start:end] for key, (start, end) in zip(numbers[:count], bounds, strict=True)}
