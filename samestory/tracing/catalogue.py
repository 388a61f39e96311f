"""An archive's articles and its list of segments, in SQLite.

A kept archive is a folder with `catalogue.sqlite` and one file for each segment. A segment's file is on disk before
the transaction that lists it commits, so a kill leaves the archive as it was at the last commit.
"""

import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from samestory.errors import StateError
from samestory.tracing.segment import Segment

FORMAT = 1
FILE = "catalogue.sqlite"
_SUFFIX = ".segment"
_SCHEMA = (
    "CREATE TABLE about (signature TEXT NOT NULL)",
    "CREATE TABLE segments (first INTEGER PRIMARY KEY, name TEXT NOT NULL)",
    """CREATE TABLE articles (number INTEGER PRIMARY KEY, identity INTEGER NOT NULL UNIQUE, id TEXT NOT NULL,
        sequence INTEGER, story TEXT, article TEXT NOT NULL)""",
    f"PRAGMA user_version = {FORMAT}",
)
_PATIENCE = 60  # Seconds. Another writer holds the lock for one segment at a time.


class Row(NamedTuple):
    number: int
    identity: int
    id: str
    sequence: int | None
    story: str | None
    article: str  # JSON.


def is_kept(path: str | Path) -> bool:
    return os.path.isfile(os.path.join(path, FILE))  # noqa: PTH113, PTH118 (Path raises for a URL that is too long)


class Catalogue:
    """With no folder, everything is in memory. `signature` names the model that a new archive is indexed with."""

    def __init__(self, folder: Path | None, signature: str) -> None:
        self.name = str(folder or "the archive")
        self._folder = folder
        self._segments: dict[str, Segment] = {}
        if folder and not is_kept(folder):
            if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
                raise StateError(f"{folder} is not an archive; name a new or empty folder")
            folder.mkdir(parents=True, exist_ok=True)
        with self._translated():
            place = folder / FILE if folder else ":memory:"
            self._database = sqlite3.connect(place, _PATIENCE, isolation_level=None, check_same_thread=False)
        self._run("PRAGMA cache_spill = OFF")  # A spill would lock readers out until the commit.
        if not self._format():
            with self.transaction(writes=True):
                if not self._format():
                    for statement in _SCHEMA:
                        self._run(statement)
                    self._run("INSERT INTO about VALUES (?)", signature)
        if (found := self._format()) != FORMAT:
            raise StateError(f"{folder} has format {found}, and this release reads format {FORMAT}; upgrade samestory")

    @contextmanager
    def transaction(self, writes: bool = False) -> Iterator[None]:
        self._run("BEGIN IMMEDIATE" if writes else "BEGIN")
        try:
            yield
            self._run("COMMIT")
        finally:
            self._database.rollback()

    @property
    def signature(self) -> str:
        return str(self._run("SELECT signature FROM about")[0][0])

    def segments(self) -> tuple[list[Segment], int]:
        """In order, and the first one's first article. Call it in a transaction, which keeps their files there."""
        listed = self._run("SELECT first, name FROM segments ORDER BY first")
        self._segments = {name: self._segments.get(name) or Segment.load(self._path(name)) for _, name in listed}
        return list(self._segments.values()), listed[0][0] if listed else 0

    def put_segment(self, segment: Segment, first: int) -> None:
        """It replaces any that hold articles from `first` on."""
        name = secrets.token_hex(8)
        if self._folder:
            segment.save(self._path(name))
            if os.name == "posix":
                folder = os.open(self._folder, os.O_RDONLY)
                os.fsync(folder)
                os.close(folder)
        else:
            self._segments[name] = segment
        self._run("DELETE FROM segments WHERE first >= ?", first)
        self._run("INSERT INTO segments VALUES (?, ?)", first, name)

    def drop_segments(self, signature: str) -> None:
        self._run("DELETE FROM segments")
        self._run("UPDATE about SET signature = ?", signature)

    def sweep(self) -> None:
        """Delete the files of segments that were merged, or that a killed writer never listed."""
        if self._folder:
            with self.transaction(writes=True):
                listed = {name for (name,) in self._run("SELECT name FROM segments")}
                for path in self._folder.glob(f"*{_SUFFIX}"):
                    if path.stem not in listed:
                        with suppress(PermissionError):  # Windows keeps a file that a reader has mapped.
                            path.unlink()

    def forget(self, floor: int) -> None:
        """Drop the articles below `floor`, and the segments that hold no others, except the last."""
        self._run("DELETE FROM articles WHERE number < ?", floor)
        self._run("DELETE FROM segments WHERE first < (SELECT max(first) FROM segments WHERE first <= ?)", floor)

    def first_from(self, sequence: int | None) -> int | None:
        """The number of the first article with this `sequence` or a higher."""
        found = self._run("SELECT number FROM articles WHERE sequence >= ? ORDER BY number LIMIT 1", sequence)
        return found[0][0] if found else None

    def put_rows(self, rows: Sequence[Row]) -> None:
        with self._translated():
            self._database.executemany("INSERT INTO articles VALUES (?, ?, ?, ?, ?, ?)", rows)

    def rows(self, numbers: Sequence[int]) -> list[Row]:
        """In order of number."""
        query = f"SELECT * FROM articles WHERE number IN ({','.join('?' * len(numbers))}) ORDER BY number"
        return list(map(Row._make, self._run(query, *numbers)))

    def numbers(self, identities: Sequence[int]) -> dict[int, int]:
        query = f"SELECT identity, number FROM articles WHERE identity IN ({','.join('?' * len(identities))})"
        return dict(self._run(query, *identities))

    def close(self) -> None:
        self._database.close()
        self._segments = {}

    def _path(self, name: str) -> Path:
        return Path(self._folder or "", name + _SUFFIX)

    def _format(self) -> int:
        return int(self._run("PRAGMA user_version")[0][0])

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._translated():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StateError(f"cannot use {self.name}: {error}") from None
