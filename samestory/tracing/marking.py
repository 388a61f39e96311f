"""What differs between a sentence and its source: words, figures and polarity."""

import re
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

import numpy as np

from samestory.features.batch import FALL, NEGATION, RETRACTION, RISE
from samestory.tracing.reader import Page
from samestory.tracing.results import Difference, Mark
from samestory.tracing.sheet import IDENTITY, IS_FIGURE, figures_agree

Kind = Literal["words", "figure", "polarity"]

# Aligning is quadratic at worst. Past this many terms, a sentence's are only compared as a set.
_MOST_ALIGNED = 300
# Every figure stands for any other while aligning, and so does every rise or fall.
_ANY_FIGURE, _ANY_MOVE = -1, -2
# A negation within a longer run of new words belongs to a new clause, and reverses nothing.
_LONGEST_EDIT = 3
# Two sentences that have the same figures have swapped them only if nearly all the rest is in the same order.
_SAME_FRAME = 0.9
_ITEM_NUMBER = re.compile(r"[(（]?\w{1,2}[.、)）](?!\d)")


class _Term(NamedTuple):
    identity: int
    start: int
    end: int
    cue: int
    figure: int  # Into the sheet's figures, or -1.

    @property
    def key(self) -> int:
        return _ANY_FIGURE if self.figure >= 0 else _ANY_MOVE if self.move else self.identity

    @property
    def move(self) -> int:
        return bool(self.cue & RISE) - bool(self.cue & FALL)

    @property
    def negates(self) -> bool:
        return bool(self.cue & (NEGATION | RETRACTION))


class Side:
    """One sentence, and the marks that it has been given."""

    def __init__(self, page: Page, sentence: int) -> None:
        self.page, self.sentence = page, sentence
        self.field, self._content = page.field(sentence)
        self.kinds: dict[int, Kind] = {}
        self.terms: list[_Term] = []

    def read_terms(self) -> None:
        sheet, span = self.page.sheet, slice(*self.page.sheet.first_term[self.sentence : self.sentence + 2])
        terms, start, end, cue = sheet.terms[span], *(column[span] for column in self.page.spans)
        figure = np.where(terms & IS_FIGURE, np.searchsorted(self.page.reading.facts.figures.start, start), -1)
        columns = terms & IDENTITY, start, end, cue, figure
        self.terms = list(map(_Term._make, zip(*(column.tolist() for column in columns), strict=True)))

    def quote(self, place: int) -> str:
        return self._content[slice(*self.page.locate(self._content, *self.terms[place][1:3]))]

    def passage(self) -> dict[str, Any]:
        """The fields of a Passage. Neighbouring marks of one kind are joined."""
        start, end = self.page.locate(self._content, *self.page.reading.text.first_char[self.sentence :][:2])
        marks: list[Mark] = []
        for place, kind in sorted(self.kinds.items()):
            first, last = self.page.locate(self._content, *self.terms[place][1:3])
            if self.kinds.get(place - 1) == kind:
                first = marks.pop().start
            marks.append(Mark(kind=kind, start=first, end=last))
        return {"field": self.field, "start": start, "end": end, "text": self._content[start:end], "marks": marks}

    def has_figure(self, other: "Side", figure: int, reach: int = 0) -> bool:
        """Whether one of the other side's figures is in this sentence, or within `reach` sentences of it."""
        sheet, article = self.page.sheet, self.page.owners[self.sentence]
        start = sheet.first_figure[max(self.sentence - reach, sheet.first_sentence[article])]
        end = sheet.first_figure[min(self.sentence + reach + 1, sheet.first_sentence[article + 1])]
        own = range(start, min(end, start + _MOST_ALIGNED))
        return any(figures_agree(other.page.sheet.figures, figure, sheet.figures, i) for i in own)

    def sort_of(self, place: int) -> int:
        return int(self.page.sheet.figures[self.terms[place].figure, 2])


def mark_differences(was: Side, now: Side) -> list[Difference]:
    """Mark both sides, and return the changes of meaning."""
    if was.passage()["text"] == now.passage()["text"]:
        return []
    was.read_terms()
    now.read_terms()
    for side, other in ((was, now), (now, was)):
        theirs = {term.identity for term in other.terms}
        for place, term in enumerate(side.terms):
            by_value = term.figure >= 0 and place < _MOST_ALIGNED
            if not (other.has_figure(side, term.figure) if by_value else term.identity in theirs):
                side.kinds[place] = "words"
    old, new = ([term.key for term in side.terms[:_MOST_ALIGNED]] for side in (was, now))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    aligned = [(a + i, b + i) for a, b, size in matcher.get_matching_blocks() if size > 1 for i in range(size)]
    same_frame = matcher.ratio() >= _SAME_FRAME
    changed: list[tuple[Literal["figure", "polarity"], int | None, int | None]] = []
    changed += [("figure", a, b) for a, b in _changed_figures(was, now, aligned, same_frame)]
    changed += [("polarity", a, b) for a, b in _opposite_moves(was, now, aligned, same_frame)]
    changed += [("polarity", a, b) for a, b in _negations(was, now, matcher)]
    for kind, a, b in changed:
        for side, marked in ((was, a), (now, b)):
            if marked is not None:
                side.kinds[marked] = kind
    return [
        Difference(kind=kind, was="" if a is None else was.quote(a), now="" if b is None else now.quote(b))
        for kind, a, b in changed
    ]


def _changed_figures(was: Side, now: Side, aligned: list[tuple[int, int]], same_frame: bool) -> list[tuple[int, int]]:
    """Figures in one place that disagree, and then any of one unit that only one side has."""
    lost, gained = (
        [place for place in side.kinds if side.terms[place].figure >= 0 and place < _MOST_ALIGNED]
        for side in (was, now)
    )
    gained = [b for b in gained if not was.has_figure(now, now.terms[b].figure, reach=1)]
    ours, theirs = was.page.sheet.figures, now.page.sheet.figures
    changed = {
        a: b
        for a, b in aligned
        if was.terms[a].figure >= 0
        and (same_frame or (a in lost and b in gained))
        and was.sort_of(a) >> 8 == now.sort_of(b) >> 8
        and not figures_agree(ours, was.terms[a].figure, theirs, now.terms[b].figure)
    }
    for b in gained:
        alike = [a for a in lost if a not in changed and was.sort_of(a) == now.sort_of(b)]
        if alike and b not in changed.values():
            changed[alike[0]] = b
    return sorted((a, b) for a, b in changed.items() if a or b or not _ITEM_NUMBER.match(now.passage()["text"]))


def _opposite_moves(was: Side, now: Side, aligned: list[tuple[int, int]], same_frame: bool) -> list[tuple[int, int]]:
    moves = [{term.move: place for place, term in enumerate(side.terms) if term.move} for side in (was, now)]
    if same_frame:
        return [(a, b) for a, b in aligned if was.terms[a].move * now.terms[b].move < 0]
    lost, gained = moves[0].keys() - moves[1].keys(), moves[1].keys() - moves[0].keys()
    if lost and gained:
        return [(moves[0][lost.pop()], moves[1][gained.pop()])]
    return [
        (a, b) for a, b in aligned if was.terms[a].move * now.terms[b].move < 0 and a in was.kinds and b in now.kinds
    ]


def _negations(was: Side, now: Side, matcher: "SequenceMatcher[int]") -> list[tuple[int | None, int | None]]:
    """Those that one side has more of, where little else changed."""
    surplus = sum(term.negates for term in now.terms) - sum(term.negates for term in was.terms)
    found: list[tuple[int | None, int | None]] = []
    edits = matcher.get_opcodes()
    for place, (tag, a, a_end, b, b_end) in enumerate(edits):
        anchors = sum(end - start for tag, start, end, _, _ in edits[max(0, place - 1) : place + 2] if tag == "equal")
        if tag != "equal" and max(a_end - a, b_end - b) <= min(_LONGEST_EDIT, anchors // 2 + 1) and anchors > 1:
            lost = [place for place in range(a, a_end) if was.terms[place].negates]
            gained = [place for place in range(b, b_end) if now.terms[place].negates]
            if surplus > 0 and gained and not lost:
                found.append((a if a < a_end else None, gained[0]))
            elif surplus < 0 and lost and not gained:
                found.append((lost[0], b if b < b_end else None))
    return found[: abs(surplus)]
