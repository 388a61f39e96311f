"""An archive's articles and index, kept in step as articles are added and forgotten."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from samestory.article import Article
from samestory.errors import StateError
from samestory.features.markup import strip_markup
from samestory.tracing.catalogue import Catalogue, Row
from samestory.tracing.index import Index, Limits
from samestory.tracing.reader import Page, Reader, identity, vagueness
from samestory.tracing.segment import Segment
from samestory.tracing.sheet import Sheet, join

Item = TypeVar("Item")

# One commit. Building a segment of this many terms, about 400,000 sentences, takes half a gigabyte.
SEGMENT_TERMS = 8_000_000
_BATCH_ARTICLES, _BATCH_CHARACTERS = 256, 300_000
_FIELDS = set(Article.model_fields)
_OPENING = 80  # Characters that stand in for a missing title.


class Entry(NamedTuple):
    """An article to add, with what its decision said if it has had one."""

    article: Article
    id: str | None = None
    sequence: int | None = None
    story: str | None = None


class Collection:
    def __init__(self, folder: Path | None, reader: Reader, rebuild: bool = False) -> None:
        self.reader, self.index = reader, Index(reader.model.vocabulary)
        self.floor = 0  # Articles with lower numbers are forgotten.
        self._catalogue = Catalogue(folder, reader.signature)
        if rebuild:
            self._rebuild()
        self.refresh()

    def refresh(self) -> None:
        """Take in what other processes have added."""
        with self._catalogue.transaction():
            self._load()

    def add(self, entries: Iterable[Entry]) -> int:
        """Returns how many were not there yet."""
        added, waiting = 0, batched(entries, lambda entry: entry.article)
        for opening in waiting:
            with self._catalogue.transaction(writes=True):
                self._load()
                start = self.index.end
                added += self._put(self._fill(self._entered(chain([opening], waiting), start)), start)
            self._catalogue.sweep()
        self.refresh()
        return added

    def forget_before(self, sequence: int | None) -> None:
        """Forget every article that was added before the one with this `sequence` or a higher; with None, all."""
        with self._catalogue.transaction(writes=True):
            kept = self._catalogue.first_from(sequence)
            floor = self.index.end if kept is None else kept
            self._catalogue.forget(floor)
            self._load()
        self.floor = floor

    def limits(self, page: Page, any_date: bool = False) -> Limits:
        """An article with neither id nor URL is never taken for itself: its twin in the archive is its original."""
        is_named = [bool(article.id or article.url) for article in page.articles]
        itself = np.where(is_named, self.numbers_of(page.articles), self.index.end)
        when = np.full(len(itself), np.inf) if any_date else page.sheet.when
        return Limits(when, when + list(map(vagueness, page.articles)), itself, self.floor)

    def numbers_of(self, articles: Sequence[Article]) -> list[int]:
        """One past the last for an article that is not there."""
        keys = list(map(identity, articles))
        known = self._catalogue.numbers(keys)
        return [known.get(key, self.index.end) for key in keys]

    def cite(self, numbers: Iterable[int]) -> dict[int, tuple[Article, dict[str, Any]]]:
        """Each article, with the fields of its Citation."""
        cited, waiting = {}, iter(numbers)
        while some := list(islice(waiting, _BATCH_ARTICLES)):
            for row in self._catalogue.rows(some):
                article = Article.model_validate_json(row.article)
                cited[row.number] = (
                    article,
                    {
                        "id": row.id,
                        "number": row.number,
                        "title": title_of(article),
                        "source": article.source,
                        "url": article.url,
                        "published": article.published,
                        "sequence": row.sequence,
                        "story": row.story,
                    },
                )
        return cited

    def close(self) -> None:
        self._catalogue.close()

    def outdated(self) -> StateError:
        return StateError(
            f"{self._catalogue.name} was indexed with another model, dictionary or list of aliases; "
            "use the same, or run `samestory index --rebuild`"
        )

    def _load(self) -> None:
        if self._catalogue.signature != self.reader.signature:
            raise self.outdated()
        self.index.hold(*self._catalogue.segments())

    def _entered(self, batches: Iterable[list[Entry]], number: int) -> Iterator[list[Article]]:
        """The articles that are new, as they are written to the catalogue."""
        for batch in batches:
            fresh: dict[int, Entry] = {}
            for entry in batch:
                fresh.setdefault(identity(entry.article), entry)
            for key in self._catalogue.numbers(list(fresh)):
                del fresh[key]
            rows = [
                Row(n, key, name or name_of(article), sequence, story, article.model_dump_json(include=_FIELDS))
                for n, (key, (article, name, sequence, story)) in enumerate(fresh.items(), number)
            ]
            self._catalogue.put_rows(rows)
            number += len(rows)
            if rows:
                yield [entry.article for entry in fresh.values()]

    def _fill(self, batches: Iterable[Sequence[Article]]) -> list[Sheet]:
        """Read as many as make one segment."""
        sheets, terms = [], 0
        for batch in batches:
            sheets.append(self.reader.read(batch).sheet)
            if (terms := terms + len(sheets[-1].terms)) >= SEGMENT_TERMS:
                break
        return sheets

    def _put(self, sheets: list[Sheet], start: int) -> int:
        """Merging in the last segments while they are not much larger keeps their number logarithmic."""
        articles, terms = sum(len(sheet.when) for sheet in sheets), sum(len(sheet.terms) for sheet in sheets)
        for sheet, _ in reversed(self.index.segments if sheets else []):
            if len(sheet.terms) > min(2 * terms, SEGMENT_TERMS - terms):
                break
            sheets, terms, start = [sheet, *sheets], terms + len(sheet.terms), start - len(sheet.when)
        if sheets:
            self._catalogue.put_segment(Segment.of(join(sheets)), start)
        return articles

    def _rebuild(self) -> None:
        """In one transaction, so that a kill leaves the old index."""
        with self._catalogue.transaction(writes=True):
            self._catalogue.drop_segments(self.reader.signature)
            start, batches = 0, batched(self._stored(), lambda article: article)
            while sheets := self._fill(batches):
                start += self._put(sheets, start)
        self._catalogue.sweep()

    def _stored(self) -> Iterator[Article]:
        number = 0
        while cited := self.cite(range(number, number + _BATCH_ARTICLES)):
            yield from (article for article, _ in cited.values())
            number += _BATCH_ARTICLES


def batched(items: Iterable[Item], article_of: Callable[[Item], Article | None]) -> Iterator[list[Item]]:
    """Batches of a bounded number of articles and of characters."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(article.text) if (article := article_of(item)) else 0
        if len(batch) == _BATCH_ARTICLES or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def name_of(article: Article) -> str:
    return article.id or article.url or f"{identity(article):016x}"


def title_of(article: Article) -> str:
    opening = (
        " ".join(strip_markup(article.text[: 100 * _OPENING]).replace("\0", "").split()) if not article.title else ""
    )
    return article.title or opening[:_OPENING] + "…" * (len(opening) > _OPENING)
