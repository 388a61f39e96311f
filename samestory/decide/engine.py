"""The one way from described articles to committed decisions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import repeat
from typing import Any, TypeVar

import numpy as np

from samestory import journal
from samestory.article import Arrival
from samestory.decide.batches import Batch, articles_of
from samestory.decide.boilerplate import EdgeCounts, epoch
from samestory.decide.hearing import Docket, Hearing
from samestory.decide.ledger import Ledger
from samestory.decide.progress import Limits, Progress
from samestory.decide.recall import Recalled, recall
from samestory.decision import Outcome
from samestory.features.describing import Describer
from samestory.model import Model
from samestory.settings import Settings
from samestory.store.interface import Commit, Meanwhile, Page, Store

Result = TypeVar("Result")
# The cache of boilerplate only saves describing an article twice, so it can start again whenever it is full.
_MOST_BOILERPLATE = 20_000


class Engine:
    def __init__(self, model: Model, describer: Describer, store: Store, settings: Settings) -> None:
        self.model, self.describer, self.store, self.settings = model, describer, store, settings
        self.boilerplate: set[int] = set()

    def describe(self, arrivals: Sequence[Arrival]) -> Batch:
        return Batch(arrivals, self.describer.describe(articles_of(arrivals), repeat(self.boilerplate)))

    def stream(self, batches: Iterable[Sequence[Arrival]], at_hand: bool = False) -> Iterator[list[Outcome]]:
        """While a server commits one batch, the next is described: if all are `at_hand`, or that one was full."""
        coming = (_Coming(self, arrivals) for arrivals in batches)
        following = None
        while this := following or next(coming, None):
            try:
                comes_soon = at_hand or len(this.arrivals) >= max(2, self.settings.batch_size)
                following = next(coming, None) if self.store.remote and comes_soon else None
            except Exception:
                yield self.decide(this.batch)
                raise
            yield self.decide(this.batch, following.prepare if following else None)

    def decide(self, batch: Batch, meanwhile: Meanwhile = None) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while len(outcomes) < len(batch.arrivals):
            once = iter([meanwhile])  # A second attempt holds the other writers off, and so does nothing else.
            outcomes += until_committed(self.store, partial(self._attempt, batch, len(outcomes), once))
        return outcomes

    def _attempt(self, batch: Batch, start: int, meanwhile: Iterator[Meanwhile]) -> list[Outcome] | None:
        """Decide arrivals from `start` to the end of the epoch. None if another writer committed meanwhile."""
        head = self.store.head()
        progress = Progress.parse(head.progress)
        first, ledger = progress.count, Ledger(self.store, batch, start)
        fresh, floors, end = self._admit(batch, start, ledger, progress)
        commit = empty_commit(head.version, progress)
        if fresh:
            hearing, recalled, edges = self.hear(batch, fresh, floors, first)
            for i, judgement in zip(fresh, hearing.judgements(), strict=True):
                ledger.record(i, batch.outcome(i, *judgement))
            commit = self.filed(commit, hearing, recalled, edges)
        outcomes = list(map(ledger.outcome, range(start, end)))
        if fresh and (self.store.durable or self.settings.keep):
            data = journal.entries_data([batch.articles[i] for i in fresh], [outcomes[i - start].json for i in fresh])
            commit = commit._replace(page=Page(head.version + 1, progress.clock, progress.count, data))
        decided = ledger.rows(head.version)
        commit = commit._replace(rows={**commit.rows, "decisions": decided}, receipts=ledger.receipts)
        changes = fresh or decided or ledger.receipts
        return outcomes if not changes or self.store.commit(commit, next(meanwhile, None)) else None

    def _admit(self, batch: Batch, start: int, ledger: Ledger, progress: Progress) -> tuple[list[int], list[int], int]:
        """The arrivals to judge, the first article that each may match, and the arrival at which this commit ends."""
        limits, stop = Limits.of(self.settings), epoch(progress.count).stop
        fresh: list[int] = []
        floors: list[int] = []
        for i in range(start, len(batch.arrivals)):
            if progress.count == stop:
                return fresh, floors, i
            if batch.digests[i] and ledger.is_fresh(i, progress):
                fresh.append(i)
                floors.append(progress.admit(batch.described.seconds[batch.places[i]], limits))
        return fresh, floors, len(batch.arrivals)

    def hear(
        self, batch: Batch, fresh: list[int], floors: list[int], first: int, **options: Any
    ) -> tuple[Hearing, Recalled, EdgeCounts]:
        """Take the stream's boilerplate off, recall candidates, rank them and rule. This changes no state.

        `options` are the last fields of a Docket.
        """
        edges = EdgeCounts(self.store, [batch.described.edges[batch.places[i]] for i in fresh], floors, first)
        self._redescribe(batch, fresh, edges.boilerplate())
        docket = self.docket(batch, fresh, first, range(first, first + len(fresh)))._replace(**options)
        recalled = recall(self.store, batch.described.keys, docket.chosen, np.array(floors, np.int64), first)
        return Hearing(self.model, self.store, docket, recalled.sequence, recalled.revised), recalled, edges

    def teach(
        self, batch: Batch, given: Sequence[tuple[int, int]], version: int, progress: Progress
    ) -> tuple[Hearing, Commit]:
        """Hear a batch's articles with their verdicts and story keys known, as labels or an older state know them."""
        limits, first = Limits.of(self.settings), progress.count
        floors = [progress.admit(batch.described.seconds[place], limits) for place in batch.places.values()]
        hearing, recalled, edges = self.hear(batch, list(batch.articles), floors, first, given=given)
        return hearing, self.filed(empty_commit(version, progress), hearing, recalled, edges)

    def docket(self, batch: Batch, fresh: list[int], first: int, sequences: Iterable[int]) -> Docket:
        asks = self.model.second_opinion is not None
        return Docket(
            batch.described,
            np.array([batch.places[i] for i in fresh], np.int64),
            [batch.names(i, sequence, asks) for i, sequence in zip(fresh, sequences, strict=True)],
            [batch.digests[i] for i in fresh],
            first,
        )

    def _redescribe(self, batch: Batch, fresh: list[int], boilerplate: list[list[int]]) -> None:
        """The batch was described with the cache of boilerplate. Mend the articles that the state says otherwise of."""
        dropped, places = batch.described.dropped, batch.places
        wrong: dict[int, set[int]] = {}
        for i, keys in zip(fresh, boilerplate, strict=True):
            if keys != dropped[places[i]]:
                wrong[i] = set(keys)
                self.boilerplate.difference_update(dropped[places[i]])
                self.boilerplate.update(keys)
        if len(self.boilerplate) > _MOST_BOILERPLATE:
            self.boilerplate.clear()
        if wrong:
            batch.redescribe(list(wrong), self.describer.describe([batch.articles[i] for i in wrong], wrong.values()))

    @staticmethod
    def filed(commit: Commit, hearing: Hearing, recalled: Recalled, edges: EdgeCounts) -> Commit:
        records, stories = hearing.rows()
        keys, entries = edges.filings(hearing.openers())
        return commit._replace(
            keys=np.concatenate([recalled.keys, np.array(keys, np.int64)]),
            entries=np.concatenate([recalled.entries, np.array(entries, np.int64)]),
            rows={"records": records, "stories": stories},
        )


class _Coming:
    def __init__(self, engine: Engine, arrivals: Sequence[Arrival]) -> None:
        self._engine, self.arrivals = engine, arrivals

    @cached_property
    def batch(self) -> Batch:
        return self._engine.describe(self.arrivals)

    def prepare(self) -> None:
        with suppress(Exception):  # It will be raised again in this batch's own turn.
            _ = self.batch


def empty_commit(version: int, progress: Progress) -> Commit:
    nothing = np.zeros(0, np.int64)
    return Commit(
        version, bytes(progress), progress.count, progress.floor, nothing, nothing, {}, {}, None, progress.kept_floor
    )


def until_committed(store: Store, attempt: Callable[[], Result | None]) -> Result:
    """Try without a lock first. A writer that loses takes its turn, so that none starves."""
    result = attempt()
    while result is None:
        with store.turn():
            result = attempt()
    return result
