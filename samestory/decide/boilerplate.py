"""Learning a stream's own headers, footers and filler: what stands at the edge of several distinct stories."""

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

    def __init__(self, store: Store, edges: list[list[int]], first: int) -> None:
        self._edges, self._first = edges, first
        self._earlier: dict[int, int] = {}  # The latest article that leaves _STORIES - 1 more after it.
        self._lately: dict[int, int] = {}
        keys = list(set(chain.from_iterable(edges)))
        if not keys:
            return
        postings = store.postings(np.array(keys, np.int64))
        start, numbers = epoch(first).start, (postings.entries >> PAYLOAD_BITS).tolist()
        for key, (low, high) in zip(keys, pairwise(postings.first_entry.tolist()), strict=True):
            if low < high:
                earlier = [number for number in numbers[low:high] if number < start]
                self._lately[key] = high - low - len(earlier)
                if len(earlier) >= _STORIES:
                    self._earlier[key] = earlier[-_STORIES]

    def boilerplate(self, floors: list[int]) -> list[list[int]]:
        """By article."""
        earlier = self._earlier
        return [
            [key for key in keys if earlier.get(key, -1) >= floor]
            for keys, floor in zip(self._edges, floors, strict=True)
        ]

    def filings(self, new: list[int]) -> tuple[list[int], list[int]]:
        """The keys and entries to file, given which of the articles opened a story."""
        keys, entries, lately = [], [], self._lately
        for article in new:
            for key in dict.fromkeys(self._edges[article]):
                lately[key] = count = lately.get(key, 0) + 1
                if count <= _FILED_IN_AN_EPOCH:
                    keys.append(key)
                    entries.append(self._first + article << PAYLOAD_BITS)
        return keys, entries
