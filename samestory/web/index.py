"""The index: the journal, laid out for browsing in SQLite. It holds nothing of its own, so it can be thrown away."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson

from samestory.errors import StateError
from samestory.outlets import outlet
from samestory.web import prose

if TYPE_CHECKING:
    from samestory.journal import Chapter

# Raise it when the schema or the tokens change: an index of another format is built again.
FORMAT = 1
_DAY = 86_400
_RECOUNT = """
    INSERT INTO stories
    SELECT min(sequence), story, min(time), coalesce(max(time) FILTER (WHERE verdict != 'duplicate'), min(time)),
           count(*), count(DISTINCT nullif(outlet, '')), sum(verdict = 'update'), max(reversed)
    FROM articles WHERE story = ? GROUP BY story"""


class Progress(NamedTuple):
    """The last chapter filed, and the last article with a digest of its page, by which the journal is known again."""

    version: int
    sequence: int
    digest: bytes


class Index:
    """With no `path` it lasts as long as the process. Any thread may use it, and several processes may share a file."""

    def __init__(self, path: Path | None, zone: ZoneInfo, kept: timedelta) -> None:
        self._path, self._zone, self._kept_seconds = path, zone, kept.total_seconds()
        self._lock = threading.Lock()
        try:
            self._db = self._connected()
        except (sqlite3.Error, OSError) as error:
            raise StateError(f"cannot keep the index at {path}: {error}") from None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view."""
        with self._transaction("BEGIN") as db:
            yield db

    def progress(self) -> Progress:
        with self.reading() as db:
            return Progress(*db.execute("SELECT version, sequence, digest FROM progress").fetchone())

    def file(self, chapter: "Chapter", digest: bytes) -> None:
        """Add a chapter, unless it is there already."""
        articles = [article for article, _ in chapter.entries]
        titles = [prose.plain(article.get("title")) for article in articles]
        texts = [prose.body(title, prose.plain(a.get("text"))) for title, a in zip(titles, articles, strict=True)]
        words = prose.searchable([f"{title}\n{text}" for title, text in zip(titles, texts, strict=True)])
        with self._transaction("BEGIN IMMEDIATE") as db:
            if not db.execute("UPDATE progress SET version = ?1 WHERE version < ?1", [chapter.version]).rowcount:
                return
            newest = db.execute("SELECT max(time) FROM articles").fetchone()[0] or 0
            for (article, decision), text, tokens in zip(chapter.entries, texts, words, strict=True):
                moment = self._plausible(article.get("published"), chapter.clock)
                newest = max(newest, moment or chapter.clock) or time.time()
                _insert(db, chapter.version, int(moment or newest), moment is not None, decision)
                sequence = decision["sequence"]
                contents = sequence, orjson.dumps(decision), prose.excerpt(text), orjson.dumps(article)
                db.execute("INSERT INTO contents VALUES (?, ?, ?, ?)", contents)
                db.execute("INSERT INTO words (rowid, tokens) VALUES (?, ?)", [sequence, tokens])
            if chapter.entries:
                db.execute("UPDATE progress SET sequence = ?, digest = ?", [sequence, digest])
            _recount(db, {decision["story"] for _, decision in chapter.entries})
            if chapter.correction:
                _correct(db, chapter.version, chapter.correction)

    def expire(self, version: int) -> None:
        """Forget the chapters before `version`."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            stories = {story for (story,) in db.execute("SELECT story FROM articles WHERE version < ?", [version])}
            db.execute("DELETE FROM articles WHERE version < ?", [version])
            db.execute("DELETE FROM corrections WHERE version < ?", [version])
            _recount(db, stories)

    def clear(self) -> None:
        with self._transaction("BEGIN IMMEDIATE") as db:
            for table in ("words", "contents", "tallies", "outlets", "stories", "corrections", "articles"):
                db.execute(f"DELETE FROM {table}")
            db.execute("UPDATE progress SET version = 0, sequence = -1, digest = x''")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _plausible(self, published: str | None, clock: float) -> float | None:
        """A wrong date must neither pin a story to the top of the page nor sink fresh news out of sight."""
        if not published:
            return None
        date, now = datetime.fromisoformat(published), time.time()
        moment = date.replace(tzinfo=date.tzinfo or self._zone).timestamp()
        return min(moment, now) if max(clock - self._kept_seconds, _DAY) <= moment <= now + _DAY else None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._db:
                self._db.execute(begin)
                yield self._db
        except sqlite3.DatabaseError as error:
            place = f"{self._path}, which is safe to delete" if self._path else "in the temporary folder"
            raise StateError(f"cannot use the index {place}: {error}") from None

    def _connected(self) -> sqlite3.Connection:
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._path.exists() and not self._is_current(self._path):
                for ending in ("", "-wal", "-shm"):
                    Path(f"{self._path}{ending}").unlink(missing_ok=True)
        # An empty name gives a private temporary file, which SQLite removes however the process ends.
        db = sqlite3.connect(self._path or "", timeout=60, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {FORMAT}")
            db.execute("INSERT INTO progress VALUES (0, -1, x'', ?)", [str(self._zone)])
            db.commit()
        return db

    def _is_current(self, path: Path) -> bool:
        db = sqlite3.connect(path, timeout=60)
        try:
            found = db.execute("SELECT user_version, zone FROM pragma_user_version, progress").fetchone()
            return bool(found == (FORMAT, str(self._zone)))
        except sqlite3.DatabaseError:
            return False
        finally:
            db.close()


def _insert(db: sqlite3.Connection, version: int, moment: int, dated: bool, decision: dict[str, Any]) -> None:
    source = decision.get("source")
    key = outlet(source, decision.get("url"))
    name = source if source and source.strip().casefold() == key else key  # A site's name, not one edition's.
    db.execute("INSERT OR IGNORE INTO outlets VALUES (?, ?, 0)", [key, prose.plain(name) or name])
    reverses = any(change["kind"] == "reversed" for change in decision.get("changes", ()))
    row = decision["sequence"], version, decision["story"], decision["verdict"], key, moment, dated, reverses
    db.execute("INSERT INTO articles VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", row)


def _correct(db: sqlite3.Connection, version: int, correction: dict[str, Any]) -> None:
    kind, story, into = correction["correction"], correction["story"], correction["into"]
    db.execute("INSERT INTO corrections VALUES (?, ?, ?, ?, ?)", [version, kind, story, into, orjson.dumps(correction)])
    column, value = ("story", story) if kind == "merge" else ("sequence", correction["article"])
    db.execute(f"UPDATE articles SET story = ?, correction = ? WHERE {column} = ?", [into, kind, value])
    _recount(db, {story, into})


def _recount(db: sqlite3.Connection, stories: Iterable[str]) -> None:
    rows = [(story,) for story in stories]
    db.executemany("DELETE FROM stories WHERE id = ?", rows)
    db.executemany(_RECOUNT, rows)
