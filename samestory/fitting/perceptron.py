"""Train the tagger's weights: an averaged structured perceptron (Collins, 2002) with a margin and partial labels."""

from typing import NamedTuple

import numpy as np

from samestory.features.facts.heads import LONGEST, Heads
from samestory.features.facts.page import Page
from samestory.features.facts.tagger import FEATURES, LABELS, add_up, decode, describe
from samestory.kernels import F64, I8, I32, I64, U8, kernel

ROWS = 2**17
_EPOCHS = 6
_MARGIN = 30
# The share of features hidden at each step, so that context must tell a name that no list has.
_DROPOUT = 0.1
_FORBIDDEN = 1 << 30


class Sequences(NamedTuple):
    rows: I32  # By token, the row of weights of each feature.
    allowed: U8  # By token, a bit for each label that may be right.
    lengths: I64


@kernel
def describe_heads(page: Page, heads: Heads, rows: I32) -> None:
    scratch = np.empty((LONGEST, FEATURES), np.int64)
    for span in range(len(heads.first_token) - 1):
        describe(page, heads, span, ROWS, scratch)
        for token in range(heads.first_token[span], heads.first_token[span + 1]):
            for feature in range(FEATURES):
                rows[token, feature] = scratch[token - heads.first_token[span], feature]


def train(sequences: Sequences) -> I8:
    random = np.random.default_rng(0)
    first = np.cumsum([0, *sequences.lengths])
    order = np.concatenate([random.permutation(np.flatnonzero(sequences.lengths)) for _ in range(_EPOCHS)])
    # The last row stays zero. It stands in for a hidden feature.
    weights, sums = np.zeros((ROWS + 1, LABELS + 1), np.int32), np.zeros((ROWS + 1, LABELS + 1))
    _train(sequences.rows, sequences.allowed, first, order, weights, sums)
    mean = (weights - sums / len(order))[:ROWS]
    mean[: LABELS + 1] /= 1 - _DROPOUT  # Transitions were never hidden, so they must keep up with whole features.
    mean[:, :LABELS] -= np.median(mean[:, :LABELS], axis=1, keepdims=True) * (np.arange(ROWS) > LABELS)[:, None]
    return np.rint(mean * 127 / max(np.abs(mean).max(), 1)).astype(np.int8)


@kernel
def _train(rows: I32, allowed: U8, first: I64, order: I64, weights: I32, sums: F64) -> None:
    np.random.seed(0)
    seen = np.empty((LONGEST, FEATURES), np.int64)
    free, bound = np.empty((LONGEST, LABELS + 1), np.int64), np.empty((LONGEST, LABELS + 1), np.int64)
    trail, right, guess = np.empty_like(free), np.empty(LONGEST, np.uint8), np.empty(LONGEST, np.uint8)
    for step in range(len(order)):
        start, count = first[order[step]], first[order[step] + 1] - first[order[step]]
        for i in range(count):
            for feature in range(FEATURES):
                seen[i, feature] = ROWS if np.random.random() < _DROPOUT else rows[start + i, feature]
        add_up(weights, seen, count, free)
        for i in range(count):
            for label in range(LABELS):
                wrong = not allowed[start + i] >> label & 1
                bound[i, label] = free[i, label] - _FORBIDDEN * wrong
                free[i, label] += _MARGIN * wrong
        decode(bound, count, weights, trail, right, 0)
        decode(free, count, weights, trail, guess, 0)
        for i in range(count):
            for labels, change in ((right, 1), (guess, -1)):
                earlier = labels[i - 1] + 0 if i else LABELS
                if right[i] != guess[i] or (i and right[i - 1] != guess[i - 1]):
                    weights[earlier, labels[i]] += change
                    sums[earlier, labels[i]] += change * step
                for feature in range(FEATURES if right[i] != guess[i] else 0):
                    if seen[i, feature] < ROWS:
                        weights[seen[i, feature], labels[i]] += change
                        sums[seen[i, feature], labels[i]] += change * step
