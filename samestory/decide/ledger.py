"""Which arrivals were decided before: our own retries, known by their receipts, and the producer's repeats."""

import re
import struct
from typing import Any

import orjson

from samestory.article import Article, Receipt
from samestory.compression import compress, decompress
from samestory.decide.batches import Batch
from samestory.decide.progress import Progress
from samestory.decision import Outcome
from samestory.identity import given_id
from samestory.store.interface import Kept, Store

# In the table of decisions, an article's digest leads to when it was last seen and to its line in a sheaf: a batch
# of decisions compressed together, which takes a third of the room that they would take alone.
_POINTER = struct.Struct("<qqB")
_SHEAF = 256
_REPLAYED = re.compile(rb'"replayed":\w+')
_DIGEST = struct.Struct("<q")


def _outcome(json: bytes, article: Article, replayed: bool) -> Outcome:
    """From a stored decision. Its own `replayed` comes before any field that passes through."""
    if replayed:
        json = _REPLAYED.sub(b'"replayed":true', json, 1)
    fields: dict[str, Any] = orjson.loads(json)
    return Outcome(json, fields["verdict"], fields["story"], fields["replayed"], article)


class Ledger:
    """What the store knows of a batch's arrivals from `start` on, and what is to be stored of them."""

    def __init__(self, store: Store, batch: Batch, start: int) -> None:
        self._batch, self._durable = batch, store.durable
        self.receipts: dict[Receipt, bytes] = {}
        # A number in place of a decision is the fresh arrival that will have it.
        self._decisions: dict[int, tuple[int, bytes | int]] = {}  # To store, as `stored_decisions` returns them.
        self._repeats: dict[int, bytes | int] = {}
        self._judged: dict[int, Outcome] = {}
        self._kept: dict[int, Kept] = {}
        left = [i for i in batch.articles if i >= start]
        held = {i: receipt for i in left if (receipt := batch.arrivals[i].receipt)} if store.durable else {}
        for i, kept in zip(held, store.receipts(list(held.values())) if held else [], strict=True):
            # A pipe, or a file that was written again, has other articles under the same receipts.
            if kept and _DIGEST.unpack_from(kept.value)[0] == batch.digests[i]:
                self._kept[i] = Kept(kept.value[_DIGEST.size :], kept.delivered)
        self._named = {batch.digests[i] for i in left if given_id(batch.articles[i])}
        self._stored = stored_decisions(store, list(self._named))

    def is_fresh(self, arrival: int, progress: Progress) -> bool:
        """Whether it needs judging, as the next article of `progress`. If not, `outcome` will answer it."""
        kept, digest = self._kept.get(arrival), self._batch.digests[arrival]
        if kept and not kept.delivered:
            return False
        seen, decision = self._decisions.get(digest) or self._stored.get(digest) or (-1, b"")
        if seen >= progress.floor:
            self._repeats[arrival] = decision
            # A feed may list an item for longer than the window, and it must not be news again.
            if 2 * seen < progress.floor + progress.count:
                self._decisions[digest] = progress.count, decision
        elif not kept and digest in self._named:
            self._decisions[digest] = progress.count, arrival
        return seen < progress.floor and not kept

    def record(self, arrival: int, outcome: Outcome) -> None:
        """Of a fresh arrival."""
        self._judged[arrival] = outcome
        self._receipt(arrival, outcome.json)

    def outcome(self, arrival: int) -> Outcome:
        if known := self._judged.get(arrival) or self._batch.rejections.get(arrival):
            return known
        kept, article = self._kept.get(arrival), self._batch.articles[arrival]
        if kept:
            return _outcome(kept.value, article, replayed=kept.delivered)
        outcome = _outcome(self._json(self._repeats[arrival]), article, replayed=True)
        self._receipt(arrival, outcome.json)
        return outcome

    def _json(self, decision: bytes | int) -> bytes:
        return decision if isinstance(decision, bytes) else self._judged[decision].json

    def _receipt(self, arrival: int, json: bytes) -> None:
        if self._durable and (receipt := self._batch.arrivals[arrival].receipt):
            self.receipts[receipt] = _DIGEST.pack(self._batch.digests[arrival]) + json

    def rows(self, version: int) -> dict[int, bytes]:
        return decision_rows({key: (seen, self._json(made)) for key, (seen, made) in self._decisions.items()}, version)


def stored_decisions(store: Store, digests: list[int]) -> dict[int, tuple[int, bytes]]:
    """By digest: the count of articles when it was last seen, and its decision."""
    rows = store.rows("decisions", digests) if digests else []
    pointers = {digest: _POINTER.unpack(row) for digest, row in zip(digests, rows, strict=True) if row}
    if not pointers:
        return {}
    keys = list({key for _, key, _ in pointers.values()})
    sheaves = {
        key: decompress(row).split(b"\n") for key, row in zip(keys, store.rows("decisions", keys), strict=True) if row
    }
    return {digest: (seen, sheaves[key][line]) for digest, (seen, key, line) in pointers.items() if key in sheaves}


def decision_rows(decisions: dict[int, tuple[int, bytes]], version: int) -> dict[int, bytes]:
    """A sheaf's key is made from the commit's version, so it is as unlikely to be a digest as any number."""
    rows, items = {}, list(decisions.items())
    for start in range(0, len(items), _SHEAF):
        key, sheaf = version << 28 | start, items[start : start + _SHEAF]
        rows[key] = compress(b"\n".join([json for _, (_, json) in sheaf]))
        for line, (digest, (seen, _)) in enumerate(sheaf):
            rows[digest] = _POINTER.pack(seen, key, line)
    return rows
