"""How much each term says: its rarity in the model's news at first, and in the archive as that grows."""

from typing import NamedTuple, Self

import numpy as np

from samestory.features.vocabulary import Vocabulary
from samestory.kernels import F32, I32, kernel
from samestory.tracing.sheet import IDENTITY, LISTED_NAMES, RARITIES, ROUND_FIGURES, TERMS

# The model's rarities count as much as this many articles of the archive.
_PRIOR_ARTICLES = 2_000
# About one article in 90 has a given round figure or date, and one in 250 a given listed name.
_ROUND_IDF, _LISTED_IDF = 4.5, 5.5
_LEAST = 0.1


class Weights(NamedTuple):
    shares: F32  # By term, up to the first rarity: the share of the model's articles that have it.
    counts: I32  # By term: the archive's articles that have it.
    articles: int

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        idf = np.full(RARITIES + 1, vocabulary.rare_idf, np.float32)
        idf[: len(vocabulary)] = vocabulary.idf
        idf[ROUND_FIGURES:LISTED_NAMES], idf[LISTED_NAMES:RARITIES] = _ROUND_IDF, _LISTED_IDF
        return cls(np.exp(-idf), np.zeros(TERMS, np.int32), 0)


@kernel
def weigh(weights: Weights, term: int) -> float:
    term &= IDENTITY
    holders = weights.counts[term] + _PRIOR_ARTICLES * weights.shares[min(term, RARITIES)]
    return max(_LEAST, float(np.log((weights.articles + _PRIOR_ARTICLES) / holders)))
