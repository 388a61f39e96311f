"""Training the cross-encoder's top layers, once for each fold."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from samestory.features.encoders.cross import Judge, LowerLayers, Passage
from samestory.features.encoders.neural import fastest_precision
from samestory.kernels import F32, I32

EPOCHS = 3
_BATCH = 16
_FOCUS = 2.0  # The gamma of focal loss (Lin et al., 2017).
_LAYER_RATE, _HEAD_RATE = 1e-4, 1e-3


class Trained(NamedTuple):
    judges: list[Judge]
    held_out: F32  # Each pair's two logits, from the judge that never saw it.


def train_judges(lower: LowerLayers, texts: Sequence[tuple[str, str]], answers: F32, folds: I32) -> Trained:
    """`answers` has a column for each question: 1, 0, or NaN where the label does not say."""
    precision = fastest_precision()
    torch.manual_seed(0)
    judges, held_out = [], np.zeros_like(answers)
    with torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16, cache_enabled=False):
        passages = _read(lower, texts)
        for fold in np.unique(folds):
            judge = _train(Judge(lower), passages, answers, np.flatnonzero(folds != fold).tolist())
            with torch.no_grad():
                for batch in _batches(passages, np.flatnonzero(folds == fold).tolist()):
                    held_out[batch] = judge([passages[i] for i in batch]).numpy()
            judges.append(judge)
    return Trained(judges, held_out)


def focal_loss(logits: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    """Cross-entropy that discounts what is already right, over the answers that are known."""
    known = ~answers.isnan()
    entropy = torch.nn.functional.binary_cross_entropy_with_logits(logits[known], answers[known], reduction="none")
    return ((1 - torch.exp(-entropy)) ** _FOCUS * entropy).sum() / len(logits)


def _read(lower: LowerLayers, texts: Sequence[tuple[str, str]]) -> list[tuple[Passage, Passage]]:
    distinct = sorted(dict.fromkeys(text for pair in texts for text in pair), key=len)
    read: dict[str, Passage] = {}
    for start in range(0, len(distinct), 64):
        some = distinct[start : start + 64]
        read.update(zip(some, lower.read(some), strict=True))
    return [(read[earlier], read[later]) for earlier, later in texts]


def _train(judge: Judge, passages: list[tuple[Passage, Passage]], answers: F32, rows: list[int]) -> Judge:
    steps = list(_schedule(passages, answers, rows))
    fresh = [*judge.marks.parameters(), *judge.heads.parameters()]
    optimiser = torch.optim.AdamW([{"params": judge.layers.parameters()}, {"params": fresh}], fused=True)
    judge.eval()  # No dropout: drawing its masks is slow on a CPU, and three epochs are too few to need it.
    for step, batch in enumerate(steps):
        pace = min(10 * (step + 1) / len(steps), 1 - step / len(steps))
        for group, rate in zip(optimiser.param_groups, (_LAYER_RATE, _HEAD_RATE), strict=True):
            group["lr"] = rate * pace
        focal_loss(judge([passages[i] for i in batch]), torch.from_numpy(answers[batch])).backward()
        torch.nn.utils.clip_grad_norm_(judge.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return judge


def _schedule(passages: list[tuple[Passage, Passage]], answers: F32, rows: list[int]) -> Iterator[list[int]]:
    """Pairs of two events are many and mostly easy, so each epoch takes its share of them and all of the others."""
    chance = random.Random(0)
    same, different = ([i for i in rows if answers[i, 0] == answer] for answer in (1, 0))
    chance.shuffle(different)
    shares = max(1, min(EPOCHS, round(len(different) / max(1, len(same)))))
    for epoch in range(EPOCHS):
        chosen = same + different[epoch % shares :: shares]
        chance.shuffle(chosen)
        batches = _batches(passages, chosen)
        chance.shuffle(batches)
        yield from batches


def _batches(passages: list[tuple[Passage, Passage]], rows: list[int]) -> list[list[int]]:
    """Of like length, to waste little on padding."""
    rows = sorted(rows, key=lambda i: sum(len(passage.pieces) for passage in passages[i]) // 8)
    return [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
