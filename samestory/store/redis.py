"""The store that several processes share. A commit is one MULTI, which WATCH turns down if another got in first.

A full server refuses a MULTI before it runs any of it, and one cut short in the append-only file is dropped at
start, so a commit is never half-applied. Nothing but the lease has a TTL: each commit removes a bounded amount of
what has died.
"""

import logging
import secrets
import struct
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain

import numpy as np

from samestory.article import Receipt
from samestory.errors import StateError, StoreUnavailableError
from samestory.kernels import I64
from samestory.store.compatibility import check_state
from samestory.store.interface import FORMAT, TABLES, Commit, Head, Kept, Meanwhile, Page, Postings, Table
from samestory.store.redis_journal import RedisJournal
from samestory.store.redis_link import Command, Link
from samestory.store.redis_postings import RedisPostings
from samestory.store.redis_server import Server

log = logging.getLogger(__name__)

_LEASE_MS = 2000  # Many times what a batch takes, and all that a dead holder can cost the others.
_LEASE_POLL = 0.003
_RECEIPTS_A_DELETE = 4096
_STAMP = struct.Struct("<q")  # Ends each row.
_WRITE = np.dtype([("stamp", "<i8"), ("key", "V8"), ("table", "u1")])
_RECEIPT = struct.Struct(">qq")  # Position and version open each receipt, so that the latest of a position sorts last.


class FencedError(StateError):
    """A commit has receipts from before their feed's fence: someone else has decided and published those."""


class RedisStore:
    durable = True
    remote = True

    def __init__(self, url: str, namespace: str, model: str | None) -> None:
        self._link = link = Link(url, namespace)
        self._place, self._model = f"namespace {namespace} of {link.place}", model
        self._head, self._lease, self._writes, self._fences = map(link.key, ("head", "lease", "writes", "fences"))
        self._postings, self.journal = RedisPostings(link), RedisJournal(link)
        self._holder = secrets.token_hex(8)
        self._seen: tuple[int, bytes | None] = (0, None)
        try:
            self._server = Server(link)
            self.head()
        except BaseException:
            link.close()
            raise

    def head(self) -> Head:
        version, nonce, progress, _ = self._read_head()
        if version < self._seen[0]:
            log.warning("%s has lost its last %d commits", self._place, self._seen[0] - version)
        self._seen = (version, nonce)
        return Head(version, progress)

    def _read_head(self) -> tuple[int, bytes | None, bytes, str | None]:
        fields = ("format", "model", "version", "nonce", "progress")
        found_format, model, version, nonce, progress = self._link.ask("HMGET", self._head, *fields)
        if found_format is None:
            return 0, None, b"", self._model
        check_state(self._place, int(found_format), (model or b"").decode(), self._model)
        return int(version), nonce, progress, model.decode()

    def postings(self, keys: I64) -> Postings:
        return self._postings.read(keys)

    def rows(self, table: Table, keys: Sequence[int]) -> list[bytes | None]:
        if not len(keys):
            return []
        return [row and row[: -_STAMP.size] for row in self._link.ask("HMGET", self._link.key(table), *_names(keys))]

    def receipts(self, receipts: Sequence[Receipt]) -> list[Kept | None]:
        feeds: dict[str, list[int]] = {}
        for feed, position in receipts:
            feeds.setdefault(feed, []).append(position)
        if not feeds:
            return []
        spans = (("ZRANGE", self._feed(feed), min(at), max(at), "BYSCORE") for feed, at in feeds.items())
        kept = {
            (feed, _RECEIPT.unpack_from(member)[0]): Kept(member[_RECEIPT.size :], delivered=False)
            for feed, members in zip(feeds, self._link.call(*spans), strict=True)
            for member in members
        }
        return list(map(kept.get, receipts))

    def _feed(self, feed: str) -> bytes:
        return self._link.key(f"receipts:{feed}")

    def commit(self, commit: Commit, meanwhile: Meanwhile = None) -> bool:
        self._check_fences(commit)
        with self._link.connection() as call:
            while True:
                _, _, holder = call(("UNWATCH",), ("WATCH", self._head, self._lease), ("GET", self._lease))
                version, nonce, _, model = self._read_head()
                # A server that lost its last writes counts the same versions again; the nonce tells them apart.
                if version != commit.base or (version == self._seen[0] and nonce != self._seen[1]):
                    return False
                if model is None:
                    raise StateError(f"{self._place} holds no state")
                if holder not in (None, self._me()):
                    time.sleep(_LEASE_POLL)
                    continue
                nonce = secrets.token_bytes(8)
                head = {"format": FORMAT, "model": model, "version": version + 1, "nonce": nonce}
                *_, replies = call(
                    ("MULTI",),
                    ("HSET", self._head, *chain(*head.items()), "progress", commit.progress),
                    *self._postings.writes(commit.keys, commit.entries, commit.floor),
                    *self._expiry(commit),
                    *self._row_writes(commit),
                    *self._receipt_writes(commit),
                    *self.journal.writes(commit),
                    ("EXEC",),
                    meanwhile=meanwhile,
                )
                if replies is not None:  # Else the head or only the lease has changed: look again.
                    break
        if failure := next((reply for reply in replies if isinstance(reply, Exception)), None):
            raise StateError(f"{self._place} is damaged: {failure}")
        self._seen = (version + 1, nonce)
        return True

    def _check_fences(self, commit: Commit) -> None:
        if feeds := list({feed for feed, _ in commit.receipts}):
            found = self._link.ask("ZMSCORE", self._fences, *map(self._feed, feeds))
            fences = {feed: float(fence) for feed, fence in zip(feeds, found, strict=True) if fence}
            if fences and any(position < fences.get(feed, 0) for feed, position in commit.receipts):
                raise FencedError("another consumer has taken this batch over")

    def fence(self, feed: str, end: int, may_retreat: bool = False) -> None:
        """Refuse further commits for positions before `end`. Call it before `deliver`.

        A writer that was frozen would find those receipts gone, and file articles that nobody is ever told of.
        """
        self._link.ask("ZADD", self._fences, *([] if may_retreat else ["GT"]), end, self._feed(feed))

    def _row_writes(self, commit: Commit) -> Iterator[Command]:
        """The rows, and a note of each at the end of the list of writes, which is thus in order of stamps."""
        stamp = _STAMP.pack(commit.stamp)
        for number, table in enumerate(TABLES):
            if rows := commit.rows.get(table):
                names = _names(list(rows))
                stamped = [row + stamp for row in rows.values()]
                yield ("HSET", self._link.key(table), *chain.from_iterable(zip(names, stamped, strict=True)))
                notes = np.empty(len(rows), _WRITE)
                notes["stamp"], notes["key"], notes["table"] = commit.stamp, names, number
                yield ("RPUSH", self._writes, *notes.view(f"V{_WRITE.itemsize}").tolist())

    def _expiry(self, commit: Commit) -> Iterator[Command]:
        """Delete the oldest writes' rows, if they are dead and were not written again: a few more than it adds."""
        if not commit.floor:
            return
        most = 64 + 3 * sum(map(len, commit.rows.values())) // 2
        notes = np.frombuffer(b"".join(self._link.ask("LRANGE", self._writes, 0, most)), _WRITE)
        notes = notes[: np.searchsorted(notes["stamp"], commit.floor)]
        for number, table in enumerate(TABLES):
            if names := notes["key"][notes["table"] == number].tolist():
                rows = zip(names, self._link.ask("HMGET", self._link.key(table), *names), strict=True)
                dead = [name for name, row in rows if row and _STAMP.unpack(row[-_STAMP.size :])[0] < commit.floor]
                if dead:
                    yield ("HDEL", self._link.key(table), *dead)
        if len(notes):
            yield ("LTRIM", self._writes, len(notes), -1)

    def _receipt_writes(self, commit: Commit) -> list[Command]:
        feeds: dict[str, list[int | bytes]] = {}
        for (feed, position), value in commit.receipts.items():
            feeds.setdefault(feed, []).extend((position, _RECEIPT.pack(position, commit.base) + value))
        return [("ZADD", self._feed(feed), *members) for feed, members in feeds.items()]

    def _me(self) -> bytes:
        return f"{self._holder}:{threading.get_ident()}".encode()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """The lease only spares work. A holder that outlives it is fenced like anyone else, by the version."""
        while self._link.ask("SET", self._lease, self._me(), "NX", "GET", "PX", _LEASE_MS) not in (None, self._me()):
            time.sleep(_LEASE_POLL)
        try:
            yield
        finally:
            with suppress(StoreUnavailableError), self._link.connection() as call:
                if call(("WATCH", self._lease), ("GET", self._lease))[1] == self._me():
                    call(("MULTI",), ("DEL", self._lease), ("EXEC",))

    def deliver(self, feed: str, end: int) -> None:
        # A long file leaves a million receipts, and the server serves nobody else while it deletes.
        key, reached = self._feed(feed), -1
        while reached < end:
            far = self._link.ask("ZRANGE", key, _RECEIPTS_A_DELETE, _RECEIPTS_A_DELETE)
            reached = min(end, _RECEIPT.unpack_from(far[0])[0] + 1) if far else end
            self._link.ask("ZREMRANGEBYSCORE", key, "-inf", f"({reached}")

    def undelivered(self) -> list[str]:
        """The feeds that have receipts. This walks all of the server's keys."""
        prefix, cursor, found = self._feed(""), b"0", set()
        while True:
            cursor, keys = self._link.ask("SCAN", cursor, "MATCH", prefix + b"*", "COUNT", 10_000)
            found |= {key.removeprefix(prefix).decode(errors="replace") for key in keys}
            if cursor == b"0":
                return sorted(found)

    def sync(self) -> None:
        """Return once every commit so far is on the server's disk, if it has an append-only file.

        Raises StoreUnavailableError, once, if the server has restarted or been replaced since the last call: what was
        decided in between may be lost, and must be decided again.
        """
        self._server.sync()

    def pages(self, after: int = 0) -> Iterator[Page]:
        return self.journal.pages(after)

    def page(self, article: int) -> Page | None:
        return self.journal.page(article)

    def close(self) -> None:
        self._link.close()


def _names(keys: Sequence[int]) -> list[bytes]:
    names: list[bytes] = np.array(keys, "<i8").view("V8").tolist()
    return names
