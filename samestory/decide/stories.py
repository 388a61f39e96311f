"""The stories that one commit touches, between the store's rows and the judging kernel's table."""

import struct
from collections.abc import Iterable

import numpy as np

from samestory.decide.summaries import ARTICLES, KEY, SUMMARY, SUMMARY_SIZE, WIDTH
from samestory.kernels import I32
from samestory.store.interface import Store

# A row is the story's words up to the end of its summary, then a word for each outlet. The row of a story that was
# merged away is the key of the story that took it in, alone.
_KEY = struct.Struct("<q")
_EMPTY = bytes(4 * WIDTH)


class Stories:
    def __init__(self, store: Store, keys: Iterable[int]) -> None:
        self.keys: list[int] = []  # By index.
        self.index: dict[int, int] = {}  # A story that was merged away has the index of the one that remains.
        self._rows: list[bytes] = []
        self._outlets: dict[int, set[int]] = {}
        self._forwards: dict[int, bytes] = {}
        self._load(store, list(dict.fromkeys(keys)), set())

    def _load(self, store: Store, keys: list[int], passed: set[int]) -> None:
        moved = {}
        for key, row in zip(keys, store.rows("stories", keys) if keys else [], strict=True):
            if row and len(row) == _KEY.size:
                moved[key] = _KEY.unpack(row)[0]
            else:
                self.index[key] = len(self.keys)
                self.keys.append(key)
                self._rows.append(row or _KEY.pack(key) + _EMPTY[8 : 4 * SUMMARY])
        if moved:
            passed |= moved.keys()
            self._load(store, list(set(moved.values()) - self.index.keys() - passed), passed)
            for key in moved:
                target = key
                for _ in moved:
                    target = moved.get(target, target)
                self.index[key] = self.index[target] if target in self.index else self.opening(target)

    def opening(self, key: int) -> int:
        """The index of the story that an article with this digest would open."""
        index = self.index.setdefault(key, len(self.keys))
        if index == len(self.keys) or self.keys[index] != key:
            index = self.index[key] = len(self.keys)
            self.keys.append(key)
            self._rows.append(_KEY.pack(key) + _EMPTY[8 : 4 * SUMMARY])
        return index

    def table(self) -> I32:
        """Past a summary's end, a row of the table holds leftovers."""
        rows = bytearray().join([row[: 4 * WIDTH].ljust(4 * WIDTH) for row in self._rows])
        return np.frombuffer(rows, np.int32).reshape(-1, WIDTH)

    def outlets(self, index: int) -> set[int]:
        """Change the set to change the story."""
        if index not in self._outlets:
            words = memoryview(self._rows[index]).cast("i")
            self._outlets[index] = set(words[SUMMARY + words[SUMMARY_SIZE] :])
        return self._outlets[index]

    def cover(self, index: int, outlet: int, is_first: bool) -> int:
        """Count an article's outlet in, and return the story's number of outlets."""
        if is_first:
            self._outlets[index] = set()
        outlets = self.outlets(index)
        if outlet:
            outlets.add(outlet)
        return len(outlets)

    def merge(self, table: I32, index: int, into: int) -> None:
        table[into, ARTICLES] += table[index, ARTICLES]
        self.outlets(into).update(self.outlets(index))
        del self._outlets[index]
        self._forwards[self.keys[index]] = table[into, KEY : KEY + 2].tobytes()

    def split(self, table: I32, index: int, new: int, outlet: int) -> None:
        """The old story keeps the outlet, which may have had other articles in it."""
        table[index, ARTICLES] -= 1
        table[new, ARTICLES] = 1
        self.outlets(index)
        self.cover(new, outlet, is_first=True)

    def changed(self, table: I32) -> dict[int, bytes]:
        """The rows of the stories whose outlets were touched."""
        data, sizes, rows = table.tobytes(), table[:, SUMMARY_SIZE].tolist(), {}
        for index, outlets in self._outlets.items():
            start = 4 * WIDTH * index
            words = data[start : start + 4 * (SUMMARY + sizes[index])]
            rows[self.keys[index]] = words + struct.pack(f"<{len(outlets)}i", *outlets)
        return rows | self._forwards
