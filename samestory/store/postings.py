"""Bounded posting lists in two flat arrays: a hash table of keys, and an arena for lists of several entries."""

from typing import Any

import numpy as np

from samestory.kernels import I64, inner, kernel
from samestory.lanes import prefetch
from samestory.store.interface import PAYLOAD_BITS, POSTING_CAP, Postings

# A slot is a key and a cell. Cell 0 is an empty slot, a positive cell is a lone entry plus one, and a negative
# cell is -(arena offset << 8 | length). Most keys are rare, so most lists never reach the arena.
# Keys stand in order, each at its home or pushed on past it. So a search for one that is absent ends as soon as a
# search for one that is present, the table can be fuller, and a rebuild walks both tables from end to end.
_FULLEST, _EMPTIEST = 0.9, 0.72
_SPARE = 1024  # Slots past the last home, to begin with.
_CAPACITY = np.array([0, 0, 2, *[4] * 2, *[10] * 6, *[POSTING_CAP] * (POSTING_CAP - 10)])  # In the arena, by length.
_AHEAD = 16  # Keys whose slots are on their way from memory.


class PostingTable:
    def __init__(self) -> None:
        self._slots, self._homes = np.zeros((1, 2), np.int64), 0
        self._arena = np.zeros(0, np.int64)
        self._used = np.zeros(2, np.int64)  # Slots and arena entries.

    def read(self, keys: I64) -> Postings:
        return Postings(*_read(self._slots, self._homes, self._arena, keys))

    def append(self, keys: I64, entries: I64, floor: int) -> None:
        done = 0
        while (done := _append(self._slots, self._homes, self._arena, self._used, keys, entries, done)) < len(keys):
            if self._used[1] + POSTING_CAP > len(self._arena):
                self._arena.resize(len(self._arena) * 9 // 8 + 64 * POSTING_CAP, refcheck=False)
            else:
                self._rebuild(floor << PAYLOAD_BITS, len(keys) - done)

    def _rebuild(self, least: int, coming: int) -> None:
        """Copy what is alive into arrays sized for it. This is the only place where dead entries go."""
        lists, held = _count_alive(self._slots, self._arena, least)
        arena, homes, spare = np.empty(held * 9 // 8, np.int64), int((lists + coming + 64) / _EMPTIEST), _SPARE
        while True:
            slots, used = np.zeros((homes + spare, 2), np.int64), np.zeros(2, np.int64)
            if _copy_alive(self._slots, self._arena, least, slots[: homes + spare // 2], homes, arena, used):
                break
            spare *= 4
        self._slots, self._homes, self._arena, self._used = slots, homes, arena, used


@inner
def _home(key: int, homes: int) -> int:
    return ((key >> 33) + (1 << 30)) * homes >> 31


@inner
def _slot(slots: I64, homes: int, keys: I64, i: int) -> int:
    """Where key number `i` is or belongs. The last slot is always empty."""
    later = _home(keys[min(i + _AHEAD, len(keys) - 1)], homes)
    prefetch(slots, later)
    prefetch(slots, later + 4)
    at = _home(keys[i], homes)
    while (slots[at, 1] != 0) & (slots[at, 0] < keys[i]):
        at += 1
    return at


@kernel
def _read(slots: I64, homes: int, arena: I64, keys: I64) -> tuple[I64, I64]:
    cells, first = np.empty(len(keys), np.int64), np.zeros(len(keys) + 1, np.int64)
    for i in range(len(keys)):
        at = _slot(slots, homes, keys, i)
        cells[i] = cell = slots[at, 1] * (slots[at, 0] == keys[i])
        first[i + 1] = first[i] + (-cell & 0xFF if cell < 0 else min(cell, 1))
    entries = np.empty(first[-1], np.int64)
    for i in range(len(keys)):
        later = max(0, -cells[min(i + 2 * _AHEAD, len(keys) - 1)])
        for step in range(3):
            prefetch(arena, (later >> 8) + (later & 0xFF) * step // 2)
        if cells[i] > 0:
            entries[first[i]] = cells[i] - 1
        else:
            for j in range(first[i + 1] - first[i]):
                entries[first[i] + j] = arena[(-cells[i] >> 8) + j]
    return entries, first


@inner
def _insert(slots: I64, at: int, key: int, cell: int) -> bool:
    """Push the slots from `at` on up to the next empty one. False if that is the last."""
    gap = at
    while slots[gap, 1]:
        gap += 1
    if gap == len(slots) - 1:
        return False
    for i in range(gap, at, -1):
        slots[i, 0], slots[i, 1] = slots[i - 1, 0], slots[i - 1, 1]
    slots[at, 0], slots[at, 1] = key, cell
    return True


@kernel
def _append(slots: I64, homes: int, arena: I64, used: I64, keys: I64, entries: I64, done: int) -> int:
    """Go on from key number `done` until the slots or the arena are full, and return how far that is."""
    for i in range(done, len(keys)):
        at = _slot(slots, homes, keys, i)
        cell = slots[at, 1] * (slots[at, 0] == keys[i])
        if cell == 0:
            if used[0] >= _FULLEST * homes or not _insert(slots, at, keys[i], entries[i] + 1):
                return i
            used[0] += 1
            continue
        if used[1] + POSTING_CAP > len(arena):
            return i
        start, length = -cell >> 8, -cell & 0xFF
        if cell > 0:
            start, length = used[1], 1
            arena[start] = cell - 1
            used[1] += _CAPACITY[2]
        elif length == POSTING_CAP:
            length -= 1
            for j in range(POSTING_CAP - 1):
                arena[start + j] = arena[start + j + 1]
        elif length == _CAPACITY[length]:
            for j in range(length):
                arena[used[1] + j] = arena[start + j]
            start = used[1]
            used[1] += _CAPACITY[length + 1]
        arena[start + length] = entries[i]
        slots[at, 1] = -(start << 8 | (length + 1))
    return len(keys)


@inner
def _alive(arena: I64, cell: int, least: int) -> Any:
    start, length = -cell >> 8, (-cell & 0xFF) * (cell < 0)
    dead = 0
    while least > 0 and dead < length and arena[start + dead] < least:
        dead += 1
    return length - dead + (cell > least)


@kernel
def _count_alive(slots: I64, arena: I64, least: int) -> tuple[int, int]:
    lists = held = 0
    for at in range(len(slots)):
        length = _alive(arena, slots[at, 1], least)
        lists, held = lists + (length > 0), held + _CAPACITY[length]
    return lists, held


@kernel
def _copy_alive(slots: I64, arena: I64, least: int, new_slots: I64, homes: int, new_arena: I64, used: I64) -> bool:
    """False if the keys are pushed past the end."""
    to = -1
    for at in range(len(slots)):
        prefetch(arena, max(0, -slots[min(at + 4 * _AHEAD, len(slots) - 1), 1]) >> 8)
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
                used[1] += _CAPACITY[length]
        to = max(to + 1, _home(slots[at, 0], homes))
        if to == len(new_slots):
            return False
        new_slots[to, 0], new_slots[to, 1] = slots[at, 0], cell
        used[0] += 1
    return True
