"""Posting lists in Redis, several to a bucket, because a field of a hash costs four times what a short list does.

The buckets are the fields of one hash, and grow in number by linear hashing (Litwin, 1980), so that a look-up
moves as few bytes in a window of a million articles as in one of a thousand. A bucket is a run of 64-bit words:
a key, its entries with the last one's bits inverted, the next key, and so on. Buckets are merged on the client,
which has just read nearly all of those that it writes.
"""

import secrets
import struct
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from samestory.kernels import I64, distinct, kernel
from samestory.store.interface import PAYLOAD_BITS, POSTING_CAP, Postings
from samestory.store.redis_link import Command, Link

_BUCKET_WORDS = 16  # On average. Larger buckets save memory, and cost time and disk writes.
_FIELDS_A_READ = 1024
_SHAPE = b"shape"  # Longer than a bucket's name.
_SHAPE_LAYOUT = struct.Struct("<4q")
_TORN = -1  # In place of the nonce: another writer committed in the middle of a read.
_NOTHING = np.zeros(0, np.int64)


class _Shape(NamedTuple):
    buckets: int = 1024
    words: int = 0
    swept: int = 0  # The bucket where the sweep goes on.
    nonce: int = 0  # New with each write, so equal shapes mean equal buckets.


class _Buckets(NamedTuple):
    """Bucket `numbers[i]` is `words[first[i]:first[i + 1]]`."""

    shape: _Shape
    numbers: I64
    first: I64
    words: I64


class RedisPostings:
    def __init__(self, link: Link) -> None:
        self._link, self._key = link, link.key("postings")
        self._last_read = _Buckets(_Shape(), _NOTHING, np.zeros(1, np.int64), _NOTHING)
        self._count = _Shape().buckets  # Of buckets, as far as we know.

    def read(self, keys: I64) -> Postings:
        count = self._count
        while True:
            numbers, homes = np.unique(_homes(keys, count), return_inverse=True)
            found = self._fetch(numbers)
            if found.shape.buckets == count:  # Else another writer has split some, and keys may have moved.
                break
            count = found.shape.buckets
        self._last_read, self._count = found, count
        entries, first = np.empty(len(keys) * POSTING_CAP, np.int64), np.zeros(len(keys) + 1, np.int64)
        _find(found.words, found.first, homes, keys, entries, first)
        return Postings(entries[: first[-1]], first)

    def writes(self, keys: I64, entries: I64, floor: int) -> list[Command]:
        """The commands that append these entries. They hold only if nobody else commits first."""
        old = self._fetch(_NOTHING).shape
        self._count = count = max(old.buckets, old.words // _BUCKET_WORDS)
        added = np.arange(old.buckets, count)
        # A bucket sheds its dead whenever it is written. The sweep is for those that no key comes to.
        swept = (old.swept + np.arange(16 + len(keys) // 64 if floor else 0)) % old.buckets
        homes = _homes(keys, count)
        order = np.argsort(homes << 32 | np.arange(len(keys)))  # Stable, and quicker than kind="stable".
        targets = distinct(np.concatenate([homes, added, _fold(added, old.buckets), swept]))
        parents = _fold(targets, old.buckets)
        sources, at = self._gather(parents, old)
        words, first = np.empty(len(sources.words) + 2 * len(keys), np.int64), np.zeros(len(targets) + 1, np.int64)
        arrivals = np.searchsorted(homes[order], np.append(targets, count))
        before = np.where(targets == parents, np.diff(sources.first)[at], 0)
        news = (arrivals, keys[order], entries[order])
        _merge(sources.words, sources.first, at, targets, count, *news, floor << PAYLOAD_BITS, words, first)
        sizes = np.diff(first)
        shape = _Shape(count, old.words + int(first[-1] - before.sum()), old.swept + len(swept), secrets.randbits(63))
        data = words[: first[-1]].tobytes()
        pairs: list[Any] = [_SHAPE, _SHAPE_LAYOUT.pack(*shape)] * (1 + np.count_nonzero(sizes))
        pairs[2::2] = _names(targets[sizes > 0])
        pairs[3::2] = [data[start:end] for start, end in pairwise((8 * distinct(first)).tolist())]
        emptied = _names(targets[(sizes == 0) & (before > 0)])
        writing: Command = ("HSET", self._key, *pairs)
        return [writing, ("HDEL", self._key, *emptied)] if emptied else [writing]

    def _gather(self, numbers: I64, shape: _Shape) -> tuple[_Buckets, I64]:
        """Buckets that include these, and the index of each among them. Those just read are not read again."""
        known = self._last_read
        if known.shape != shape or not len(known.numbers):
            wanted, at = np.unique(numbers, return_inverse=True)
            return self._fetch(wanted), at
        at = np.searchsorted(known.numbers, numbers).clip(max=len(known.numbers) - 1)
        missing = known.numbers[at] != numbers
        wanted, at[missing] = np.unique(numbers[missing], return_inverse=True)
        at[missing] += len(known.numbers)
        more = self._fetch(wanted)
        first = np.concatenate([known.first[:-1], more.first + len(known.words)])
        return _Buckets(more.shape, np.append(known.numbers, wanted), first, np.append(known.words, more.words)), at

    def _fetch(self, numbers: I64) -> _Buckets:
        """In several commands, so that we read one's reply while the server makes the next."""
        names = [_SHAPE, *_names(numbers), _SHAPE]
        starts = range(0, len(names), _FIELDS_A_READ)
        parts: list[Command] = [("HMGET", self._key, *names[at : at + _FIELDS_A_READ]) for at in starts]
        before, *values, after = [value or b"" for reply in self._link.call(*parts) for value in reply]
        shape = _Shape(*_SHAPE_LAYOUT.unpack(after)) if after else _Shape()
        shape = shape if before == after else shape._replace(nonce=_TORN)
        first = np.zeros(len(values) + 1, np.int64)
        first[1:] = np.fromiter(map(len, values), np.int64, len(values)).cumsum() // 8
        return _Buckets(shape, numbers, first, np.frombuffer(bytearray().join(values), "<i8"))


def _names(numbers: I64) -> list[bytes]:
    names: list[bytes] = numbers.astype("<u4").view("V4").tolist()
    return names


def _fold(hashes: I64, count: int) -> I64:
    """The bucket of each hash among `count`: its low bits, less the top one where that bucket is yet to be made."""
    span = 1 << (count - 1).bit_length()
    low = hashes & (span - 1)
    return np.where(low < count, low, low - span // 2)


def _homes(keys: I64, count: int) -> I64:
    return _fold(keys ^ (keys >> 32), count)


@kernel
def _find(words: I64, bucket_first: I64, homes: I64, keys: I64, entries: I64, first: I64) -> None:
    found = 0
    for i in range(len(keys)):
        at = bucket_first[homes[i]]
        while at < bucket_first[homes[i] + 1]:
            end = at + 1
            while words[end] >= 0:
                end += 1
            if words[at] == keys[i]:
                for j in range(at + 1, end + 1):
                    entries[found] = words[j] if j < end else ~words[j]
                    found += 1
                break
            at = end + 1
        first[i + 1] = found


@kernel
def _merge(
    old: I64,
    old_first: I64,
    sources: I64,
    targets: I64,
    count: int,
    arrivals: I64,
    keys: I64,
    entries: I64,
    least: int,
    words: I64,
    first: I64,
) -> None:
    """Make each target from its source's live lists that belong there, and its own arrivals. Uses up `entries`."""
    span = 1
    while span < count:
        span *= 2
    written = 0
    for t in range(len(targets)):
        at, stop, fresh = old_first[sources[t]], old_first[sources[t] + 1], arrivals[t]
        while at < stop or fresh < arrivals[t + 1]:
            if at < stop:
                key, start = old[at], at + 1
                at = start
                while old[at] >= 0:
                    at += 1
                at += 1
                home = (key ^ (key >> 32)) & (span - 1)
                if (home if home < count else home - span // 2) != targets[t]:
                    continue
                scan = fresh
            else:
                key, start, scan = keys[fresh], at, fresh
                fresh += 1
                if entries[scan] < 0:
                    continue
            end = written + 1
            for j in range(start, at):
                entry = old[j] if old[j] >= 0 else ~old[j]
                if entry >= least:
                    words[end] = entry
                    end += 1
            for j in range(scan, arrivals[t + 1]):
                if keys[j] == key:
                    words[end], entries[j] = entries[j], -1
                    end += 1
            excess = end - written - 1 - POSTING_CAP
            if excess > 0:
                end -= excess
                for j in range(written + 1, end):
                    words[j] = words[j + excess]
            if end > written + 1:
                words[written], words[end - 1] = key, ~words[end - 1]
                written = end
        first[t + 1] = written
