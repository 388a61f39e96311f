"""A second opinion on the pairs that the ranker doubts. PyTorch is imported only for a model that has one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samestory.features.arrays import read_arrays
from samestory.kernels import F32, Bools

FILE = "cross_encoder.npz"
Texts = Sequence[tuple[str, str]]  # Earlier, later.
DOUBT = 3.0  # A logit: probabilities from 5% to 95%.


class SecondOpinion(NamedTuple):
    """Logits have a column for "one event" and one for "nothing new in the later"."""

    ask: Callable[[Texts], F32]
    stack: F32  # For each question: the weight of the ranker's logit, that of the cross-encoder's, and a constant.


def doubts(logits: F32) -> Bools:
    """By pair and question. What the later article adds does not matter if it is surely another event."""
    return (np.abs(logits) < DOUBT) & (logits[:, :1] > -DOUBT)


def load_opinion(folder: Path) -> SecondOpinion | None:
    if not (folder / FILE).exists():
        return None
    from samestory.features.encoders.cross import Panel

    name, weights, stack = read_arrays(folder / FILE, "name", "weights", "stack")
    return SecondOpinion(Panel(str(name), weights).ask, stack)
