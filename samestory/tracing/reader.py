"""Articles to sheets, through the engine's describer, with the way back to their original texts."""

import re
from collections.abc import Sequence
from datetime import datetime, time
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import orjson
import xxhash

from samestory.article import Article
from samestory.kernels import I32
from samestory.tracing.sheet import Reading, Sheet, Spans, make_sheet

if TYPE_CHECKING:
    from samestory.detector import Detector

# Feeds carry the years 0086 and 3102, and 1 January 1970 for "unknown". Such an article counts as undated.
_PLAUSIBLE_YEARS = range(1900, 2200)
_DAY = 86_400
_ENTITY = re.compile(r"&(?:amp;)?#?\w+;")


class Page:
    """A batch of articles as they were read."""

    def __init__(self, articles: Sequence[Article], reading: Reading, sheet: Sheet, spans: Spans) -> None:
        self.articles, self.reading, self.sheet, self.spans = articles, reading, sheet, spans

    @cached_property
    def owners(self) -> I32:
        return self.sheet.owners

    def sentences(self, article: int) -> range:
        """Without the title, if that is empty."""
        first, stop = self.sheet.first_sentence[article : article + 2].tolist()
        return range(first + int(self.sheet.first_letter[first] == self.sheet.first_letter[first + 1]), stop)

    def field(self, sentence: int) -> tuple[Literal["title", "text"], str]:
        """The name and the whole content of the field that a sentence came from."""
        owner = self.owners[sentence]
        article = self.articles[owner]
        is_title = article.title and sentence == self.sheet.first_sentence[owner]
        return ("title", article.title) if is_title else ("text", article.text)

    def locate(self, content: str, start: int, end: int) -> tuple[int, int]:
        """From a span of the cleaned text to its span in `content`."""
        first, last = self.reading.text.offset.item(start), self.reading.text.offset.item(end - 1)
        entity = _ENTITY.match(content, last)
        return first, entity.end() if entity else last + 1


class Reader:
    def __init__(self, detector: "Detector") -> None:
        self.model, self._settings = detector.model, detector.settings
        self._describer = detector.describer

    @cached_property
    def signature(self) -> str:
        """Differs between two readers that would give an article different terms."""
        lists = [
            path.read_bytes().hex() if path else "" for path in (self._settings.dictionary, self._settings.aliases)
        ]
        return xxhash.xxh3_64_hexdigest(orjson.dumps([self.model.id, self._settings.entities, *lists]))

    def read(self, articles: Sequence[Article]) -> Page:
        reading = Reading(*self._describer.read(articles))
        first = reading.text.first_sentence
        vectors = self.model.encoder.encode(
            reading.text, reading.tokens, reading.ids, np.column_stack([first[:-1], first[1:]])
        )
        when = np.array([self._seconds(article.published) for article in articles], np.float64)
        return Page(articles, reading, *make_sheet(reading, when, vectors))

    def _seconds(self, moment: datetime | None) -> float:
        if not moment or moment.year not in _PLAUSIBLE_YEARS:
            return np.inf
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=self._settings.timezone)).timestamp()
        return seconds if abs(seconds) > _DAY else np.inf


def vagueness(article: Article) -> int:
    """How many seconds after its date an article may have appeared: a date with no time stands for the whole day."""
    return _DAY - 1 if article.published and article.published.time() == time() else 0


def identity(article: Article) -> int:
    """The same for the same source, id and content."""
    parts = article.source, article.id or article.url, article.title, article.text
    return xxhash.xxh3_64_intdigest(orjson.dumps(parts)) >> 1
