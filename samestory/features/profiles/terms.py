"""An article's heaviest terms."""

from samestory.features.profiles.layout import (
    COUNT_SHIFT,
    TERM_SHIFT,
    ZONE_SHIFT,
    role_of,
    weight_of,
    zone_of,
)
from samestory.features.profiles.units import is_term
from samestory.kernels import I32, inner

MOST_TERMS = 96
LEVELS = 256  # Terms are sorted by counting, on their weight in quarters.


@inner
def table_size(items: int) -> int:
    """A power of two that leaves a hash table at most half full."""
    size = 64
    while size < 2 * items:
        size *= 2
    return size


@inner
def _level(term: int) -> int:
    return LEVELS - 1 - min(LEVELS - 1, int(4 * weight_of(term)))


@inner
def pick_terms(units: I32, room: I32, out: I32) -> int:
    """Write the terms to `out` and return their number. `room` has LEVELS + 5 words for each unit, and 64 more."""
    size = table_size(len(units))
    places, table, distinct = room[:LEVELS], room[LEVELS : LEVELS + size], room[LEVELS + size :]
    for i in range(LEVELS + size):
        room[i] = 0
    count = 0
    for unit in units:
        if not is_term(unit):
            continue
        slot = ((unit >> TERM_SHIFT) * 0x9E3779B1 >> 12) & (size - 1)
        while table[slot] and (distinct[table[slot] - 1] ^ unit) >> TERM_SHIFT:
            slot = (slot + 1) & (size - 1)
        if not table[slot]:
            distinct[count] = unit
            count += 1
            table[slot] = count
            continue
        term = distinct[table[slot] - 1]
        term += ((term >> COUNT_SHIFT) & 7 < 7) << COUNT_SHIFT
        term += max(0, zone_of(unit) - zone_of(term)) << ZONE_SHIFT
        distinct[table[slot] - 1] = term + max(0, role_of(unit) - role_of(term))
    for term in distinct[:count]:
        places[_level(term)] += 1
    before = 0
    for level in range(LEVELS):
        places[level], before = before, before + places[level]
    for term in distinct[:count]:
        level = _level(term)
        if places[level] < MOST_TERMS:
            out[places[level]] = term
        places[level] += 1
    return min(count, MOST_TERMS)
