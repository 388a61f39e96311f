"""The public face of tracing and searching."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from samestory.article import Arrival, Article, Rejection, to_article
from samestory.errors import InputError
from samestory.store.interface import Store
from samestory.tracing.collection import Collection, Entry, batched
from samestory.tracing.marking import Side
from samestory.tracing.reader import Reader
from samestory.tracing.results import Alignment, Sentence, Similar, Trace
from samestory.tracing.similar import find_similar
from samestory.tracing.tracer import trace

if TYPE_CHECKING:
    from samestory.detector import Detector

Record = Article | Mapping[str, Any] | str
MOST_SIMILAR = 1_000


class Archive:
    """Articles indexed by sentence: in the folder at `path`, which is made if need be, or else in memory.

    It reads and ranks with `detector`'s model and settings, and never changes that detector's state. With `rebuild`,
    a kept archive is indexed again from its stored articles. Several processes may share a kept archive, but one
    Archive is not thread-safe. A record is an Article, a dict of its fields, or its text.
    """

    def __init__(
        self, path: str | Path | None = None, detector: "Detector | None" = None, *, rebuild: bool = False
    ) -> None:
        if detector is None:
            from samestory.detector import Detector

            detector = Detector()
        self._detector, self._is_kept = detector, path is not None
        self.collection = Collection(None if path is None else Path(path).expanduser(), Reader(detector), rebuild)
        self._followed = 0  # The journal's version.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self.collection.index.end - self.collection.floor

    def close(self) -> None:
        self.collection.close()

    def add(self, records: Iterable[Record]) -> int:
        """Return how many were added: an article that is there already is passed over.

        Commits come every 400,000 sentences or so, and at the end. An unusable record raises InputError, but only
        after all the others are in.
        """
        causes: list[str] = []

        def usable() -> Iterator[Entry]:
            for place, record in enumerate(records, 1):
                if isinstance(article := _parse(record), Article):
                    yield Entry(article)
                else:
                    causes.append(f"record {place}: {article.cause}")

        added = self.collection.add(usable())
        if causes:
            raise InputError(f"{causes[0]} ({len(causes)} unusable in all; {added} others were added)")
        return added

    def follow(self, store: Store) -> int:
        """Add what a state's journal has gained. An archive in memory also forgets what the journal has dropped."""
        from samestory import journal

        is_replaced = store.head().version < self._followed
        if not self._is_kept and self._followed:
            oldest = store.page(-1)
            chapter = None if is_replaced or not oldest else next(journal.read(store, oldest.version - 1), None)
            self.collection.forget_before(oldest.end - len(chapter.entries) if oldest and chapter else None)
        version = 0 if is_replaced else self._followed

        def entries() -> Iterator[Entry]:
            nonlocal version
            for chapter in journal.read(store, version):
                version = chapter.version
                for record, decision in chapter.entries:
                    if isinstance(article := to_article(record), Article):
                        yield Entry(article, decision["id"], decision["sequence"], decision["story"])

        added = self.collection.add(entries())
        self._followed = version
        return added

    def article(self, number: int) -> Article:
        if not (cited := self.collection.cite([number])):
            raise InputError(f"the archive has no article number {number}")
        return cited[number][0]

    def trace(self, record: Record, *, any_date: bool = False) -> Trace:
        """An article that was published later is no source, unless `any_date`."""
        return next(self.trace_many([record], any_date=any_date))

    def trace_many(self, records: Iterable[Record | Arrival], *, any_date: bool = False) -> Iterator[Trace]:
        """One for each record, in order. That of an unusable record has only an `error`."""
        parsed = (record if isinstance(record, Arrival) else Arrival(_parse(record)) for record in records)
        for batch in batched(parsed, lambda arrival: arrival.article if isinstance(arrival.article, Article) else None):
            self.collection.refresh()
            articles = [article for article, _, _ in batch if isinstance(article, Article)]
            traces = iter(trace(self.collection, articles, any_date) if articles else ())
            for article, place, _ in batch:
                if isinstance(article, Article):
                    yield next(traces)
                else:
                    yield Trace(id=article.id, error=f"{place}: {article.cause}" if place else article.cause)

    def similar(self, record: Record, top: int = 10) -> list[Similar]:
        """The articles most like an article or a free query, best first, whenever they were published."""
        if not 0 < top <= MOST_SIMILAR:
            raise InputError(f"top must be from 1 to {MOST_SIMILAR:,}, not {top}")
        self.collection.refresh()
        return find_similar(self.collection, self._detector, _usable(record), top)


def align(a: Record, b: Record, detector: "Detector | None" = None) -> Alignment:
    """Set each sentence of `b` beside its counterpart in `a`, whatever their dates, and whether or not it is a copy."""
    earlier, later = _usable(a), _usable(b).model_copy(update={"id": None, "url": None})
    with Archive(detector=detector) as archive:
        archive.add([earlier])
        (traced,) = trace(archive.collection, [later], any_date=True, aligning=True)
        page = archive.collection.reader.read([earlier])
    marks = {(s.source.field, s.source.start): s.source.marks for s in reversed(traced.sentences) if s.source}
    passages = (Side(page, sentence).passage() for sentence in page.sentences(0))
    own = [Sentence(**passage | {"marks": marks.get((passage["field"], passage["start"]), [])}) for passage in passages]
    return Alignment(a=own, b=traced.sentences, share=sum(source.share for source in traced.sources))


def _parse(record: Record) -> Article | Rejection:
    return to_article({"text": record} if isinstance(record, str) else record)


def _usable(record: Record) -> Article:
    if isinstance(article := _parse(record), Rejection):
        raise InputError(f"not a usable article: {article.cause}")
    return article
