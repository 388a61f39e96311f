"""Training the ranker's network on what decides an article: its strongest right and its strongest wrong candidate."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from samestory.decide.ranker import NOTHING_NEW, SAME_EVENT, Ranker
from samestory.decide.rules import NEVER_DUPLICATE
from samestory.fitting.lessons import UNKNOWN, Lessons
from samestory.kernels import F32, I64, Bools


class Schedule(NamedTuple):
    members: int = 3
    widths: tuple[int, int] = (96, 32)
    steps: int = 8_000
    batch: int = 256  # Articles.
    rate: float = 3e-3
    decay: float = 0.6  # Towards zero, or towards the ranker that training started from.
    noise: float = 0.3  # Added to each clue, in standard deviations.
    others: float = 0.3  # The weight of the candidates that do not decide.
    seed: int = 0


def logits_of(ranker: Ranker, clues: F32) -> F32:
    """With every member asked."""
    return np.mean([_forward(list(layers), clues)[-1] for layers in zip(*ranker[:3], strict=True)], 0)  # type: ignore[no-any-return]


def train(lessons: Lessons, schedule: Schedule, start: Ranker | None = None) -> Ranker:
    """Without `start`, the thresholds are 0: even odds."""
    starts = zip(*start[:3], strict=True) if start else [()] * schedule.members
    members = [
        _train_member(lessons, schedule._replace(seed=schedule.seed + number), layers)
        for number, layers in enumerate(starts)
    ]
    first, second, last = map(np.stack, zip(*members, strict=True))
    return Ranker(first, second, last, start.thresholds if start else np.zeros(2, np.float32))


def _train_member(lessons: Lessons, schedule: Schedule, start: Sequence[F32]) -> list[F32]:
    chance = np.random.default_rng(schedule.seed)
    mean, spread = lessons.clues.mean(0), np.maximum(lessons.clues.std(0), np.float32(0.1))
    if start:
        layers = [np.vstack([start[0][:-1] * spread[:, None], start[0][-1] + mean @ start[0][:-1]])]
        layers += [layer.copy() for layer in start[1:]]
    else:
        sizes = pairwise([len(mean), *schedule.widths, 2])
        layers = [(chance.normal(size=(m + 1, n)) / np.sqrt(m)).astype(np.float32) for m, n in sizes]
    anchors = [layer.copy() if start else np.zeros_like(layer) for layer in layers]
    momenta, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    lessons = lessons._replace(clues=(lessons.clues - mean) / spread)
    odds = lessons.weight.astype(np.float64)
    draws = chance.choice(len(odds), (schedule.steps, schedule.batch), p=odds / odds.sum())
    noise = chance.normal(0, schedule.noise, (64 * schedule.batch, len(mean))).astype(np.float32)
    for step, drawn in enumerate(draws, 1):
        batch = lessons.chosen(drawn)
        offset = chance.integers(len(noise) - len(batch.clues))
        outputs = _forward(layers, batch.clues + noise[offset : offset + len(batch.clues)])
        slope = _slope(outputs[-1], batch, schedule.others)
        rate = schedule.rate * min(step / 100, 1 - (step - 1) / schedule.steps)
        for i in reversed(range(len(layers))):  # AdamW.
            gradient = np.vstack([outputs[i].T @ slope, slope.sum(0)])
            if i:
                slope = (slope @ layers[i][:-1].T) * (outputs[i] > 0)
            momenta[i] += 0.1 * (gradient - momenta[i])
            squares[i] += max(0.01, 1 / step) * (gradient**2 - squares[i])
            layers[i] -= rate * (momenta[i] / np.sqrt(squares[i] + 1e-8) + schedule.decay * (layers[i] - anchors[i]))
    weights = layers[0][:-1] / spread[:, None]
    return [np.vstack([weights, layers[0][-1] - mean @ weights]), *layers[1:]]


def _forward(layers: list[F32], clues: F32) -> list[F32]:
    outputs = [clues]
    for layer in layers:
        output = outputs[-1] @ layer[:-1] + layer[-1]
        outputs.append(output if layer is layers[-1] else np.maximum(output, 0))
    return outputs


def _strongest(logits: F32, among: Bools, rows: I64) -> Bools:
    masked = np.where(among, logits, -np.inf)
    return among & (masked == np.repeat(np.maximum.reduceat(masked, rows.cumsum() - rows), rows))  # type: ignore[no-any-return]


def _slope(logits: F32, batch: Lessons, others: float) -> F32:
    """Of the cross-entropy. A duplicate need only be one of some article in its story, and all else of none.

    An update that a rule catches anyway teaches nothing: the network would learn to distrust every near copy.
    """
    same, rows, slope = batch.same_event, batch.rows, np.empty_like(logits)
    event, nothing_new = logits[:, SAME_EVENT], logits[:, NOTHING_NEW]
    decides = _strongest(event, same, rows) | _strongest(event, ~same, rows)
    slope[:, SAME_EVENT] = (expit(event) - same) * np.where(decides, 1, others) * np.repeat(batch.tells_event, rows)
    duplicate = np.repeat(batch.duplicate, rows)
    open_to_doubt = same & (duplicate != UNKNOWN) & ((duplicate == 1) | (batch.findings & NEVER_DUPLICATE == 0))
    decides = _strongest(nothing_new, open_to_doubt, rows) | _strongest(nothing_new, ~same, rows)
    slope[:, NOTHING_NEW] = (expit(nothing_new) - (same & (duplicate == 1))) * decides
    return slope
