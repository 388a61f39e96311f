"""An archive's segments as one index, and the recall of candidate sentences from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samestory.features.characters import widen
from samestory.features.vocabulary import Vocabulary
from samestory.kernels import F32, F64, I32, I64, Bools, inner, kernel
from samestory.tracing.segment import Inverted, Segment
from samestory.tracing.sheet import IDENTITY, Sheet, join
from samestory.tracing.weights import Weights, weigh

# A sentence is looked up by its rarest terms, until they have been in this many articles.
_BUDGET = 30_000
_FEWEST_TERMS, _MOST_TERMS = 3, 32
# Its candidates are the best few, the earliest few of those that are nearly as good, and the best few of its own day.
_BEST, _EARLIEST, _FRESH, _NEARLY = 10, 3, 3, 0.7
_PICKS = _BEST + _EARLIEST + _FRESH
# Less than a day, so that yesterday's edition of a daily report is not fresh.
FRESH_SECONDS = 18 * 3600
# A candidate has at least this share of the weight that was looked up, and of the best candidate's score.
_LEAST_OVERLAP, _LEAST_OF_BEST = 0.15, 0.4
# Of equal overlaps the shorter sentence is the better, but only just: a long sentence is often cut in two.
_LENGTH_COST = 0.1


class Limits(NamedTuple):
    """By query article, which articles of the archive can be its sources."""

    earliest: F64  # It was published between these two moments. None that was published later can.
    latest: F64
    itself: I64  # Its own number, or one past the last. Where dates cannot tell, only those before it.
    floor: int  # None with a lower number.


class Candidates(NamedTuple):
    """Pairs of sentences, ordered by the query's."""

    ours: I64
    theirs: I64  # Into `sheet`.
    sheet: Sheet  # The candidates' articles.
    numbers: I64  # Of those articles, in the archive.


class Index:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.weights = Weights.of(vocabulary)
        self.segments: list[Segment] = []
        self.first_article = np.zeros(1, np.int64)  # By segment.

    @property
    def end(self) -> int:
        """The number that the next article will have."""
        return int(self.first_article[-1])

    def hold(self, segments: Sequence[Segment], first: int) -> None:
        """Make these the segments, from the article numbered `first`. Only those that come or go are counted."""
        for sign, some, others in ((-1, self.segments, segments), (1, segments, self.segments)):
            for segment in some:
                if not any(segment is other for other in others):
                    self.weights.counts[segment.inverted.keys] += sign * segment.inverted.holders
        self.segments = list(segments)
        self.first_article = np.cumsum([first, *(len(segment.sheet.when) for segment in segments)])
        self.weights = self.weights._replace(articles=self.end - first)

    def take(self, numbers: I64) -> Sheet:
        """The articles with these numbers, which are in order."""
        cuts = np.searchsorted(numbers, self.first_article)
        parts = zip(self.segments, self.first_article, cuts, cuts[1:], strict=False)
        return join([segment.sheet.take(numbers[a:b] - first) for segment, first, a, b in parts])

    def recall(self, queries: Sheet, limits: Limits) -> Candidates:
        size, owners = len(queries.first_term) - 1, queries.owners
        terms, gains = np.zeros((size, _MOST_TERMS), np.int64), np.zeros((size, _MOST_TERMS), np.float32)
        _plan(queries, self.weights, terms, gains)
        bounds = limits.earliest[owners], limits.latest[owners], limits.itself[owners], limits.floor
        lengths = np.diff(queries.first_term)
        found = []
        for (sheet, inverted), first in zip(self.segments, self.first_article.tolist(), strict=False):
            picks, scores = np.full((size, _PICKS), -1), np.zeros((size, _PICKS))
            if len(inverted.keys):
                keys = np.minimum(np.searchsorted(inverted.keys, terms), len(inverted.keys) - 1)
                keys[inverted.keys[keys] != terms] = -1
                room = np.zeros(len(inverted.owners), np.float32), np.empty(len(inverted.owners) + 1, np.int32)
                _search(keys, gains, lengths, *bounds, first, sheet, inverted, *room, picks, scores)
            articles = inverted.owners[picks]
            found.append((scores, sheet.when[articles], articles + first, picks - sheet.first_sentence[articles]))
        if not found:
            nothing = np.zeros(0, np.int64)
            return Candidates(nothing, nothing, queries.take(nothing), nothing)
        scores, when, articles, places = (np.hstack(column) for column in zip(*found, strict=True))
        ours, columns = np.nonzero(_shortlist(scores, when, articles, places, bounds[0][:, None]))
        order = np.lexsort((places[ours, columns], articles[ours, columns], ours))
        ours, columns = ours[order], columns[order]
        numbers, local = np.unique(articles[ours, columns].astype(np.int64), return_inverse=True)
        sheet = self.take(numbers)
        return Candidates(ours, sheet.first_sentence[local] + places[ours, columns], sheet, numbers)


def _shortlist(scores: F64, when: F64, articles: I64, places: I64, now: F64) -> Bools:
    """Which of the segments' picks are the whole index's."""
    best, rows = scores.max(axis=1, keepdims=True), np.arange(len(scores))[:, None]
    chosen = np.zeros(scores.shape, np.bool_)
    for count, fits, merit in (
        (_BEST, scores > _LEAST_OF_BEST * best, scores),
        (_EARLIEST, (scores > 0) & (scores >= _NEARLY * best), 0 * scores),
        (_FRESH, (scores > _LEAST_OF_BEST * best) & (now - FRESH_SECONDS <= when) & (when < np.inf), scores),
    ):
        fits &= ~chosen
        first = np.lexsort((places, articles, when, -merit, ~fits))[:, :count]
        chosen[rows, first] |= fits[rows, first]
    return chosen


@kernel
def _plan(queries: Sheet, weights: Weights, terms: I64, gains: F32) -> None:
    """Each sentence's terms to look up, rarest first."""
    for sentence in range(len(terms)):
        row, size = terms[sentence], 0
        for i in range(queries.first_term[sentence], queries.first_term[sentence + 1]):
            term = widen(queries.terms[i] & IDENTITY)
            count, place = weights.counts[term], size
            while place and (weights.counts[row[place - 1]], row[place - 1]) > (count, term):
                place -= 1
            if count and place < _MOST_TERMS and not (place and row[place - 1] == term):
                size = min(size + 1, _MOST_TERMS)
                for moved in range(size - 1, place, -1):
                    row[moved] = row[moved - 1]
                row[place] = term
        spent = 0
        for place in range(size):
            spent += weights.counts[row[place]]
            if place < _FEWEST_TERMS or spent <= _BUDGET:
                gains[sentence, place] = weigh(weights, row[place])


@inner
def _keep(picks: I64, scores: F64, when: F64, owners: I32, sentence: int, score: float, by_score: float) -> None:
    """Insert into a short list that is ordered by score times `by_score`, then by age."""
    place = len(picks)
    key = (-score * by_score, when[owners[sentence]], sentence)
    while place:
        other = picks[place - 1]
        if scores[place - 1] and (-scores[place - 1] * by_score, when[owners[other]], other) < key:
            break
        place -= 1
        if place + 1 < len(picks):
            picks[place + 1], scores[place + 1] = other, scores[place]
    if place < len(picks):
        picks[place], scores[place] = sentence, score


@kernel
def _search(
    keys: I64,
    gains: F32,
    lengths: I64,
    earliest: F64,
    latest: F64,
    itself: I64,
    floor: int,
    first: int,
    sheet: Sheet,
    inverted: Inverted,
    sums: F32,
    touched: I32,
    picks: I64,
    scores: F64,
) -> None:
    postings, owners, when = inverted.postings, inverted.owners, sheet.when
    for query in range(len(keys)):
        count, total = 0, 0.0
        for place in range(keys.shape[1]):
            key, gain = keys[query, place], gains[query, place]
            total += gain
            if key >= 0 and gain:
                for i in range(inverted.first_posting[key], inverted.first_posting[key + 1]):
                    posted = np.uint32(postings[i])
                    touched[count] = posted
                    count += sums[posted] == 0
                    sums[posted] += gain
        kept, best, best_scores = 0, picks[query, :_BEST], scores[query, :_BEST]
        for i in range(count):
            sentence = widen(touched[i])
            overlap, sums[sentence] = sums[sentence], 0
            if overlap < _LEAST_OVERLAP * total or overlap < _LEAST_OF_BEST * best_scores[0]:
                continue
            number, published = first + owners[sentence], when[owners[sentence]]
            undecided = published == np.inf or latest[query] == np.inf or earliest[query] <= published <= latest[query]
            if number < floor or number == itself[query]:
                continue
            if number > itself[query] if undecided else published > latest[query]:
                continue
            length = sheet.first_term[sentence + 1] - sheet.first_term[sentence]
            sums[sentence] = overlap / (1 + _LENGTH_COST * min(3, length / lengths[query]))
            touched[kept] = sentence
            kept += 1
            if sums[sentence] >= best_scores[-1]:
                _keep(best, best_scores, when, owners, sentence, np.float64(sums[sentence]), 1.0)
        early, early_scores = picks[query, _BEST:-_FRESH], scores[query, _BEST:-_FRESH]
        for i in range(kept):
            sentence = widen(touched[i])
            if sums[sentence] >= _NEARLY * best_scores[0] and sentence not in best:
                _keep(early, early_scores, when, owners, sentence, np.float64(sums[sentence]), 0.0)
        for i in range(kept):
            sentence = widen(touched[i])
            score, sums[sentence] = np.float64(sums[sentence]), 0
            is_fresh = earliest[query] - FRESH_SECONDS <= when[owners[sentence]] < np.inf
            if is_fresh and sentence not in picks[query, :-_FRESH]:
                _keep(picks[query, -_FRESH:], scores[query, -_FRESH:], when, owners, sentence, score, 1.0)
