"""What tracing is measured against: the bm25s library, and the plain method of the SMP 2018 winner.

Both are given the engine's sentences and stemmed words, so that only the retrieval differs.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from samestory.article import Article
from samestory.features.batch import PUNCTUATION
from samestory.features.cleaning import clean
from samestory.features.segmenting import Segmenter, to_string
from samestory.tracing.collection import batched

_CANDIDATES = 50
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_DISAGREEMENT = 0.8  # The factor on a score where both sentences have numbers and share none.


class Sentence(NamedTuple):
    article: str | None
    text: str
    words: list[int]


class Words(dict[int, int]):
    """Numbers each stem as it is first seen."""

    def __missing__(self, stem: int) -> int:
        self[stem] = len(self)
        return self[stem]

    def sentences(self, articles: Iterable[Article], whole: bool = False) -> Iterator[Sentence]:
        """With `whole`, each article is one."""
        segmenter = Segmenter()
        for batch in batched(articles, lambda article: article):
            text, _ = clean(batch)
            tokens = segmenter.tokens(text)
            is_word, shown = tokens.kind != PUNCTUATION, to_string(text.shown)
            words = list(map(self.__getitem__, tokens.stem[is_word].tolist()))
            first_word = np.append(0, np.cumsum(is_word))[tokens.first_token].tolist()
            for article, (first, stop) in zip(batch, pairwise(text.first_sentence.tolist()), strict=True):
                for a, b in pairwise([first, stop] if whole else range(first, stop + 1)):
                    if whole or first_word[a] < first_word[b]:
                        span = slice(text.first_char[a], text.first_char[b])
                        yield Sentence(article.id, shown[span], words[first_word[a] : first_word[b]])


class BM25:
    def __init__(self, documents: list[list[int]], words: Words) -> None:
        import bm25s

        self._known = len(words)
        self._index = bm25s.BM25(backend="numba")
        self._index.index((documents, {word: word for word in range(len(words))}), show_progress=False)

    def best(self, queries: Sequence[list[int]], count: int) -> Any:
        """The places and the scores."""
        known = [[word for word in query if word < self._known] or [0] for query in queries]
        return self._index.retrieve(known, k=count, show_progress=False, n_threads=1)


def sentence_peers(haystack: Sequence[Article], queries: Sequence[Article]) -> dict[str, list[tuple[Sentence, float]]]:
    """Each peer's top hit for each query, with its score."""
    words = Words()
    sentences = list(words.sentences(haystack))
    index = BM25([sentence.words for sentence in sentences], words)
    asked = list(words.sentences(queries, whole=True))
    places, scores = index.best([query.words for query in asked], _CANDIDATES)
    word_idf = _Idf([sentence.words for sentence in sentences])
    gram_idf = _Idf([_grams(sentence.text) for sentence in sentences[::20]])

    def smp(query: Sentence, other: Sentence) -> float:
        score = (word_idf.f(query.words, other.words) + gram_idf.f(_grams(query.text), _grams(other.text))) / 2
        ours, theirs = (set(_NUMBER.findall(sentence.text)) for sentence in (query, other))
        return score * (_DISAGREEMENT if ours and theirs and not ours & theirs else 1)

    tops = [(sentences[row[0]], float(score[0])) for row, score in zip(places, scores, strict=True)]
    return {
        "BM25": tops,
        "BM25 over the query's IDF": [
            (hit, score / sum(map(word_idf.of, query.words))) for query, (hit, score) in zip(asked, tops, strict=True)
        ],
        "plain SMP": [
            max(((sentences[place], smp(query, sentences[place])) for place in row), key=lambda hit: hit[1])
            for query, row in zip(asked, places, strict=True)
        ],
    }


def _grams(text: str) -> list[str]:
    folded = "".join(filter(str.isalnum, text.lower()))
    return [folded[i : i + 3] for i in range(len(folded))]


class _Idf:
    def __init__(self, documents: Sequence[Sequence[Any]]) -> None:
        self._size = len(documents)
        self._holders = Counter(term for document in documents for term in set(document))

    def of(self, term: Any) -> float:
        return math.log(self._size / (1 + self._holders[term]))

    def f(self, a: Sequence[Any], b: Sequence[Any]) -> float:
        overlap = sum(self.of(term) * count for term, count in (Counter(a) & Counter(b)).items())
        return 2 * overlap / sum(map(self.of, [*a, *b]))
