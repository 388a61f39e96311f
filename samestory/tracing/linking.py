"""From scored pairs of sentences to each sentence's one source, or none."""

from collections import Counter
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samestory.kernels import F32, F64, I64, Bools
from samestory.tracing.columns import Column
from samestory.tracing.index import Candidates
from samestory.tracing.sheet import IDENTITY, Sheet
from samestory.tracing.weights import Weights, weigh

# An earlier candidate wins over the likeliest if it is no more than this much less alike, and at least this share
# as likely.
_LIKENESS_FOR_AGE, _CHANCE_FOR_AGE = 0.2, 0.6
# A line that came with other figures on so many days is routine: today's copy of it has today's source.
_ROUTINE_DAYS = 2
# Two headlines that share this much wording and have different subjects were filled into one template.
_TWINS = 0.35
# Boilerplate stands nearly word for word in this many articles that have nothing else to do with one another.
_VERBATIM, _STRANGERS = 0.75, 3
# Articles, or a sentence and a headline, are related if they share this much of the lighter one's weight.
_RELATED = 0.25
_OPENING_TERMS = 100
# An article draws on a source that gave it one of these shares with its weight. An uncommon word weighs about 5.
_ENOUGH = (0.0, 27.0), (0.3, 18.0), (0.7, 0.0)
# Shown side by side, sentences this alike are counterparts, whether or not one is the other's source.
_COUNTERPART = 0.35


class Links(NamedTuple):
    """By sentence of the queries."""

    pair: I64  # Into the candidates, or -1.
    boilerplate: Bools
    share: F64  # Of its article's letters, boilerplate aside.


def link(queries: Sheet, candidates: Candidates, rows: F32, chances: F64, threshold: float, weights: Weights) -> Links:
    size = len(queries.first_term) - 1
    chosen, boilerplate = np.full(size, -1), np.zeros(size, np.bool_)
    articles, owners = candidates.sheet.owners[candidates.theirs], queries.owners
    ages = candidates.sheet.when[articles]
    chances = np.where(rows[:, Column.TWINS] < _TWINS, chances, 0)
    likeness = rows[:, Column.LIKENESS]
    misses = rows[:, [Column.FIGURES_SWAPPED, Column.NAMES_SWAPPED]]
    ours, theirs = _Openings(queries, weights), _Openings(candidates.sheet, weights)
    for sentence, (start, end) in enumerate(pairwise(np.searchsorted(candidates.ours, np.arange(size + 1)).tolist())):
        pairs = np.arange(start, end)
        copies = pairs[(likeness[pairs] >= _VERBATIM) & (misses[pairs, 0] == 0)]
        if len(copies) >= _STRANGERS - 1:
            holders = [theirs.holder(*place) for place in zip(articles[copies], candidates.theirs[copies], strict=True)]
            boilerplate[sentence] = _is_boilerplate(ours.holder(owners[sentence], sentence), holders)
        if boilerplate[sentence] or start == end or chances[start:end].max() < threshold:
            continue
        near = pairs[chances[pairs] >= max(threshold, _CHANCE_FOR_AGE * chances[pairs].max())]
        if rows[near, Column.ROUTINE].max() >= _ROUTINE_DAYS:
            near = near[rows[near, Column.STALE] == 0]
        best = near[np.argmax(likeness[near] + chances[near])]
        near = near[(likeness[near] >= likeness[best] - _LIKENESS_FOR_AGE) & (misses[near] <= misses[best]).all(axis=1)]
        chosen[sentence] = near[np.lexsort((-likeness[near], articles[near], ages[near]))[0]]

    share = _shares(queries, ~boilerplate)
    linked = np.flatnonzero(chosen >= 0)
    _, source = np.unique(owners[linked].astype(np.int64) << 32 | articles[chosen[linked]], return_inverse=True)
    given, weight = np.bincount(source, share[linked]), np.bincount(source, rows[chosen[linked], Column.SHARED_WEIGHT])
    drawn_on = np.any([(given >= part) & (weight >= least) for part, least in _ENOUGH], axis=0)
    chosen[linked[~drawn_on[source]]] = -1
    return Links(chosen, boilerplate, share)


def pair_off(queries: Sheet, candidates: Candidates, rows: F32, chances: F64, threshold: float) -> Links:
    """For comparing two articles, where the differences between two fillings of one template are the point."""
    chosen, likeness = np.full(len(queries.first_term) - 1, -1), rows[:, Column.LIKENESS]
    pairs = np.flatnonzero((chances >= threshold) | (likeness >= _COUNTERPART))
    pairs = pairs[np.argsort(-(likeness + chances)[pairs], kind="stable")]
    sentences, best = np.unique(candidates.ours[pairs], return_index=True)
    chosen[sentences] = pairs[best]
    boilerplate = np.zeros(len(chosen), np.bool_)
    return Links(chosen, boilerplate, _shares(queries, ~boilerplate))


def _shares(queries: Sheet, counted: Bools) -> F64:
    letters, owners = np.diff(queries.first_letter) * counted, queries.owners
    return letters / np.maximum(1, np.bincount(owners, letters))[owners]  # type: ignore[no-any-return]


class _Holder(NamedTuple):
    """An article that has the sentence in question."""

    headlines_it: bool  # The sentence is its headline, or has much of it.
    headline: Counter[int]
    topic: Counter[int]  # The weights of the terms of its headline and lead, that sentence aside.

    def is_related(self, other: "_Holder") -> bool:
        return _related(self.headline, other.topic) or _related(other.headline, self.topic)


class _Openings:
    def __init__(self, sheet: Sheet, weights: Weights) -> None:
        self._sheet = sheet
        self._weigh = cache(lambda term: weigh(weights, term))
        self._bag = cache(self._make_bag)

    def holder(self, article: int, sentence: int) -> _Holder:
        first, stop = self._sheet.first_sentence[article : article + 2].tolist()
        headline = first if self._bag(first) or first + 1 == stop else first + 1
        topic = self._bag(headline)
        if headline + 1 < stop and headline + 1 != sentence:
            topic = topic | self._bag(headline + 1)
        return _Holder(_related(self._bag(headline), self._bag(int(sentence))), self._bag(headline), topic)

    def _make_bag(self, sentence: int) -> Counter[int]:
        terms = self._sheet.terms[self._sheet.first_term[sentence] : self._sheet.first_term[sentence + 1]]
        return Counter({term: self._weigh(term) for term in (terms[:_OPENING_TERMS] & IDENTITY).tolist()})


def _is_boilerplate(query: _Holder, holders: list[_Holder]) -> bool:
    """A report that is much reprinted stays among related articles, and one that round-ups quote has its own."""
    if query.headlines_it or any(holder.headlines_it for holder in holders):
        return False
    strangers: list[_Holder] = []
    for holder in holders:
        if not any(holder.is_related(other) for other in strangers):
            strangers.append(holder)
    is_stranger = not any(query.is_related(holder) for holder in holders)
    return len(strangers) + is_stranger >= _STRANGERS


def _related(a: Counter[int], b: Counter[int]) -> bool:
    return sum(a[term] for term in sorted(a.keys() & b.keys())) > _RELATED * min(a.total(), b.total())
