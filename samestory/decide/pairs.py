"""Judging pairs, each on its own, with the judge that decides streams."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from samestory.article import Arrival
from samestory.decide.batches import Batch, articles_of
from samestory.decide.engine import Engine
from samestory.decide.hearing import Hearing
from samestory.decision import Candidate, Outcome
from samestory.errors import InputError
from samestory.identity import revision_key
from samestory.store.memory import MemoryStore


class PairHearing(NamedTuple):
    batch: Batch
    heard: list[int]  # The arrivals of the pairs that have no rejected side.
    hearing: Hearing | None

    def outcomes(self) -> Iterator[Outcome]:
        judged = dict(zip(self.heard, self.hearing.judgements(), strict=True)) if self.hearing else {}
        for a in range(0, len(self.batch.arrivals), 2):
            if a in judged:
                before, after = judged[a + 1]
                yield self.batch.outcome(a + 1, before, after | {"sequence": None})
            else:
                yield self.batch.rejections.get(a + 1) or self.batch.rejections[a]

    def candidates(self) -> list[Candidate]:
        if self.batch.rejections or not self.hearing:
            raise InputError(next(iter(self.batch.rejections.values())).decision().error)
        return [self.hearing.candidates(b)[0]._replace(sequence=0) for b in range(1, len(self.heard), 2)]


def describe_pairs(engine: Engine, arrivals: Sequence[Arrival]) -> Batch:
    """Without what any stream has taught."""
    return Batch(arrivals, engine.describer.describe(articles_of(arrivals), repeat(frozenset())))


def hear_pairs(engine: Engine, batch: Batch) -> PairHearing:
    """`batch` has each pair's earlier article, then its later one."""
    articles, digests = batch.articles, batch.digests
    heard = [i for i in articles if i ^ 1 in articles]
    if not heard:
        return PairHearing(batch, heard, None)
    candidates, same_id = np.full((len(heard), 1), -1), np.zeros((len(heard), 1), np.bool_)
    candidates[1::2, 0] = range(0, len(heard), 2)
    same_id[1::2, 0] = [
        digests[a] != digests[a + 1] and 0 != revision_key(articles[a]) == revision_key(articles[a + 1])
        for a in heard[::2]
    ]
    docket = engine.docket(batch, heard, 0, [i % 2 for i in heard])
    return PairHearing(batch, heard, Hearing(engine.model, MemoryStore(), docket, candidates, same_id))
