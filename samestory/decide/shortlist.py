"""Dropping the candidates that cannot matter, before their stories are fetched and the rest of their clues read."""

from math import sqrt

import numpy as np

from samestory.decide.clues.facts import subject_agreement
from samestory.decide.clues.terms import TERM_SLOTS, find_term, index_terms, vector_cosine
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import section, square_of, weight_of
from samestory.kernels import I32, I64, Bools, kernel, slicer

# On the labelled streams these lose the deciding candidate of one article in 2,000, and two fifths of all candidates.
_LEAST_COSINE, _LEAST_SHARE = 0.08, 0.42
_NEAR_VECTORS = 0.7  # Such as a translation's, which shares no term.


@slicer
def profile_at(earlier_words: I32, words: I32, start: I64, judged: int, index: int) -> I32:
    """The last `judged` of the profiles that begin at `start` are in `words`."""
    return (earlier_words if index < len(start) - judged else words)[start[index] :]


@kernel
def shortlist(earlier_words: I32, words: I32, start: I64, candidates: I64, same_id: Bools) -> Bools:
    """By article and rank, as in a Case. The best ranked always stays, so that a `new` can name its nearest."""
    kept, judged = np.zeros(candidates.shape, np.bool_), len(candidates)
    table, cosines = np.empty(TERM_SLOTS, np.int32), np.empty(candidates.shape[1])
    for article in range(judged):
        own = profile_at(earlier_words, words, start, judged, len(start) - judged + article)
        terms, count, best = section(own, at.TERMS), 0, 0.0
        index_terms(terms, table)
        while count < len(cosines) and candidates[article, count] >= 0:
            other = profile_at(earlier_words, words, start, judged, candidates[article, count])
            product = 0.0
            for term in section(other, at.TERMS):
                i = find_term(terms, table, term)
                product += weight_of(term) * weight_of(terms[i]) if i >= 0 else 0.0
            cosines[count] = product / sqrt(square_of(own) * square_of(other))
            best, count = max(best, cosines[count]), count + 1
        for k in range(count):
            other = profile_at(earlier_words, words, start, judged, candidates[article, k])
            near = cosines[k] >= _LEAST_COSINE or subject_agreement(own, other) > 0
            near = near or vector_cosine(own, other) >= _NEAR_VECTORS
            kept[article, k] = k == 0 or same_id[article, k] or (near and cosines[k] >= _LEAST_SHARE * best)
    return kept
