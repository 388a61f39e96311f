"""Described articles, cut into the passages that rules are tried on: sentences, and the items of a list."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from samestory.article import Article
from samestory.features.characters import to_string
from samestory.features.markup import strip_markup

if TYPE_CHECKING:
    from samestory.features.describing import Describer

_ITEM = re.compile(r"[^;①-⑳]+")
# Chinese headlines part their clauses with a space. A comma inside a number parts nothing.
CLAUSE_BREAK = re.compile(r"[:;!?。|丨]|,(?!\d{3})|(?<=[\u3400-\u9fff%]) (?=[\u3400-\u9fff])| - |—")
_LEAD = 2
# A longer passage is a table or a list, and is quoted only around what fired.
_LONGEST_QUOTE, _BEFORE_HIT = 220, 80

Span = tuple[int, int]


class Passage(NamedTuple):
    text: str  # Folded.
    start: int  # Into the batch's characters.
    depth: int  # 0 in the headline, then the number of its sentence.
    in_title: bool

    @property
    def in_lead(self) -> bool:
        return self.depth <= _LEAD

    def clause(self, span: Span) -> Span:
        """The clause around a span. Both count from the start of the passage."""
        opening = max(0, span[0] - _LONGEST_QUOTE)
        before = [found.end() for found in CLAUSE_BREAK.finditer(self.text, opening, span[0] + 1)]
        after = CLAUSE_BREAK.search(self.text, span[1], span[1] + _LONGEST_QUOTE)
        end = after.start() if after else min(len(self.text), span[1] + _LONGEST_QUOTE)
        return min(before[-1], span[0]) if before else opening, end


class Word(NamedTuple):
    start: int  # Into its passage.
    end: int
    stem: int
    cue: int
    alias: int


class Batch:
    """The engine's own description of some articles, with the look-ups that rules need."""

    def __init__(self, describer: "Describer", articles: Sequence[Article]) -> None:
        self.articles = articles
        self.text, _, self.tokens, _, self.facts = describer.read(articles)
        self.chars, self.shown = to_string(self.text.chars), to_string(self.text.shown)

    @cached_property
    def _bounds(self) -> tuple[list[int], list[int]]:
        return self.tokens.start.tolist(), self.tokens.end.tolist()

    def extent(self, article: int) -> Span:
        start, end = self.text.first_char[self.text.first_sentence[article : article + 2]].tolist()
        return start, end

    def published(self, article: int) -> datetime | None:
        return self.articles[article].published

    def passages(self, article: int) -> Iterator[Passage]:
        """An article without a title has its first sentence for a headline."""
        title, stop = self.text.first_sentence[article : article + 2].tolist()
        bounds = self.text.first_char[title : stop + 1].tolist()
        untitled = bounds[0] == bounds[1]
        for number, (start, end) in enumerate(pairwise(bounds)):
            for item in _ITEM.finditer(self.chars, start, end):
                yield Passage(item[0], item.start(), number - untitled, number == 0)

    def words(self, passage: Passage, span: Span) -> list[Word]:
        """The tokens that overlap a span of the passage."""
        starts, ends = self._bounds
        chosen = slice(bisect_right(ends, passage.start + span[0]), bisect_left(starts, passage.start + span[1]))
        rest = (column[chosen].tolist() for column in (self.tokens.stem, self.facts.cue, self.facts.alias))
        rows = zip(starts[chosen], ends[chosen], *rest, strict=True)
        return [Word(start - passage.start, end - passage.start, *others) for start, end, *others in rows]

    def aliases(self, article: int) -> set[int]:
        first, stop = self.tokens.first_token[self.text.first_sentence[article : article + 2]]
        return set(self.facts.alias[first:stop].tolist())

    def mentions(self, article: int, role: int) -> list[tuple[int, int, int]]:
        """The start, end and key of each."""
        found = self.facts.mentions
        rows = range(found.first_mention[article], found.first_mention[article + 1])
        return [(int(found.start[i]), int(found.end[i]), int(found.key[i])) for i in rows if found.role[i] == role]

    def figures(self, passage: Passage) -> range:
        """Rows of the table of figures."""
        starts = self.facts.figures.start
        return range(bisect_left(starts, passage.start), bisect_left(starts, passage.start + len(passage.text)))

    def quotation(self, article: int, passage: Passage, hit: int) -> str:
        """The passage in the article's own characters."""
        size = len(passage.text)
        start = max(0, min(hit - _BEFORE_HIT, size - _LONGEST_QUOTE))
        end = min(size, start + _LONGEST_QUOTE)
        source = self.articles[article]
        original = source.title if passage.in_title and source.title else source.text
        first, last = self.text.offset[[passage.start + start, passage.start + end - 1]].tolist()
        words = strip_markup(original)[first : last + 1].replace("\0", "")
        return "…" * (start > 0) + " ".join(words.split()) + "…" * (end < size)
