"""Clues from the candidate's story, and from the other candidates."""

from math import log, log1p, sqrt
from typing import NamedTuple

from samestory.decide.clues.terms import find_term, share
from samestory.decide.summaries import ARTICLES, summary_of, summary_weight
from samestory.features.profiles.layout import weight_of
from samestory.kernels import F32, I32, I64, inner


class ContextClues(NamedTuple):
    """A rival is a candidate from another story, and a fellow one from the same."""

    best_rival: float
    margin: float
    close_rivals: float
    best_fellow: float
    mean_fellow: float
    fellows: float
    story_size: float
    summary_cosine: float
    distinct_covered: float  # Of the weight of the terms that no rival has. This is what sees through a template.
    distinct_shared: float
    latest_fellow: float


@inner
def context_clues(
    terms: I32, table: I32, twins: I32, cosines: F32, recencies: F32, stories: I64, rank: int, story: I32
) -> ContextClues:
    """`twins` is by term, the next three by candidate, and `story` is the row of the one at `rank`."""
    cosine = 1.0 * cosines[rank]
    best_rival = close = best_fellow = total = fellows = latest = 0.0
    rivals = 0
    for k in range(len(stories)):
        if stories[k] == stories[rank]:
            best_fellow, total, fellows = max(best_fellow, cosines[k]), total + cosines[k], fellows + 1
            latest = max(latest, recencies[k])
        else:
            best_rival, close = max(best_rival, cosines[k]), close + (cosines[k] > 0.85 * cosine)
            rivals |= 1 << k
    square, distinct, shared = 1e-9, 0.0, 0.0
    for i in range(len(terms)):
        weight, holders = weight_of(terms[i]) ** 2, twins[i]
        square += weight
        distinct += weight * (not holders & rivals)
        shared += weight * (not holders & rivals) * (holders >> rank & 1)
    product, summary_square = 0.0, 1e-9
    for entry in summary_of(story):
        i = find_term(terms, table, entry)
        summary_square += summary_weight(entry) ** 2
        product += summary_weight(entry) * weight_of(terms[i]) if i >= 0 else 0.0
    return ContextClues(
        best_rival,
        cosine - max(best_rival, 0.25),
        log1p(close),
        best_fellow,
        total / fellows,
        log(fellows),
        log(max(1, min(story[ARTICLES], 32))),
        sqrt(product / sqrt(square * summary_square)) if len(summary_of(story)) else cosine,
        share(shared, distinct),
        sqrt(shared / square),
        latest,
    )
