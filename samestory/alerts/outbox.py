"""One recipient's outbox: a SQLite file of what waits to be sent, and of what the recipient has been told.

The place in the journal moves in the same transaction that queues the notices, so a crash loses and repeats none.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import orjson

from samestory.alerts.triage import Notice, Story
from samestory.errors import StateError
from samestory.sidecars import transaction

FORMAT = 1
_SCHEMA = (
    "CREATE TABLE about (cursor INTEGER, born REAL, has_sent INTEGER)",
    "CREATE TABLE stories (story TEXT PRIMARY KEY, touched REAL, outlets INTEGER, data BLOB)",
    "CREATE INDEX stories_by_age ON stories (touched)",
    """CREATE TABLE notices (id INTEGER PRIMARY KEY AUTOINCREMENT, story TEXT, kind TEXT, weight INTEGER, noticed REAL,
       dated REAL, backlog INTEGER, tried REAL, data BLOB)""",
    "CREATE INDEX notices_by_story ON notices (story)",
    "CREATE TABLE sent (at REAL)",
    f"PRAGMA user_version = {FORMAT}",
)
# Until its first message, and for no longer than this, what reaches a new outbox is the first backlog.
_OPENING = 600
# News of this age is no longer worth a message of its own.
STALE = 3 * 3600
_DUE = "noticed <= :cutoff AND id <= :last AND (tried > 0) = :failed"
_IS_OLD = "(backlog OR (dated < :stale AND NOT weight))"


class Due(NamedTuple):
    """Some of the waiting notices: those noticed by `cutoff`, and either never tried or else all tried in vain."""

    cutoff: float
    failed: bool
    stale: float
    last: int
    total: int
    old: int
    earliest: float
    latest: float


class Waiting(NamedTuple):
    id: int
    story: str
    outlets: int
    notice: Notice


class Outbox:
    def __init__(self, path: Path, cursor: int, now: float) -> None:
        """A new outbox starts at `cursor`, the journal's latest version: it owes nothing for what came before."""
        self.path = path
        with transaction(path, "") as database:
            found = database.execute("PRAGMA user_version").fetchone()[0]
            if not found:
                for statement in _SCHEMA:
                    database.execute(statement)
                database.execute("INSERT INTO about VALUES (?, ?, 0)", (cursor, now))
            elif found != FORMAT:
                raise StateError(f"the outbox {path} has format {found}, and this release reads {FORMAT}; upgrade it")

    @contextmanager
    def open(self, now: float) -> Iterator["Ledger"]:
        with transaction(self.path, "") as database:
            yield Ledger(database, now)


class Ledger:
    """An outbox during one transaction."""

    def __init__(self, database: sqlite3.Connection, now: float) -> None:
        self._execute, self._execute_many, self._now = database.execute, database.executemany, now
        cursor, born, has_sent = database.execute("SELECT * FROM about").fetchone()
        self.cursor: int = cursor
        self._is_opening = not has_sent and now - born < _OPENING

    def advance(self, cursor: int) -> None:
        self._execute("UPDATE about SET cursor = ?", [cursor])

    def story(self, story: str) -> Story:
        row = self._execute("SELECT data FROM stories WHERE story = ?", [story]).fetchone()
        return Story(**orjson.loads(row[0])) if row else Story()

    def save(self, story: str, record: Story, notices: Sequence[Notice] = ()) -> None:
        row = story, self._now, record.outlets, orjson.dumps(record)
        self._execute("REPLACE INTO stories VALUES (?, ?, ?, ?)", row)
        for notice in notices:
            # It queues behind a failed notice of its story, so that no reversal overtakes what it reverses.
            (tried,) = self._execute("SELECT max(tried) FROM notices WHERE story = ?", [story]).fetchone()
            weight = 2 if notice["kind"] == "reversal" else int(bool(notice["citations"]))
            dated = min(notice["published"] or self._now, self._now)
            self._execute(
                "INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (story, notice["kind"], weight, self._now, dated, self._is_opening, tried or 0, orjson.dumps(notice)),
            )

    def merge(self, story: str, into: str) -> None:
        """Whoever heard of either has heard of the one that remains, and is not alerted to it again."""
        gone, kept = self.story(story), self.story(into)
        query = "SELECT id FROM notices WHERE story IN (?, ?) AND kind = 'story' ORDER BY weight DESC, id"
        alerts = self._execute(query, (story, into)).fetchall()
        was_sent = gone.told + kept.told > len(alerts)
        self._execute_many("DELETE FROM notices WHERE id = ?", alerts if was_sent else alerts[1:])
        self._execute("UPDATE notices SET story = ? WHERE story = ?", (into, story))
        self._execute("DELETE FROM stories WHERE story = ?", [story])
        kept.absorb(gone)
        self.save(into, kept)

    def waiting(self) -> int:
        return int(self._execute("SELECT count(*) FROM notices").fetchone()[0])

    def due(self, cutoff: float, failed: bool) -> Due | None:
        chosen = {"cutoff": cutoff, "failed": failed, "stale": self._now - STALE, "last": 2**62}
        query = f"SELECT max(id), count(*), sum({_IS_OLD}), min(noticed), max(noticed) FROM notices WHERE {_DUE}"
        row = self._execute(query, chosen).fetchone()
        return Due(cutoff, failed, self._now - STALE, *row) if row[1] else None

    def first(self, due: Due) -> list[Waiting]:
        return self._listed(due, "tried, id", 1)

    def foremost(self, due: Due, most: int) -> list[Waiting]:
        """Reversals, then what fired a rule, then the most widely carried.

        A reversal of what the recipient has yet to hear is not urgent. It goes just before its story's alert, so that
        no cut lists the story without it.
        """
        alert = "(SELECT {} FROM notices AS alert WHERE alert.story = notices.story AND alert.kind = 'story')".format
        order = f"coalesce({alert('weight')}, weight) DESC, outlets DESC, coalesce({alert('id')}, id), weight < 2, id"
        return self._listed(due, order, most)

    def _listed(self, due: Due, order: str, most: int) -> list[Waiting]:
        query = f"""SELECT id, story, outlets, notices.data FROM notices LEFT JOIN stories USING (story)
                    WHERE {_DUE} ORDER BY {order} LIMIT {most}"""
        rows = self._execute(query, due._asdict())
        return [Waiting(number, story, outlets or 0, orjson.loads(data)) for number, story, outlets, data in rows]

    def expendable(self, due: Due, is_scheduled: bool) -> set[int]:
        """The notices that a digest may count without listing them. The others wait for the next message."""
        query = f"SELECT id FROM notices WHERE {_DUE} AND ({_IS_OLD} OR ({is_scheduled:d} AND NOT weight))"
        return {number for (number,) in self._execute(query, due._asdict())}

    def sent_since(self, moment: float) -> int:
        query = "SELECT count(*) FROM sent WHERE at > ? AND at <= ?"  # The clock may have been set back.
        return int(self._execute(query, (moment, self._now + 1)).fetchone()[0])

    def mark_sent(self, listed: set[int], counted: set[int]) -> None:
        for number in counted:
            query = "SELECT story FROM notices WHERE id = ? AND kind = 'story'"
            for (story,) in self._execute(query, [number]).fetchall():
                record = self.story(story)
                record.told = False
                self.save(story, record)
                self._execute("DELETE FROM notices WHERE story = ? AND kind = 'reversal'", [story])
        self._execute_many("DELETE FROM notices WHERE id = ?", zip(listed | counted))
        self._execute("INSERT INTO sent VALUES (?)", [self._now])
        self._execute("UPDATE about SET has_sent = 1")

    def mark_failed(self, numbers: set[int]) -> None:
        """They go to the back, with the rest of their stories, so that one refused message blocks no other."""
        query = "UPDATE notices SET tried = ? WHERE story = (SELECT story FROM notices WHERE id = ?)"
        self._execute_many(query, ((self._now, number) for number in numbers))

    def forget(self, before: float) -> int:
        """Drop old records, and return how many notices among them were never delivered."""
        self._execute("DELETE FROM stories WHERE touched < ?", [before])
        self._execute("DELETE FROM sent WHERE at < ?", [before])
        return self._execute("DELETE FROM notices WHERE noticed < ? AND tried > 0", [before]).rowcount
