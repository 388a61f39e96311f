"""The Python interface. Files, Kafka and HTTP all come through it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, Self, TypeVar

from samestory.article import Arrival, Article, Rejection, to_article
from samestory.decide import corrections
from samestory.decide.batches import Batch
from samestory.decide.engine import Engine, until_committed
from samestory.decide.pairs import describe_pairs, hear_pairs
from samestory.decide.progress import Progress
from samestory.decision import Candidate, Correction, Decision, Outcome
from samestory.errors import InputError
from samestory.features.describing import Describer
from samestory.model import load_model
from samestory.settings import Settings
from samestory.store.opening import open_store

ArticleLike = Article | Rejection | Mapping[str, Any]
Item = TypeVar("Item")


class Detector:
    """Decides articles against those that it has seen. Keep each one to one thread at a time.

    `overrides` are fields of Settings, as in `Detector(state="news.db", window="3d")`.
    """

    def __init__(self, settings: Settings | None = None, **overrides: Any) -> None:
        self.settings = Settings.of(**dict(settings or ()) | overrides)
        self.model = load_model(self.settings.model)
        self.describer = Describer(self.model, self.settings)
        self.store = open_store(self.settings, self.model.id if self.settings.state else None)
        self.engine = Engine(self.model, self.describer, self.store, self.settings)

    def add(self, article: ArticleLike) -> Decision:
        """An unusable article gets the verdict `rejected`, not an exception."""
        return self.decide([Arrival(_validated(article))])[0].decision()

    def add_many(self, articles: Iterable[ArticleLike]) -> list[Decision]:
        """The decisions that `add` would give one by one, several times sooner."""
        if isinstance(articles, Mapping | Article | str):
            raise InputError("add_many takes a list of articles; for one, use add")
        arrivals = (Arrival(_validated(article), f"article {n}") for n, article in enumerate(articles, 1))
        batches = _chunks(arrivals, self.settings.batch_size)
        return [outcome.decision() for outcomes in self.stream(batches) for outcome in outcomes]

    def decide(self, arrivals: Sequence[Arrival]) -> list[Outcome]:
        """Decide and commit. After StoreUnavailableError, arrivals with receipts may be given again."""
        size = self.settings.batch_size
        # A commit ends at each multiple of the largest size anyway. As two batches, its work and ours overlap.
        aligns = self.store.remote and len(arrivals) > 1
        first = -Progress.parse(self.store.head().progress).count % size if aligns else 0
        batches = chain(_chunks(arrivals[:first], size), _chunks(arrivals[first:], size))
        return list(chain.from_iterable(self.engine.stream(batches, at_hand=True)))

    def stream(self, batches: Iterable[Sequence[Arrival]]) -> Iterator[list[Outcome]]:
        """Each batch's outcomes. They may lag a few batches behind, until one that is not full or the end."""
        if self.settings.workers == 1:
            yield from self.engine.stream(batches)
            return
        batches, decided = iter(batches), 0
        while decided < self.settings.batch_size:  # Workers take longer to start than a few articles take to decide.
            if (arrivals := next(batches, None)) is None:
                return
            decided += len(arrivals)
            yield self.decide(arrivals)
        from samestory.workers import described_ahead

        yield from map(
            self.engine.decide, described_ahead(batches, self.describer, self.settings, self.engine.boilerplate)
        )

    def deliver(self, feed: str, end: int) -> None:
        """Say that the outcomes of `feed` before position `end` have reached their reader."""
        self.store.deliver(feed, end)

    def compare(self, a: ArticleLike, b: ArticleLike) -> Decision:
        """The decision on `b`, if `a` were all that had been seen. This reads and changes no state."""
        return next(self.compare_many([(a, b)])).decision()

    def compare_many(self, pairs: Iterable[tuple[ArticleLike, ArticleLike]]) -> Iterator[Outcome]:
        for batch in self._pair_batches(pairs):
            yield from hear_pairs(self.engine, batch).outcomes()

    def weigh(self, pairs: Iterable[tuple[ArticleLike, ArticleLike]]) -> list[Candidate]:
        """Each `a` as a candidate for its `b`, whatever the verdict."""
        return [found for batch in self._pair_batches(pairs) for found in hear_pairs(self.engine, batch).candidates()]

    def candidates(self, articles: Iterable[ArticleLike], shortlisted: bool = True) -> list[list[Candidate]]:
        """What each article would be weighed against if it came next, the likeliest first. This changes no state."""
        progress, found = Progress.parse(self.store.head().progress), []
        for article in articles:
            batch = self.engine.describe([Arrival(_validated(article))])
            heard = batch.articles and self.engine.hear(
                batch, [0], [progress.floor], progress.count, shortlisted=shortlisted
            )
            found.append(heard[0].candidates(0) if heard else [])
        return found

    def merge(self, story: str, into: str) -> Correction:
        """Make `story` part of `into`. Raises InputError unless both have an article in the window."""
        store = self.store
        return until_committed(
            store, lambda: corrections.commit_correction(store, *corrections.merge(store, story, into))
        )

    def split(self, sequence: int) -> Correction:
        """Give the article with this `sequence` a story of its own."""
        store = self.store
        return until_committed(store, lambda: corrections.commit_correction(store, *corrections.split(store, sequence)))

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _pair_batches(self, pairs: Iterable[tuple[ArticleLike, ArticleLike]]) -> Iterator[Batch]:
        for chunk in _chunks(enumerate(pairs, 1), self.settings.batch_size):
            arrivals = [
                Arrival(_validated(article), f"pair {n}, {side}")
                for n, pair in chunk
                for side, article in zip("ab", pair, strict=True)
            ]
            yield describe_pairs(self.engine, arrivals)


def _validated(article: ArticleLike) -> Article | Rejection:
    if isinstance(article, Rejection):
        return article
    return to_article(dict(article) if isinstance(article, Mapping) else article)


def _chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    unread = iter(items)
    return iter(lambda: list(islice(unread, size)), [])
