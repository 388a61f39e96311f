"""Rows in memory, which die when the floor passes the stamp of their latest write."""

from array import array
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from samestory.kernels import I64
from samestory.store.interface import PAYLOAD_BITS
from samestory.store.postings import PostingTable

_BLOCK_ROWS = 1 << PAYLOAD_BITS
_SMALL = 32  # Bytes. Most stories never have a second report, and stay within it.


class _Block(NamedTuple):
    stamp: int
    data: bytes
    bounds: Sequence[int]


class PackedRows:
    """For rows that are seldom written twice. A commit's lie end to end, since a dictionary adds 120 bytes to each."""

    def __init__(self) -> None:
        self._index = PostingTable()  # A key's last entry is its block's number and its place in the block.
        self._blocks: dict[int, _Block] = {}
        self._oldest = 0

    def read(self, keys: Sequence[int]) -> list[bytes | None]:
        entries, first = self._index.read(_scattered(keys))
        rows: list[bytes | None] = [None] * len(keys)
        found = np.flatnonzero(first[1:] > first[:-1])
        blocks, places = np.divmod(entries[first[found + 1] - 1], _BLOCK_ROWS)
        for i, block, place in zip(
            found.tolist(), map(self._blocks.get, blocks.tolist()), places.tolist(), strict=True
        ):
            if block:
                _, data, bounds = block
                rows[i] = data[bounds[place] : bounds[place + 1]]
        return rows

    def write(self, rows: Mapping[int, bytes], stamp: int) -> None:
        keys, values = list(rows), list(rows.values())
        for start in range(0, len(keys), _BLOCK_ROWS):
            number, some = self._oldest + len(self._blocks), values[start : start + _BLOCK_ROWS]
            self._blocks[number] = _Block(stamp, b"".join(some), array("I", accumulate(map(len, some), initial=0)))
            entries = np.arange(number * _BLOCK_ROWS, number * _BLOCK_ROWS + len(some))
            self._index.append(_scattered(keys[start : start + _BLOCK_ROWS]), entries, self._oldest)

    def expire(self, floor: int) -> None:
        while self._blocks and self._blocks[self._oldest].stamp < floor:
            del self._blocks[self._oldest]
            self._oldest += 1


class GrowingRows:
    """For rows that are written again and again. Once one has grown, each write frees the one before."""

    def __init__(self) -> None:
        self._small = PackedRows()
        self._grown: dict[int, bytes] = {}
        self._writes: deque[tuple[int, list[int]]] = deque()
        self._rewrites: dict[int, int] = {}  # How many of a key's writes in `_writes` are out of date.

    def read(self, keys: Sequence[int]) -> list[bytes | None]:
        return list(map(self._grown.get, keys, self._small.read(keys)))

    def write(self, rows: Mapping[int, bytes], stamp: int) -> None:
        grown = {key: row for key, row in rows.items() if len(row) > _SMALL or key in self._grown}
        self._small.write({key: row for key, row in rows.items() if key not in grown}, stamp)
        for key in grown.keys() & self._grown.keys():
            self._rewrites[key] = self._rewrites.get(key, 0) + 1
        self._grown.update(grown)
        if grown:
            self._writes.append((stamp, list(grown)))

    def expire(self, floor: int) -> None:
        self._small.expire(floor)
        while self._writes and self._writes[0][0] < floor:
            for key in self._writes.popleft()[1]:
                later = self._rewrites.pop(key, 0)
                if later > 1:
                    self._rewrites[key] = later - 1
                elif not later:
                    del self._grown[key]


def _scattered(keys: Sequence[int]) -> I64:
    """Article numbers would all have one home. An odd factor maps no two keys to one."""
    return np.array(keys, np.int64) * 0x2545F4914F6CDD1D
