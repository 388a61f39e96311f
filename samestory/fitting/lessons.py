"""Labelled articles as the ranker meets them: each with the clues of the candidates that our own recall brings."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from samestory.article import Arrival, Article
from samestory.decide.boilerplate import epoch
from samestory.decide.clues.sheet import CLUES
from samestory.decide.engine import Engine
from samestory.decide.judging import DUPLICATE, NEW, UPDATE
from samestory.decide.pairs import describe_pairs, hear_pairs
from samestory.decide.progress import Progress
from samestory.evaluation.labelled import Label
from samestory.evaluation.metrics import firsts, same_story
from samestory.kernels import F32, I8, I32, I64, Bools
from samestory.store.memory import MemoryStore

UNKNOWN = -1
_PAIRS_A_BATCH = 256


class Lessons(NamedTuple):
    clues: F32  # By row, like the next three. An article has a row for each candidate.
    same_event: Bools
    findings: I32
    candidate: I64  # Its place in the stream, or the pair's place in the list.
    rows: I64  # By article, like the rest. None has 0.
    duplicate: I8  # 1, 0 or UNKNOWN.
    tells_event: Bools  # False where the pairs were chosen for being of one event, and so would teach that all are.
    weight: F32
    article: I64

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def weighted(self, factor: float) -> Self:
        return self._replace(weight=self.weight * np.float32(factor))

    def without(self, *names: str) -> Self:
        """With these clues at 0, which for those of time and outlet means unknown."""
        clues = self.clues.copy()
        clues[:, [CLUES.index(name) for name in names]] = 0
        return self._replace(clues=clues)

    def chosen(self, articles: I64) -> Self:
        rows = self.rows[articles]
        starts = (self.rows.cumsum() - self.rows)[articles]
        picked = np.repeat(starts - (rows.cumsum() - rows), rows) + np.arange(rows.sum())
        return type(self)(*(column[picked] for column in self[:4]), *(column[articles] for column in self[4:]))


def _duplicate(label: Label) -> int:
    return int(label["verdict"] == "duplicate") if "verdict" in label else UNKNOWN


def _lessons(
    clues: F32, same: Bools, findings: I32, candidates: I64, duplicate: list[int], articles: list[int]
) -> Lessons:
    present = candidates >= 0
    heard = present.any(1)
    return Lessons(
        clues[present],
        same[present],
        findings[present],
        candidates[present],
        present.sum(1)[heard],
        np.array(duplicate, np.int8)[heard],
        np.ones(heard.sum(), np.bool_),
        np.ones(heard.sum(), np.float32),
        np.array(articles, np.int64)[heard],
    )


def _nothing() -> Lessons:
    shape = (0, 1)
    clues = np.zeros((*shape, len(CLUES)), np.float32)
    return _lessons(clues, np.zeros(shape, bool), np.zeros(shape, np.int32), np.zeros(shape, np.int64), [], [])


def stream_lessons(engine: Engine, articles: Sequence[Article], labels: Sequence[Label]) -> Lessons:
    """The stories that an article meets are the labelled ones, so an early mistake teaches nothing wrong later."""
    engine = Engine(engine.model, engine.describer, MemoryStore(), engine.settings)
    numbers: dict[str, int] = {}
    stories = [numbers.setdefault(label["story"], len(numbers)) for label in labels]
    opens = firsts(stories)
    progress, parts, filed, start = Progress(), [_nothing()], list[int](), 0
    while start < len(articles):
        stop = start + epoch(progress.count).stop - progress.count
        batch = engine.describe([Arrival(article) for article in articles[start:stop]])
        if heard := [start + i for i in batch.articles]:
            duplicate = [_duplicate(labels[i]) for i in heard]
            verdicts = [
                NEW if opens[i] else DUPLICATE if d == 1 else UPDATE for i, d in zip(heard, duplicate, strict=True)
            ]
            given = [(verdict, stories[i]) for verdict, i in zip(verdicts, heard, strict=True)]
            hearing, commit = engine.teach(batch, given, engine.store.head().version, progress)
            engine.store.commit(commit)
            filed += heard
            candidates = np.where(hearing.sequences < 0, -1, np.array(filed)[hearing.sequences])
            same = np.array(stories)[candidates] == np.array(stories)[heard, None]
            parts.append(_lessons(hearing.rulings.clues, same, hearing.rulings.findings, candidates, duplicate, heard))
        start = stop
    return Lessons.joined(parts)


def pair_lessons(engine: Engine, pairs: Sequence[Sequence[Article]], labels: Sequence[Label]) -> Lessons:
    parts = [_nothing()]
    for start in range(0, len(pairs), _PAIRS_A_BATCH):
        arrivals = [Arrival(article) for pair in pairs[start : start + _PAIRS_A_BATCH] for article in pair]
        _, sides, hearing = hear_pairs(engine, describe_pairs(engine, arrivals))
        if hearing:
            heard, rulings = [start + side // 2 for side in sides[::2]], hearing.rulings
            same = np.array([[same_story(labels[i])] for i in heard])
            duplicate = [_duplicate(labels[i]) for i in heard]
            candidates = np.array(heard)[:, None]
            parts.append(_lessons(rulings.clues[1::2], same, rulings.findings[1::2], candidates, duplicate, heard))
    return Lessons.joined(parts)
