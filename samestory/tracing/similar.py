"""Similar coverage: recall by BM25 and by vectors, fuse the ranks, and let the engine's ranker have its say."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from samestory.article import Article
from samestory.features.characters import to_string
from samestory.kernels import F64, I8, I64, kernel
from samestory.tracing.collection import Collection
from samestory.tracing.index import Index
from samestory.tracing.reader import Page
from samestory.tracing.results import Similar
from samestory.tracing.segment import Inverted
from samestory.tracing.sheet import IDENTITY, Sheet
from samestory.tracing.weights import weigh

if TYPE_CHECKING:
    from samestory.detector import Detector

_K1, _B = 1.2, 0.75  # BM25's usual values.
_QUERY_TERMS, _NAMED_TERMS = 64, 5
_MOST_KEYWORDS = 4  # A query this short has no subject or facts for the ranker to give reasons about.
_SPARE = 20  # Candidates that are ranked beyond those asked for.
_WIDEST = 1_000  # Candidates among which given articles are ranked.
# Articles that share no term are similar only if their vectors are at least this close.
_LEAST_COSINE = 0.6


class Fusion(NamedTuple):
    """The weights of the reciprocal ranks and of the ranker's probability; and the constant that is added to a rank."""

    bm25: float = 1.0
    vectors: float = 0.5
    ranker: float = 2.0
    damping: float = 30.0


FUSION = Fusion()


class Pool(NamedTuple):
    """The candidates for one query."""

    numbers: I64
    bm25: F64
    cosine: F64


def find_similar(collection: Collection, detector: "Detector", query: Article, top: int) -> list[Similar]:
    page = collection.reader.read([query])
    pool = recall(collection, page, top + _SPARE)
    cited = list(collection.cite(pool.numbers.tolist()).values())
    judged = detector.weigh([(article, query) for article, _ in cited])
    scores = fuse(pool, np.array([candidate.score for candidate in judged]))
    spellings = _spellings(page, collection.index)
    is_prose = len(page.sheet.terms) > _MOST_KEYWORDS
    found = []
    for i in np.argsort(-scores, kind="stable")[:top]:
        held = set((collection.index.take(pool.numbers[i : i + 1]).terms & IDENTITY).tolist())
        shared = ", ".join([spelling for term, spelling in spellings.items() if term in held][:_NAMED_TERMS])
        found.append(
            Similar(
                **cited[i][1],
                score=round(scores[i], 4),
                same_event=judged[i].score,
                bm25=round(pool.bm25[i], 2),
                cosine=round(pool.cosine[i], 3),
                reasons=[f"shared terms: {shared}" if shared else "close in meaning", *judged[i].reasons * is_prose],
            )
        )
    return found


def closeness(collection: Collection, detector: "Detector", query: Article, others: Sequence[Article]) -> F64:
    """The scores of some articles that are in the archive."""
    numbers = collection.numbers_of(others)
    pool = recall(collection, collection.reader.read([query]), _WIDEST, numbers)
    places, same_event = np.searchsorted(pool.numbers, numbers), np.zeros(len(pool.numbers))
    same_event[places] = [candidate.score for candidate in detector.weigh([(other, query) for other in others])]
    return fuse(pool, same_event)[places]


def recall(collection: Collection, page: Page, size: int, wanted: Sequence[int] = ()) -> Pool:
    """The best `size` and the `wanted`, in order of number."""
    index, first = collection.index, int(collection.index.first_article[0])
    bm25, cosine = _bm25(index, _weighed_terms(page.sheet, index)), np.zeros(index.end - first)
    for segment, start in zip(index.segments, index.first_article - first, strict=False):
        _cosines(segment.sheet.vectors, page.sheet.vectors[0], cosine[start:])
    eligible = (bm25 > 0) | (cosine >= _LEAST_COSINE)
    eligible[: collection.floor - first] = False
    eligible[collection.limits(page).itself[0] - first :][:1] = False
    places = np.union1d(_best(bm25 * eligible, size), _best(cosine * eligible, size))
    places = np.union1d(places, np.array(wanted, np.int64) - first)
    pool = Pool(places + first, bm25[places], cosine[places])
    kept = np.union1d(_best(fuse(pool, np.zeros(len(places))), size), np.flatnonzero(np.isin(pool.numbers, wanted)))
    return Pool._make(column[kept] for column in pool)


def fuse(pool: Pool, same_event: F64, fusion: Fusion = FUSION) -> F64:
    """1 for an article that is first by every measure and certainly on the query's event."""
    ranks = (_reciprocal(column, fusion.damping) for column in pool[1:])
    return np.dot(fusion[:3], [*ranks, same_event]) / sum(fusion[:3])  # type: ignore[no-any-return]


def _reciprocal(scores: F64, damping: float = FUSION.damping) -> F64:
    """Equal scores have one rank."""
    return damping / (damping + np.searchsorted(np.sort(-scores), -scores))


def _best(scores: F64, size: int) -> I64:
    """The places of the highest positive scores, the earlier first among equals."""
    least = np.partition(scores, -size)[-size] if len(scores) > size else 0
    places = np.flatnonzero((scores >= least) & (scores > 0))
    return places[np.argsort(-scores[places], kind="stable")[:size]]


def _weighed_terms(article: Sheet, index: Index) -> dict[int, float]:
    """Its weightiest terms that the archive has, the weightiest first."""
    terms, counts = np.unique(article.terms & IDENTITY, return_counts=True)
    held = index.weights.counts[terms] > 0
    terms = terms[held].astype(np.int64)
    weights = np.array([weigh(index.weights, term) for term in terms.tolist()]) * np.sqrt(counts[held])
    chosen = _best(weights, _QUERY_TERMS)
    return dict(zip(terms[chosen].tolist(), weights[chosen].tolist(), strict=True))


def _bm25(index: Index, terms: dict[int, float]) -> F64:
    """By article. A term's frequency is the number of sentences that have it."""
    scores, first = np.zeros(index.weights.articles), index.first_article[0]
    average = sum(len(segment.sheet.terms) for segment in index.segments) / max(1, len(scores))
    keys, weights = np.array(list(terms), np.int64), np.array(list(terms.values()), np.float64)
    for (sheet, inverted), start in zip(index.segments, index.first_article - first, strict=False):
        _add_bm25(sheet, inverted, keys, np.searchsorted(inverted.keys, keys), weights, average, scores[start:])
    return scores


def _spellings(page: Page, index: Index) -> dict[int, str]:
    shown, terms = to_string(page.reading.text.shown), (page.sheet.terms & IDENTITY).tolist()
    places = {term: terms.index(term) for term in _weighed_terms(page.sheet, index)}
    return {term: shown[page.spans.start[place] : page.spans.end[place]] for term, place in places.items()}


@kernel
def _add_bm25(
    sheet: Sheet, inverted: Inverted, terms: I64, keys: I64, weights: F64, average: float, scores: F64
) -> None:
    for place, key in enumerate(keys):
        if key < len(inverted.keys) and inverted.keys[key] == terms[place]:
            end, frequency = inverted.first_posting[key + 1], 0
            for i in range(inverted.first_posting[key], end):
                article = inverted.owners[inverted.postings[i]]
                frequency += 1
                if i + 1 == end or inverted.owners[inverted.postings[i + 1]] != article:
                    start, stop = sheet.first_sentence[article], sheet.first_sentence[article + 1]
                    damper = _K1 * (1 - _B + _B * (sheet.first_term[stop] - sheet.first_term[start]) / average)
                    scores[article] += weights[place] * frequency * (_K1 + 1) / (frequency + damper)
                    frequency = 0


@kernel
def _cosines(vectors: I8, query: I8, cosines: F64) -> None:
    for article in range(len(vectors)):
        product = np.int32(0)
        for j in range(len(query)):
            product += np.int32(vectors[article, j]) * np.int32(query[j])
        cosines[article] = min(1.0, product / 127**2)
