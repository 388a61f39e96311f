"""Comparing and tracing. They have a detector of their own, so that a long one holds up no decision."""

import threading

from samestory.article import Article
from samestory.decision import Outcome
from samestory.detector import Detector
from samestory.settings import Settings
from samestory.store.interface import Store
from samestory.tracing import Archive, align
from samestory.tracing.results import Alignment, Similar, Trace


class Research:
    """The stored articles are indexed by sentence only when someone first traces, since many never will."""

    def __init__(self, settings: Settings, journal: Store) -> None:
        stateless = settings.model_copy(update={"state": None, "keep": None})
        self._judge, self._judging = Detector(stateless), threading.Lock()
        self._archive, self._tracing = Archive(detector=Detector(stateless)), threading.Lock()
        self._journal = journal

    def compare(self, a: Article, b: Article) -> Outcome:
        with self._judging:
            return next(iter(self._judge.compare_many([(a, b)])))

    def align(self, a: Article, b: Article) -> Alignment:
        with self._judging:
            return align(a, b, self._judge)

    def trace(self, article: Article, any_date: bool) -> Trace:
        with self._tracing:
            self._archive.follow(self._journal)
            return self._archive.trace(article, any_date=any_date)

    def similar(self, article: Article, top: int) -> list[Similar]:
        with self._tracing:
            self._archive.follow(self._journal)
            return self._archive.similar(article, top)
