"""Clues from the candidate's whole story, which keep it from growing by one chance likeness after another.

A story's size, and the margin over other stories, are left out. Once two look-alike events share a story they argue
for adding more of both, and on held-out streams they did more harm than good.
"""

from math import sqrt
from typing import NamedTuple

from samestory.decide.clues.terms import find_term
from samestory.decide.summaries import summary_of, summary_weight
from samestory.features.profiles.layout import TERMS, section, square_of, weight_of
from samestory.kernels import F32, I32, I64, inner


class ContextClues(NamedTuple):
    mean_fellow: float  # The mean cosine of the candidates from this story.
    summary_cosine: float


@inner
def context_clues(own: I32, table: I32, cosines: F32, stories: I64, rank: int, story: I32) -> ContextClues:
    """`cosines` and `stories` are by candidate, and `story` is the row of the one at `rank`."""
    total = fellows = 0.0
    for k in range(len(stories)):
        if stories[k] == stories[rank]:
            total, fellows = total + cosines[k], fellows + 1
    if not len(summary_of(story)):
        return ContextClues(total / fellows, 1.0 * cosines[rank])
    terms, product, summary_square = section(own, TERMS), 0.0, 1e-9
    for entry in summary_of(story):
        i = find_term(terms, table, entry)
        summary_square += summary_weight(entry) ** 2
        product += summary_weight(entry) * weight_of(terms[i]) if i >= 0 else 0.0
    return ContextClues(total / fellows, sqrt(product / sqrt(square_of(own) * summary_square)))
