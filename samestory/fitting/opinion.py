"""Fitting a second opinion: a cross-encoder, stacked with the ranker on scores that neither was fitted on."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from samestory.errors import ModelError
from samestory.features.encoders.neural import DEFAULT_TRANSFORMER, lasting_name
from samestory.features.encoders.opinion import FILE, Texts, doubts
from samestory.kernels import F32, I32

MOST_PAIRS = 12_000
_JUDGES = 3  # Each is another training run, and another pass when a pair is judged.
_LEAST_ANSWERS = 10  # Of each kind, for a stack's three weights to mean anything.


def fit_opinion(
    texts: Texts, answers: F32, folds: I32, ranked: F32, folder: Path, transformer: str = DEFAULT_TRANSFORMER
) -> F32:
    """Write the second opinion into `folder`, and return its own out-of-fold logits, NaN for pairs that it left out.

    `answers` and `ranked`, the ranker's out-of-fold logits, have the columns of a SecondOpinion. An answer is 1, 0, or
    NaN where the label does not say. A story's pairs must share a fold.
    """
    from samestory.features.encoders.cross import LowerLayers, weights_of
    from samestory.fitting.judges import train_judges

    usable = doubts(ranked) & ~np.isnan(answers)
    rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(usable.any(1)))[:MOST_PAIRS])
    merged = (np.unique(folds[rows], return_inverse=True)[1] % _JUDGES).astype(np.int32)
    if not merged.any() or not _suffices(answers[rows, 0][usable[rows, 0]]):
        raise ModelError(
            f"a cross-encoder learns from the pairs that the ranker doubts, and there are {len(rows)}. It needs "
            f"{_LEAST_ANSWERS} of one event and {_LEAST_ANSWERS} of two, from several stories. Give more labels."
        )
    trained = train_judges(LowerLayers(transformer), [texts[row] for row in rows], answers[rows], merged)
    held_out = np.full_like(ranked, np.nan)
    held_out[rows] = trained.held_out
    usable &= ~np.isnan(held_out)
    stack = [_stack(*(part[known, q] for part in (ranked, held_out, answers))) for q, known in enumerate(usable.T)]
    weights = np.stack([weights_of(judge) for judge in trained.judges])
    np.savez(folder / FILE, name=lasting_name(transformer), weights=weights, stack=np.array(stack, np.float32))
    return held_out


def _stack(ranked: F32, asked: F32, answers: F32) -> list[float]:
    """A question with too few answers is left to the ranker."""
    if not _suffices(answers):
        return [1, 0, 0]
    model = LogisticRegression().fit(np.stack([ranked, asked], axis=1), answers)
    return [*model.coef_[0], *model.intercept_]


def _suffices(answers: F32) -> bool:
    return bool(min(np.sum(answers == 0), np.sum(answers == 1)) >= _LEAST_ANSWERS)
