"""A small neural network that reads a row of clues and answers "same event?" and "nothing new?" as logits."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from samestory.decide.clues.sheet import CLUES
from samestory.errors import ModelError
from samestory.features.arrays import read_arrays
from samestory.kernels import F32, inner

FILE = "ranker.npz"
SAME_EVENT, NOTHING_NEW = range(2)


class Ranker(NamedTuple):
    """Each layer's last row is its bias."""

    first: F32
    second: F32
    last: F32
    thresholds: F32  # The logit from which each answer is yes.

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, clues=np.array(CLUES), **self._asdict())


def load_ranker(folder: Path) -> Ranker:
    clues, *arrays = read_arrays(folder / FILE, "clues", *Ranker._fields)
    if tuple(clues.tolist()) != CLUES:
        raise ModelError(
            f"{folder / FILE} reads other clues than this release has. Make it again with `samestory fit`."
        )
    return Ranker(*arrays)


@inner
def _layer(inputs: F32, weights: F32, floor: float, outputs: F32) -> None:
    """Each output is summed in one fixed order, so no batch or thread count can change it."""
    width = weights.shape[1]
    for j in range(width):
        outputs[j] = weights[-1, j]
    last = len(weights) - 1
    for i in range(0, last - 3, 4):  # Four inputs to a pass, since loading and storing the outputs is most of the work.
        a, b, c, d = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
        for j in range(width):
            outputs[j] += (a * weights[i, j] + b * weights[i + 1, j]) + (c * weights[i + 2, j] + d * weights[i + 3, j])
    for i in range(last - last % 4, last):
        for j in range(width):
            outputs[j] += inputs[i] * weights[i, j]
    for j in range(width):
        outputs[j] = max(outputs[j], np.float32(floor))


@inner
def rank(ranker: Ranker, clues: F32, hidden: F32, logits: F32) -> None:
    """`hidden` is room for both hidden layers."""
    middle = hidden[ranker.first.shape[1] :]
    _layer(clues, ranker.first, 0.0, hidden)
    _layer(hidden, ranker.second, 0.0, middle)
    _layer(middle, ranker.last, -np.inf, logits)
