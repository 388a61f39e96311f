"""Each article's few likeliest matches, from the posting lists of its keys and from its own batch."""

from typing import NamedTuple

import numpy as np

from samestory.features.profiles.keys import BAND, COPY, NAME, NEIGHBOUR, PAIR, REVISION, TERM, Keys
from samestory.features.profiles.layout import count_bits
from samestory.features.profiles.terms import table_size
from samestory.kernels import I32, I64, Bools, inner, kernel
from samestory.store.interface import PAYLOAD_BITS, POSTING_CAP, Postings, Store

# The near ones are the best by their score, which favours recent articles, as the news does. The far ones are the
# best of those that some term's list no longer reaches.
_NEAR, _FAR = 8, 2
CANDIDATES = _NEAR + _FAR
# Shared terms add up to an estimate of the cosine, 1 being _WHOLE. The other indexes add to that on the same scale.
_WHOLE = 255 * 255
_FOR_PAIR, _FOR_BAND, _FOR_NAME, _FOR_NEIGHBOUR = _WHOLE // 48, _WHOLE // 6, _WHOLE // 8, _WHOLE // 40
_FOR_RARE_PAIR = _WHOLE // 4  # For a far one. It is shared out among the articles on the pair's list.
_MOST_BITS_APART = 3  # Of a payload's 16. Two unrelated vectors or SimHashes are this close once in a hundred.
_LEAST_SCORE = _WHOLE // 25
_NEAR_SHARE, _FAR_SHARE = 5, 2  # A candidate scores within this factor of the best.
_FORCED, _REVISED = 1 << 28, 1 << 29
_VERSIONS = 2  # An id may have been used for an unrelated article in between.
_TABLE = 4096  # Over twice the most entries that one article's keys can bring.


class Recalled(NamedTuple):
    sequence: I64  # By article and rank; -1 past the last candidate.
    revised: Bools  # The candidate has the article's source and id.
    keys: I64  # What to file.
    entries: I64


def recall(store: Store, keys: Keys, chosen: I64, floors: I64, first: int) -> Recalled:
    """`chosen` picks the articles of `keys` to look up, which are numbered from `first` on."""
    distinct, slots = _distinct(keys, chosen)
    found = Recalled(
        np.full((len(chosen), CANDIDATES), -1, np.int64),
        np.zeros((len(chosen), CANDIDATES), np.bool_),
        *np.empty((2, len(keys.key)), np.int64),
    )
    filed = _recall(keys, slots, store.postings(distinct), chosen, floors, first, found)
    return Recalled(found.sequence, found.revised, found.keys[:filed], found.entries[:filed])


@kernel
def _distinct(keys: Keys, chosen: I64) -> tuple[I64, I32]:
    """The distinct keys, and each key's place among them."""
    size = table_size(len(keys.key))
    table, slots = np.zeros(size, np.int32), np.empty(len(keys.key), np.int32)
    distinct, count = np.empty(len(keys.key), np.int64), 0
    for article in chosen:
        for k in range(keys.first_key[article], keys.first_key[article + 1]):
            at = keys.key[k] & (size - 1)
            while table[at] and distinct[table[at] - 1] != keys.key[k]:
                at = (at + 1) & (size - 1)
            if not table[at]:
                distinct[count] = keys.key[k]
                count += 1
                table[at] = count
            slots[k] = table[at] - 1
    return distinct[:count], slots


class _Tally(NamedTuple):
    """A hash table from an earlier article to its row in the other arrays."""

    table: I32
    sequence: I64
    score: I32
    terms: I32  # The terms' part of the score, with the tag in the low byte.
    unseen: I32  # What the lists of pairs show that those of single terms would have added, if they reached so far.
    counted: I32  # A bit for each term, by its rank, that is in either.


@kernel
def _recall(keys: Keys, slots: I32, stored: Postings, chosen: I64, floors: I64, first: int, out: Recalled) -> int:
    """An article sees the last POSTING_CAP entries of a list, wherever its batch began."""
    latest, previous = np.zeros(len(stored.first_entry), np.int32), np.empty(len(keys.key), np.int32)
    table, score, terms, unseen, counted = np.zeros((5, _TABLE), np.int32)
    tally = _Tally(table, np.empty(_TABLE, np.int64), score, terms, unseen, counted)
    seen, filed = np.empty(POSTING_CAP, np.int64), 0
    for i in range(len(chosen)):
        start, end = keys.first_key[chosen[i]], keys.first_key[chosen[i] + 1]
        least, rows = floors[i] << PAYLOAD_BITS, 0
        for k in range(start, end):
            count, link = 0, latest[slots[k]]
            while link and count < POSTING_CAP and out.entries[link - 1] >= least:
                seen[count], link = out.entries[link - 1], previous[link - 1]
                count += 1
            at = stored.first_entry[slots[k] + 1] - 1
            while at >= stored.first_entry[slots[k]] and stored.entries[at] >= first << PAYLOAD_BITS:
                at -= 1  # Another writer has committed meanwhile, so this attempt will be made again.
            while at >= stored.first_entry[slots[k]] and count < POSTING_CAP and stored.entries[at] >= least:
                seen[count] = stored.entries[at]
                count, at = count + 1, at - 1
            if count:
                rows = _credit(tally, rows, keys.kind[k], keys.payload[k], seen[:count])
        _pick(tally, rows, out.sequence[i], out.revised[i])
        for k in range(start, end):
            if keys.filed[k]:
                out.keys[filed] = keys.key[k]
                out.entries[filed] = (first + i) << PAYLOAD_BITS | keys.payload[k] & 0xFFFF
                previous[filed], latest[slots[k]] = latest[slots[k]], filed + 1
                filed += 1
    return filed


@inner
def _credit(tally: _Tally, rows: int, kind: int, own: int, entries: I64) -> int:
    """Add the scores of one list, newest first, and return the number of rows in use."""
    for age in range(len(entries)):
        payload, points, flag = entries[age] & 0xFFFF, 0, 0
        if kind == TERM:
            points = (payload >> 8) * (own >> 8 & 0xFF)
        elif kind == PAIR:
            points = _FOR_PAIR
        elif kind == NAME:
            points = 4 * _FOR_NAME // (4 + age)
        elif kind in (BAND, NEIGHBOUR):
            points = (_FOR_BAND if kind == BAND else _FOR_NEIGHBOUR) * (count_bits(payload ^ own) <= _MOST_BITS_APART)
        elif kind == COPY and (age == 0 or age == len(entries) - 1):
            flag = _FORCED
        elif kind == REVISION and age < _VERSIONS:
            flag = _FORCED | _REVISED
        if not points and not flag:
            continue
        sequence = entries[age] >> PAYLOAD_BITS
        at = _find(tally, sequence)
        if not tally.table[at]:
            tally.sequence[rows] = sequence
            tally.score[rows] = tally.terms[rows] = tally.unseen[rows] = tally.counted[rows] = 0
            rows += 1
            tally.table[at] = rows
        row = tally.table[at] - 1
        tally.score[row] = (tally.score[row] + points) | flag
        if kind == TERM:
            tally.terms[row] = (tally.terms[row] + (points << 8)) | payload & 0xFF
            tally.counted[row] |= 1 << (own >> 16)
        elif kind == PAIR:
            for byte in (0, 8):
                term = 1 << (own >> 16 + byte & 0xFF)
                if not tally.counted[row] & term:
                    tally.unseen[row] += (payload >> byte & 0xFF) * (own >> byte & 0xFF)
                    tally.counted[row] |= term
            tally.unseen[row] += _FOR_RARE_PAIR // (2 + len(entries)) * (tally.unseen[row] > 0)
    return rows


@inner
def _find(tally: _Tally, sequence: int) -> int:
    at = ((sequence & 0xFFFFFFF) * 0x9E3779B1 >> 16) & (_TABLE - 1)
    while tally.table[at] and tally.sequence[tally.table[at] - 1] != sequence:
        at = (at + 1) & (_TABLE - 1)
    return at


@inner
def _pick(tally: _Tally, rows: int, sequence: I64, revised: Bools) -> None:
    """Take the best rows, one of each set of copies, and empty the table."""
    best = 0
    for row in range(rows - 1, -1, -1):
        tally.table[_find(tally, tally.sequence[row])] = 0
        best = max(best, tally.score[row] & (_FORCED - 1))
    least, left = max(_LEAST_SCORE, min(best, _WHOLE) // _NEAR_SHARE), 0
    for row in range(rows):
        tally.sequence[left], tally.score[left] = tally.sequence[row], tally.score[row]
        tally.terms[left], tally.unseen[left] = tally.terms[row], tally.unseen[row]
        left += tally.score[row] + tally.unseen[row] >= least
    count = _take(tally, left, least, sequence[:_NEAR], revised)
    for row in range(left):
        unseen = tally.unseen[row] * (tally.score[row] > 0)
        tally.score[row], tally.terms[row] = (
            tally.score[row] + unseen if unseen else 0,
            tally.terms[row] + (unseen << 8),
        )
    _take(tally, left, max(least, min(best, _WHOLE) // _FAR_SHARE), sequence[count : count + _FAR], revised[count:])


@inner
def _take(tally: _Tally, rows: int, least: int, sequence: I64, revised: Bools) -> int:
    """Fill `sequence` with rows that score `least` or more, and return their number. They and their copies go to 0."""
    for rank in range(len(sequence)):
        top = 0
        for row in range(1, rows):
            gain = tally.score[row] - tally.score[top]
            if gain > 0 or (gain == 0 and tally.sequence[row] < tally.sequence[top]):
                top = row
        if not rows or tally.score[top] < least:
            return rank
        sequence[rank], revised[rank] = tally.sequence[top], tally.score[top] & _REVISED != 0
        for row in range(rows if tally.terms[top] else 0):
            if tally.terms[row] == tally.terms[top] and tally.score[row] < _FORCED:
                tally.score[row] = 0
        tally.score[top] = 0
    return len(sequence)
