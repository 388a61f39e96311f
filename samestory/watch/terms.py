"""A rule's words and figures, read as the engine reads articles so that both are spelt alike."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from math import isclose
from typing import TYPE_CHECKING, NamedTuple

from samestory.article import Article
from samestory.features.batch import QUANTITY
from samestory.features.characters import to_string
from samestory.features.normalising import normalise
from samestory.watch.passages import Batch, Passage, Span

if TYPE_CHECKING:
    from samestory.features.describing import Describer

# What a star stands for: part of a clause. Drugs' names are long, and come in lists.
_GAP = r"[^,;。\n]{0,80}?"
_LATIN = "a-z\xdf-\u1fff"
_PIECE = re.compile(rf"[{_LATIN}]+| |.")
# No inflection changes more letters than this.
_ENDING = 4
_COMPARISON = re.compile(r"\s*(>=|<=|≥|≤|>|<|=)\s*(.+)")
_COMPARATORS: dict[str, Callable[[float, float], bool]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
    "≥": operator.ge,
    "≤": operator.le,
    "=": operator.eq,
}


def fold(text: str) -> str:
    return to_string(normalise([text]).chars).strip()


def _describe(describer: "Describer", text: str) -> tuple[Batch, Passage]:
    batch = Batch(describer, [Article(title=text)])
    return batch, Passage(batch.chars, 0, 0, True)


class Term:
    """A name is matched whole, with its capital, or by an alias. Other terms are matched in any inflection."""

    def __init__(self, describer: "Describer", text: str, is_name: bool = False) -> None:
        batch, passage = _describe(describer, text)
        words = batch.words(passage, (0, len(passage.text)))
        stem_of = {passage.text[word.start : word.end]: word.stem for word in words}
        aliases = {word.alias for word in words}
        self.alias = aliases.pop() if is_name and len(aliases) == 1 else 0
        self._is_name = is_name
        self._capitals = (2 if text[:2].isupper() and text[:2].isalpha() else text[0].isupper()) if is_name else 0
        self._stems: list[int] = []
        folded = fold(text)
        # Shanghai and Shenzhen mark a troubled company with a leading star.
        parts = [part.strip() for part in ([folded] if is_name else folded.split("*")) if part.strip()]
        first, *rest = (self._pattern(part, {} if is_name else stem_of) for part in parts)
        self.pattern = re.compile(first + "".join(f"(?>{_GAP}{part})" for part in rest))

    def _pattern(self, part: str, stem_of: dict[str, int]) -> str:
        pieces = []
        for piece in _PIECE.findall(part):
            if len(piece) > 2 and piece in stem_of:
                self._stems.append(stem_of[piece])
                pieces.append(f"({piece[: max(3, len(piece) - _ENDING)]}[{_LATIN}]*+)")
            else:
                pieces.append("[ -]?" if piece in " -" else re.escape(piece))
        # Chinese sets Latin letters and digits off with a space, or does not.
        for at in range(len(pieces) - 1, 0, -1):
            if (pieces[at - 1][-1] >= "\u3400") != (pieces[at][0] >= "\u3400"):
                pieces.insert(at, " ?")
        edges = [
            r"\d" if edge.isdigit() else _LATIN if edge.isalpha() and edge < "\u2000" else ""
            for edge in (part[0], part[-1])
        ]
        return f"(?<![{edges[0]}])" * bool(edges[0]) + "".join(pieces) + f"(?![{edges[1]}])" * bool(edges[1])

    def spans(self, batch: Batch, passage: Passage) -> Iterator[Span]:
        for found in self.pattern.finditer(passage.text):
            if self._is_genuine(batch, passage, found):
                yield found.span()
        if self.alias:
            for word in batch.words(passage, (0, len(passage.text))):
                if word.alias == self.alias:
                    yield word.start, word.end

    def _is_genuine(self, batch: Batch, passage: Passage, found: re.Match[str]) -> bool:
        start, end = found.span()
        at = passage.start + start
        if self._capitals and not batch.shown[at : at + self._capitals].isupper():
            return False
        for group, stem in enumerate(self._stems, 1):
            if not any(word.stem == stem for word in batch.words(passage, found.span(group))):
                return False
        if end - start > 2 or found[0] < "\u3400":
            return True
        # Two characters also meet by chance: 美的 in 完美的, 中国 in 发展中国家.
        first = batch.words(passage, (start, end))[0]
        return first.start == start or (not self._is_name and (first.end >= end or first.cue != 0))


class Bound(NamedTuple):
    """A condition on a figure, as in ">= 1亿元"."""

    holds: Callable[[float, float], bool]
    value: float
    unit: int

    @classmethod
    def all_of(cls, describer: "Describer", text: str) -> Sequence["Bound"]:
        """One comparison, or several that one figure must meet together."""
        return [cls._of(describer, part, text) for part in re.split(r"\band\b|且", fold(text))]

    @classmethod
    def _of(cls, describer: "Describer", part: str, text: str) -> "Bound":
        found = _COMPARISON.fullmatch(part)
        if not found:
            raise ValueError(f'{text!r} needs a comparison and a figure, as in ">= 1亿元" or "> 10%"')
        batch, _ = _describe(describer, found[2])
        figures = batch.facts.figures
        if len(figures.kind) != 1 or figures.kind[0] != QUANTITY:
            raise ValueError(f"{text!r}: {found[2].strip()!r} is not one quantity")
        if unread := (batch.chars[: figures.start[0]] + batch.chars[figures.end[0] :]).strip():
            raise ValueError(f"{text!r}: {unread!r} is not a known unit; put it among the phrases")
        return cls(_COMPARATORS[found[1]], float(figures.value[0]), int(figures.unit[0]))

    def is_met(self, batch: Batch, row: int) -> bool:
        figures = batch.facts.figures
        value = float(figures.value[row])
        value = self.value if isclose(value, self.value) else value  # 1.1 x 1e8 is not quite 1.1e8.
        return figures.kind[row] == QUANTITY and self.unit in (0, figures.unit[row]) and self.holds(value, self.value)
