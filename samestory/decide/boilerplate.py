"""Learning a stream's own headers, footers and filler: what stands at the edge of several distinct stories."""

from bisect import bisect_left
from itertools import chain, pairwise

import numpy as np

from samestory.store.interface import PAYLOAD_BITS, Store

_STORIES = 3
# What is learned takes effect only at fixed article counts, so that it does not depend on the size of a batch.
_FIRST_EPOCH, _EPOCH = 8, 256
# So that an epoch's own entries never push the earlier ones off a list.
_FILED_IN_AN_EPOCH = 8


def epoch(count: int) -> range:
    """The articles that share their epoch with article number `count`. The first epochs double in length."""
    if count < _FIRST_EPOCH:
        return range(_FIRST_EPOCH)
    length = min(_EPOCH, 1 << count.bit_length() - 1)
    start = count - count % length
    return range(start, start + length)


class EdgeCounts:
    """The stories that each edge of some articles was seen in. The articles lie within one epoch."""

    def __init__(self, store: Store, edges: list[list[int]], floors: list[int], first: int) -> None:
        self._edges, self._floors, self._first = edges, floors, first
        self._earlier: dict[int, int] = {}  # The latest article that leaves _STORIES - 1 more after it.
        self._lately: dict[int, list[int]] = {}  # The articles of this epoch.
        keys = list(set(chain.from_iterable(edges)))
        if not keys:
            return
        postings = store.postings(np.array(keys, np.int64))
        start, numbers = epoch(first).start, (postings.entries >> PAYLOAD_BITS).tolist()
        for key, (low, high) in zip(keys, pairwise(postings.first_entry.tolist()), strict=True):
            if low < high:
                middle = bisect_left(numbers, start, low, high)
                self._lately[key] = numbers[middle:high]
                if middle - low >= _STORIES:
                    self._earlier[key] = numbers[middle - _STORIES]

    def boilerplate(self) -> list[list[int]]:
        """By article."""
        earlier, articles = self._earlier, zip(self._edges, self._floors, strict=True)
        return [[key for key in keys if earlier.get(key, -1) >= floor] for keys, floor in articles]

    def filings(self, new: list[int]) -> tuple[list[int], list[int]]:
        """The keys and entries to file, given which of the articles opened a story."""
        keys, entries = [], []
        for article in new:
            for key in dict.fromkeys(self._edges[article]):
                lately = self._lately.setdefault(key, [])
                if len(lately) < _FILED_IN_AN_EPOCH or lately[-_FILED_IN_AN_EPOCH] < self._floors[article]:
                    lately.append(self._first + article)
                    keys.append(key)
                    entries.append(self._first + article << PAYLOAD_BITS)
        return keys, entries
