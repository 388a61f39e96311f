"""Training pairs made by editing real articles in ways whose verdict is known. They are never test data."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from random import Random
from typing import NamedTuple, Self

from samestory.article import Article
from samestory.decide.engine import Engine
from samestory.evaluation.labelled import Label
from samestory.features.batch import IDENTIFIER, NAME, NO_DAY, PLACE, QUANTITY, SUBJECT, TIME
from samestory.features.characters import to_string
from samestory.features.describing import Describer
from samestory.fitting.lessons import Lessons, pair_lessons

_NOON = datetime(2020, 6, 10, 12, tzinfo=UTC)
_FLASH = 300  # Characters.
_DIGIT = re.compile(r"\d")


class Draft(NamedTuple):
    """An article's cleaned text, with the phrases that edits replace. A phrase is empty if it has none."""

    title: str
    sentences: list[str]
    subject: str
    identifier: str
    name: str
    place: str
    figures: list[str]
    of_today: bool  # It says "today", or names a weekday, so the same words on another day are another event.

    @property
    def chinese(self) -> bool:
        return (
            " " not in (self.title + "".join(self.sentences))[:12] and not (self.title or self.sentences[0]).isascii()
        )

    @property
    def size(self) -> int:
        return sum(map(len, self.sentences))

    def replaced(self, old: str, new: str) -> Self:
        pattern = re.compile(rf"(?<![\d.]){re.escape(old)}", re.IGNORECASE)
        title, *sentences = (pattern.sub(lambda _: new, part) for part in (self.title, *self.sentences))
        return self._replace(title=title, sentences=sentences)


class Edit(NamedTuple):
    earlier: Draft
    later: Draft
    verdict: str
    hours: float  # Between the two, at most.


def edit_lessons(engine: Engine, articles: Sequence[Article]) -> Lessons:
    """About three pairs for each article."""
    edited = list(_edited_pairs(engine.describer, articles))
    return pair_lessons(engine, [pair for pair, _ in edited], [label for _, label in edited])


def _edited_pairs(describer: Describer, articles: Sequence[Article]) -> Iterator[tuple[tuple[Article, Article], Label]]:
    chance = Random(0)
    drafts = [draft for at in range(0, len(articles), 256) for draft in _drafts(describer, articles[at : at + 256])]
    languages = {chinese: [draft for draft in drafts if draft.chinese == chinese] for chinese in (False, True)}
    for draft in drafts:
        for make in chance.sample(_EDITS, 7):
            stranger = chance.choice(languages[draft.chinese] if chance.random() < 0.9 else drafts)
            edit = make(draft, stranger, chance) if stranger is not draft else None
            if edit and edit.earlier[:2] != edit.later[:2]:
                yield _dressed(edit, chance), {"verdict": edit.verdict}


def _drafts(describer: Describer, articles: Sequence[Article]) -> Iterator[Draft]:
    text, _, _, _, (mentions, figures, claims, *_) = describer.read(articles)
    shown = to_string(text.shown)
    for i in range(len(articles)):
        bounds = text.first_char[text.first_sentence[i] : text.first_sentence[i + 1] + 1].tolist()
        title, *sentences = (shown[start:end] for start, end in pairwise(bounds))
        phrases: dict[int, str] = {}
        for m in range(mentions.first_mention[i], mentions.first_mention[i + 1]):
            if mentions.role[m] == TIME or mentions.start[m] < bounds[1 if title else 2]:
                phrases.setdefault(mentions.role[m], shown[mentions.start[m] : mentions.end[m]])
        owned = range(figures.first_figure[i], figures.first_figure[i + 1])
        quantities = [shown[figures.start[f] : figures.end[f]] for f in owned if figures.kind[f] == QUANTITY]
        if sentences and not claims.roundup[i]:
            yield Draft(
                title,
                sentences,
                phrases.get(SUBJECT, "") if claims.named[i] else "",
                phrases.get(IDENTIFIER, ""),
                phrases.get(NAME, ""),
                phrases.get(PLACE, ""),
                list(dict.fromkeys(filter(_DIGIT.search, quantities))),
                TIME in phrases and not _DIGIT.search(phrases[TIME]) and claims.day[i] != NO_DAY,
            )


def _refigured(draft: Draft, figures: list[str], chance: Random) -> Draft:
    for figure in figures:
        other = _DIGIT.sub(lambda digit: chance.choice("123456789".replace(digit[0], "")), figure)
        draft = draft.replaced(figure, other)
    return draft


def _swap(field: str) -> Callable[[Draft, Draft, Random], Edit | None]:
    def swapped(draft: Draft, stranger: Draft, chance: Random) -> Edit | None:
        old, new = getattr(draft, field), getattr(stranger, field)
        if (
            not old
            or not new
            or draft.size > 3 * _FLASH
            or new.lower() in "".join([draft.title, *draft.sentences]).lower()
        ):
            return None
        if field == "identifier" and _DIGIT.search(old) and chance.random() < 0.5:
            new = _refigured(draft._replace(title=old), [max(re.findall(r"\d+", old))], chance).title
        elif field == "subject" and draft.chinese and len(old) >= 4 and chance.random() < 0.5:
            new = new[:2] + old[-2:]  # Rivals share the name of their trade.
        later = draft.replaced(old, new)
        return Edit(draft, _refigured(later, draft.figures, chance) if chance.random() < 0.5 else later, "new", 48)

    return swapped


def _roles_swapped(draft: Draft, _: Draft, __: Random) -> Edit | None:
    """Who buys whom. It may be a correction or another event, and is no duplicate either way."""
    if not draft.subject or not draft.name or draft.name in draft.subject or draft.subject in draft.name:
        return None
    later = draft.replaced(draft.subject, "\0").replaced(draft.name, draft.subject).replaced("\0", draft.name)
    return Edit(draft, later, "update", 4) if draft.size <= _FLASH else None


def _changed_figure(draft: Draft, _: Draft, chance: Random) -> Edit | None:
    return (
        Edit(draft, _refigured(draft, [chance.choice(draft.figures)], chance), "update", 4) if draft.figures else None
    )


def _another_day(draft: Draft, _: Draft, chance: Random) -> Edit | None:
    if not draft.of_today or not draft.figures or draft.size > _FLASH:
        return None
    return Edit(draft, _refigured(draft, draft.figures, chance), "new", -24 * chance.choice([1, 1, 1, 2, 3, 7]))


def _opening(draft: Draft, chance: Random) -> Draft:
    return draft._replace(sentences=draft.sentences[: chance.randint(1, max(1, len(draft.sentences) - 1))])


def _excerpt(draft: Draft, _: Draft, chance: Random) -> Edit:
    return Edit(draft, _opening(draft, chance), "duplicate", 100)


def _summarised(draft: Draft, _: Draft, chance: Random) -> Edit | None:
    """A flash's title says in other words what its text does."""
    if not draft.title or draft.size > _FLASH or draft.title[:-1] in "".join(draft.sentences):
        return None
    text, title = draft._replace(title=""), draft._replace(title="", sentences=[draft.title])
    as_full = len(draft.title) > 0.7 * draft.size and chance.random() < 0.5
    return Edit(title, text, "duplicate", 4) if as_full else Edit(text, title, "duplicate", 4)


def _fuller(draft: Draft, _: Draft, chance: Random) -> Edit | None:
    opening = _opening(draft, chance)
    return Edit(opening, draft, "update", 12) if opening.size < 0.5 * draft.size else None


def _retyped(draft: Draft, stranger: Draft, chance: Random) -> Edit:
    """A slip of the keyboard, a lost title, or sentences in another order."""
    sentences, at = list(draft.sentences), chance.randrange(len(draft.sentences))
    if chance.random() < 0.3 and len(sentences) > 2:
        sentences.append(sentences.pop(max(at, 1)))
    place, letter = chance.randrange(len(sentences[at])), chance.choice(stranger.sentences[0])
    named = draft.subject + draft.identifier + draft.name + draft.place + "".join(draft.figures)
    if letter.isalpha() and sentences[at][place].isalpha() and sentences[at][place] not in named:
        sentences[at] = sentences[at][:place] + letter + sentences[at][place + 1 :]
    later = draft._replace(title=draft.title if chance.random() < 0.7 else "", sentences=sentences)
    return Edit(draft, later, "duplicate", 12 if draft.of_today and draft.size <= _FLASH else 10_000)


def _unrelated(draft: Draft, stranger: Draft, _: Random) -> Edit | None:
    return Edit(stranger, draft, "new", 100) if draft.subject != stranger.subject else None


_EDITS = [
    *map(_swap, ("subject", "subject", "identifier", "name", "place")),
    *(_roles_swapped, _changed_figure, _another_day, _excerpt, _summarised, _fuller, _retyped, _unrelated),
]


def _dressed(edit: Edit, chance: Random) -> tuple[Article, Article]:
    """With dates and outlets, or without. Negative hours are exact, and need the dates."""
    gap = timedelta(hours=-edit.hours if edit.hours < 0 else 0.01 * (100 * edit.hours) ** chance.random())
    dated, sourced = edit.hours < 0 or chance.random() < 0.7, chance.random() < 0.7
    sides = zip(edit[:2], (_NOON, _NOON + gap), ("one", chance.choice(["one", "another"])), strict=True)
    earlier, later = (
        Article(
            title=draft.title,
            text="\n".join(draft.sentences),
            published=at if dated else None,
            source=source if sourced else None,
        )
        for draft, at, source in sides
    )
    return earlier, later
