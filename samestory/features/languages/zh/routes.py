"""The likeliest way through Chinese characters by dictionary words alone."""

from math import log
from typing import NamedTuple

import numpy as np

from samestory.features.characters import widen
from samestory.features.tokenising import LONGEST_RUN
from samestory.kernels import I32, I64, U32, inner, kernel, stir
from samestory.lanes import prefetch

# A slot is a fingerprint, three flags, and one more than the word's weight, or 0 for a mere prefix. A weight is the
# logarithm of a frequency in STEPS, which leaves room for the twelve digits that a frequency may have.
STEPS, WEIGHT = 1 << 18, (1 << 23) - 1
_LONGER = 1 << 23  # Longer words start so.
_SPILT = 1 << 24  # Some prefix whose home this is lies beyond the slots that are read at once.
REMOVED = 1 << 25  # Its frequency is 0, so it may not even be guessed.
_FINGERPRINT = -1 << 26
_AT_ONCE = 4


class Route(NamedTuple):
    """By character, but for the first two, which are by prefix still being followed."""

    starts: I64
    values: I64
    weights: I32  # By length first.
    scores: I64
    lengths: I64  # Of the word to take there.


def make_route(size: int) -> Route:
    starts, values, scores, lengths = np.empty((4, size + 3), np.int64)
    return Route(starts, values, np.empty((min(size, LONGEST_RUN) + 3, size), np.int32), scores, lengths)


@inner
def _extended(value: int, char: int) -> int:
    """The hash of a prefix, from that of the one before."""
    return stir(value ^ value >> 29, widen(char) + 1)


@inner
def _home(slots: I64, value: int) -> int:
    return (value >> 33 & 0x7FFFFFFF) * (len(slots) - _AT_ONCE) >> 31


@inner
def _fingerprint(value: int) -> int:
    return (value << 1 | 1) << 26


@inner
def _find_slot(slots: I64, value: int) -> int:
    """Where a prefix is or would go."""
    slot = _home(slots, value)
    while slots[slot] and slots[slot] & _FINGERPRINT != _fingerprint(value):
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@inner
def add_word(slots: I64, chars: U32, frequency: int) -> None:
    value = slot = 0
    for i in range(len(chars)):
        value = _extended(value, chars[i])
        home, slot = _home(slots, value), _find_slot(slots, value)
        slots[slot] |= _fingerprint(value) | _LONGER * (i + 1 < len(chars))
        slots[home] |= _SPILT * (not 0 <= slot - home < _AT_ONCE)
    slots[slot] = slots[slot] & ~(WEIGHT | REMOVED) | (1 + round(STEPS * log(frequency)) if frequency else REMOVED)


@inner
def _entry(slots: I64, value: int) -> int:
    """Whether a prefix is there is a coin toss, so a branch on it would cost more than the reading does."""
    home, entry = _home(slots, value), 0
    if slots[home] & _SPILT:
        return slots[_find_slot(slots, value)]  # type: ignore[no-any-return]
    for step in range(_AT_ONCE):
        slot = slots[home + step]
        entry |= slot * (slot & _FINGERPRINT == _fingerprint(value))
    return entry


@inner
def entry_of(slots: I64, chars: U32) -> int:
    value = 0
    for char in chars:
        value = _extended(value, char)
    return _entry(slots, value)


@inner
def _weigh_words(slots: I64, chars: U32, route: Route) -> None:
    """All prefixes of one length, then all of the next, so that their slots come from memory together."""
    starts, values, count, length = route.starts, route.values, len(chars), 0
    for i in range(count):
        starts[i], values[i], route.weights[2, i], route.weights[3, i] = i, 0, 0, 0
    while count:
        for i in range(count):
            values[i] = _extended(values[i], chars[np.uint32(starts[i] + length)])
            prefetch(slots, _home(slots, values[i]))
            prefetch(slots, _home(slots, values[i]) + _AT_ONCE - 1)
        length, left = length + 1, 0
        for i in range(count):
            start, entry = np.uint32(starts[i]), _entry(slots, values[i])
            route.weights[length, start], route.lengths[start] = entry & WEIGHT, length
            starts[left], values[left] = start, values[i]
            left += (entry & _LONGER != 0) & (widen(start) + length < len(chars))
        count = left


@kernel
def best_route(slots: I64, total: int, chars: U32, route: Route) -> int:
    """Fill in `route.lengths`, and return the route's log probability. Of two equal words the longer wins."""
    _weigh_words(slots, chars, route)
    scores = route.scores
    scores[len(chars)] = scores[len(chars) + 1] = scores[len(chars) + 2] = 0
    for start in range(len(chars) - 1, -1, -1):
        weight = route.weights[1, start]
        best, chosen = weight - 1 + scores[start + 1] if weight else -(1 << 62), 1
        for length in range(2, max(route.lengths[start], 3) + 1):  # Nearly always twice, which is foreseen.
            weight = route.weights[length, start]
            score = weight - 1 + scores[start + length]
            better = (weight != 0) & (score >= best)
            best, chosen = score if better else best, length if better else chosen
        scores[start], route.lengths[start] = (best if best > -(1 << 62) else scores[start + 1]) - total, chosen
    return scores[0]  # type: ignore[no-any-return]
