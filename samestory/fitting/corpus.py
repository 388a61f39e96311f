"""A corpus, cleaned and segmented once for all that is fitted on it."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from samestory.article import Article
from samestory.features.batch import HAN, PUNCTUATION, WORD
from samestory.features.characters import to_string
from samestory.features.cleaning import clean
from samestory.features.segmenting import Segmenter
from samestory.kernels import I32, I64, Bools

_BATCH = 1024
# Articles that open with this many words in common count once, so that a reprint does not make its words common.
_OPENING = 100


class Corpus(NamedTuple):
    """Distinct articles as numbered terms, without punctuation. A term is a stem."""

    terms: I32
    first_term: I64  # By article, and one more.
    chinese: Bools  # By article.
    stems: I64  # By term.
    words: list[str]  # By term: its commonest spelling.

    @property
    def size(self) -> int:
        return len(self.chinese)

    def articles(self, terms: I32, most: int | None = None) -> Iterator[I32]:
        """Each article's part of an array that runs parallel to `self.terms`, cut to `most`."""
        bounds = self.first_term.tolist()
        return (terms[start:end][:most] for start, end in pairwise(bounds))


def read_corpus(articles: Iterable[Article], segmenter: Segmenter) -> Corpus:
    numbers: dict[int, int] = {}  # Of spellings, by their hash.
    spellings: list[str] = []
    stems: list[int] = []
    openings: set[int] = set()
    kept: list[I32] = []
    chinese = []
    unread = iter(articles)
    while batch := list(islice(unread, _BATCH)):
        text, _ = clean(batch)
        tokens = segmenter.tokens(text)
        places = np.flatnonzero(tokens.kind != PUNCTUATION)
        hashes, first, inverse = np.unique(tokens.exact[places], return_index=True, return_inverse=True)
        for exact, token in zip(hashes.tolist(), places[first].tolist(), strict=True):
            if numbers.setdefault(exact, len(numbers)) == len(spellings):
                spellings.append(to_string(text.chars[tokens.start[token] : tokens.end[token]]))
                stems.append(int(tokens.stem[token]))
        spelt = np.array([numbers[exact] for exact in hashes.tolist()], np.int32)[inverse]
        kinds = tokens.kind[places]
        starts = np.searchsorted(places, tokens.first_token[text.first_sentence])
        for start, end in pairwise(starts):
            opening = xxh3_64_intdigest(spelt[start:end][:_OPENING].tobytes())
            if start < end and opening not in openings:
                openings.add(opening)
                kept.append(spelt[start:end])
                chinese.append(np.sum(kinds[start:end] == HAN) > np.sum(kinds[start:end] == WORD))
    running = np.concatenate([np.empty(0, np.int32), *kept])
    commonest = np.argsort(-np.bincount(running, minlength=len(spellings)), kind="stable")
    distinct, best, term = np.unique(np.array(stems, np.int64)[commonest], return_index=True, return_inverse=True)
    return Corpus(
        term.astype(np.int32)[np.argsort(commonest)][running],
        np.cumsum([0, *map(len, kept)]),
        np.array(chinese, np.bool_),
        distinct,
        [spellings[i] for i in commonest[best]],
    )
