"""Bounded posting lists in two flat arrays: a hash table of keys, and an arena for lists of several entries."""

from typing import Any

import numpy as np

from samestory.kernels import I64, kernel
from samestory.store.interface import PAYLOAD_BITS, POSTING_CAP, Postings

# A slot is a key and a cell. Cell 0 is an empty slot, a positive cell is a lone entry plus one, and a negative
# cell is -(arena offset << 8 | length). Most keys are rare, so most lists never reach the arena.
_FULLEST = 0.82  # Linear probing stays within a cache line or two up to here.
_EMPTIEST = 0.6


class PostingTable:
    def __init__(self) -> None:
        self._slots = np.zeros((0, 2), np.int64)
        self._arena = np.zeros(0, np.int64)
        self._used = np.zeros(2, np.int64)  # Slots and arena entries.

    def read(self, keys: I64) -> Postings:
        first = np.zeros(len(keys) + 1, np.int64)
        if not len(self._slots):
            return Postings(np.zeros(0, np.int64), first)
        entries = np.empty(len(keys) * POSTING_CAP, np.int64)
        _read(self._slots, self._arena, keys, _cells(self._slots, keys), entries, first)
        return Postings(entries[: first[-1]], first)

    def append(self, keys: I64, entries: I64, floor: int) -> None:
        slots, held = self._used.tolist()
        if slots + len(keys) >= _FULLEST * len(self._slots) or held + POSTING_CAP * len(keys) > len(self._arena):
            self._rebuild(floor << PAYLOAD_BITS, len(keys))
        _cells(self._slots, keys)  # Only to draw the slots into the cache.
        _append(self._slots, self._arena, self._used, keys, entries)

    def _rebuild(self, least: int, coming: int) -> None:
        """Copy what is alive into arrays sized for it. This is the only place where dead entries go."""
        lists, held = _count_alive(self._slots, self._arena, least)
        slots = np.zeros((int((lists + 2 * coming + 64) / _EMPTIEST), 2), np.int64)
        # Pages of the arena that are never written cost no memory.
        arena = np.empty(3 * held + len(slots) + 2 * POSTING_CAP * coming, np.int64)
        self._used[:] = 0
        _copy_alive(self._slots, self._arena, least, slots, arena, self._used)
        self._slots, self._arena = slots, arena


@kernel
def _home(key: int, size: int) -> Any:
    """Slots are in the order of their keys' top bits, so that a rebuild walks both tables from end to end."""
    return (((key >> 33) & 0x7FFFFFFF) * size) >> 31


@kernel
def _slot(slots: I64, key: int) -> Any:
    at = _home(key, len(slots))
    while slots[at, 1] != 0 and slots[at, 0] != key:
        at = at + 1 if at + 1 < len(slots) else 0
    return at


@kernel
def _cells(slots: I64, keys: I64) -> I64:
    """The cell in each key's first slot. This loop has no branch, so its cache misses overlap."""
    cells = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        cells[i] = slots[_home(keys[i], len(slots)), 1]
    return cells


@kernel
def _capacity(length: int) -> int:
    return 2 if length <= 2 else 4 if length <= 4 else 10 if length <= 10 else POSTING_CAP


@kernel
def _read(slots: I64, arena: I64, keys: I64, cells: I64, entries: I64, first: I64) -> None:
    for i in range(len(keys)):
        if cells[i] != 0:
            cells[i] = slots[_slot(slots, keys[i]), 1]
        first[i + 1] = first[i] + (-cells[i] & 0xFF if cells[i] < 0 else min(cells[i], 1))
    for i in range(len(keys)):
        if cells[i] != 0:
            entries[first[i]] = cells[i] - 1 if cells[i] > 0 else arena[-cells[i] >> 8]
    for i in range(len(keys)):
        for j in range(1, first[i + 1] - first[i]):
            entries[first[i] + j] = arena[(-cells[i] >> 8) + j]


@kernel
def _append(slots: I64, arena: I64, used: I64, keys: I64, entries: I64) -> None:
    for i in range(len(keys)):
        at = _slot(slots, keys[i])
        cell = slots[at, 1]
        if cell == 0:
            slots[at, 0], slots[at, 1] = keys[i], entries[i] + 1
            used[0] += 1
            continue
        start, length = -cell >> 8, -cell & 0xFF
        if cell > 0:
            start, length = used[1], 1
            arena[start] = cell - 1
            used[1] += _capacity(2)
        elif length == POSTING_CAP:
            length -= 1
            for j in range(length):
                arena[start + j] = arena[start + j + 1]
        elif length == _capacity(length):
            for j in range(length):
                arena[used[1] + j] = arena[start + j]
            start = used[1]
            used[1] += _capacity(length + 1)
        arena[start + length] = entries[i]
        slots[at, 1] = -(start << 8 | (length + 1))


@kernel
def _alive(arena: I64, cell: int, least: int) -> Any:
    if cell >= 0:
        return 1 if cell > least else 0
    start, length = -cell >> 8, -cell & 0xFF
    dead = 0
    while least > 0 and dead < length and arena[start + dead] < least:
        dead += 1
    return length - dead


@kernel
def _count_alive(slots: I64, arena: I64, least: int) -> tuple[int, int]:
    lists = held = 0
    for at in range(len(slots)):
        length = _alive(arena, slots[at, 1], least)
        lists += length > 0
        held += _capacity(length) if length > 1 else 0
    return lists, held


@kernel
def _copy_alive(slots: I64, arena: I64, least: int, new_slots: I64, new_arena: I64, used: I64) -> None:
    for at in range(len(slots)):
        cell = slots[at, 1]
        length = _alive(arena, cell, least)
        if length == 0:
            continue
        if cell < 0:
            start = (-cell >> 8) + (-cell & 0xFF) - length
            cell = arena[start] + 1
            if length > 1:
                for j in range(length):
                    new_arena[used[1] + j] = arena[start + j]
                cell = -(used[1] << 8 | length)
                used[1] += _capacity(length)
        to = _slot(new_slots, slots[at, 0])
        new_slots[to, 0], new_slots[to, 1] = slots[at, 0], cell
        used[0] += 1
