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


class LooseRows:
    """For rows that are written again and again: each write frees the one before."""

    def __init__(self) -> None:
        self._values: dict[int, bytes] = {}
        self._writes: deque[tuple[int, list[int]]] = deque()
        self._rewrites: dict[int, int] = {}  # How many of a key's writes in `_writes` are out of date.

    def read(self, keys: Sequence[int]) -> list[bytes | None]:
        return list(map(self._values.get, keys))

    def write(self, rows: Mapping[int, bytes], stamp: int) -> None:
        for key in rows.keys() & self._values.keys():
            self._rewrites[key] = self._rewrites.get(key, 0) + 1
        self._values.update(rows)
        if rows:
            self._writes.append((stamp, list(rows)))

    def expire(self, floor: int) -> None:
        while self._writes and self._writes[0][0] < floor:
            for key in self._writes.popleft()[1]:
                later = self._rewrites.pop(key, 0)
                if later > 1:
                    self._rewrites[key] = later - 1
                elif not later:
                    del self._values[key]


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
            self._blocks[number] = _Block(stamp, b"".join(some), array("q", accumulate(map(len, some), initial=0)))
            entries = np.arange(number * _BLOCK_ROWS, number * _BLOCK_ROWS + len(some))
            self._index.append(_scattered(keys[start : start + _BLOCK_ROWS]), entries, self._oldest)

    def expire(self, floor: int) -> None:
        while self._blocks and self._blocks[self._oldest].stamp < floor:
            del self._blocks[self._oldest]
            self._oldest += 1


def _scattered(keys: Sequence[int]) -> I64:
    """Article numbers would all have one home. An odd factor maps no two keys to one."""
    return np.array(keys, np.int64) * 0x2545F4914F6CDD1D
