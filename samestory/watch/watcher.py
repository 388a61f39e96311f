"""Try rules on articles: scan for their words, verify each find against the facts, and merge finds by passage."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from samestory.article import Article
from samestory.errors import SettingsError
from samestory.features.batch import PLACE, SUBJECT
from samestory.watch.passages import Batch, Passage, Span
from samestory.watch.rules import Citation, Rule
from samestory.watch.stances import listed, stance
from samestory.watch.terms import Bound, Term, fold

if TYPE_CHECKING:
    from samestory.features.describing import Describer

# A passage that repeats a term more often than this is not prose.
_MOST_TRIES = 16


class Watcher:
    def __init__(self, rules: Mapping[str, Rule], describer: "Describer", place: str = "the watch file") -> None:
        self._describer = describer
        self._rules = {}
        for name, rule in rules.items():
            try:
                self._rules[name] = _Compiled(rule, describer)
            except ValueError as error:
                raise SettingsError(f"{place}: rules.{name}.figures: {error}") from None

    def cite(self, articles: Sequence[Article]) -> list[list[Citation]]:
        """For each article, the passages that fire rules. A rule cites only the first that fires it."""
        if not articles:
            return []
        batch = Batch(self._describer, articles)
        return [self._cite(batch, article) for article in range(len(articles))]

    def _cite(self, batch: Batch, article: int) -> list[Citation]:
        passages = list(batch.passages(article))
        text, aliases = "\n".join(passage.text for passage in passages), batch.aliases(article)
        fired: dict[str, list[str]] = {}
        for name, rule in self._rules.items():
            if rule.may_fire(text, aliases) and (hit := rule.verify(batch, article, passages)):
                fired.setdefault(batch.quotation(article, *hit), []).append(name)
        return [Citation(tuple(names), passage) for passage, names in fired.items()]


def _spans(terms: Sequence[Term], batch: Batch, passage: Passage) -> Iterator[Span]:
    return (span for term in terms for span in islice(term.spans(batch, passage), _MOST_TRIES))


class _Compiled:
    def __init__(self, rule: Rule, describer: "Describer") -> None:
        self._rule = rule
        self._subjects, self._places = (
            [Term(describer, name, is_name=True) for name in names] for names in (rule.subjects, rule.places)
        )
        self._actions, self._phrases, self._exclude, self._exclude_articles = (
            [Term(describer, term) for term in terms]
            for terms in (rule.actions, rule.phrases, rule.exclude, rule.exclude_articles)
        )
        self._asked = [fold(action) for action in rule.actions]
        self._figures = [Bound.all_of(describer, figure) for figure in rule.figures]

    def may_fire(self, text: str, aliases: set[int]) -> bool:
        """The scan: whether the article has a word of each list, anywhere and in any sense."""
        return all(
            any((term.alias and term.alias in aliases) or term.pattern.search(text) for term in terms)
            for terms in (self._actions, self._subjects, self._phrases, self._places)
            if terms
        )

    def verify(self, batch: Batch, article: int, passages: list[Passage]) -> tuple[Passage, int] | None:
        """The first passage that meets every condition, and a position in it to quote around."""
        if any(any(_spans(self._exclude_articles, batch, passage)) for passage in passages):
            return None
        lead = [passage for passage in passages if passage.in_lead]
        is_about = _is_mentioned(self._subjects, SUBJECT, batch, article, lead)
        is_there = _is_mentioned(self._places, PLACE, batch, article, lead)
        for passage in passages:
            if (
                passage.depth > 0
                and self._rule.within != "text"
                and not (self._rule.within == "lead" and passage.in_lead)
            ):
                break
            actions = self._actions_in(batch, article, passage)
            if self._actions and not actions:
                # The text goes on to retell what its headline has just denied.
                if passage.depth == 0 and self._denies(batch, article, passage):
                    break
                continue
            hit = self._meets(batch, article, passage, actions, is_about, is_there)
            if hit is not None:
                return passage, hit
        return None

    def _stances(self, batch: Batch, article: int, passage: Passage) -> Iterator[tuple[Span, str]]:
        for term, asked in zip(self._actions, self._asked, strict=True):
            for span in _spans([term], batch, passage):
                yield span, stance(batch, article, passage, span, asked)

    def _actions_in(self, batch: Batch, article: int, passage: Passage) -> list[Span]:
        return [span for span, found in self._stances(batch, article, passage) if found in self._rule.stances]

    def _denies(self, batch: Batch, article: int, passage: Passage) -> bool:
        return any(found == "denied" for _, found in self._stances(batch, article, passage))

    def _meets(
        self, batch: Batch, article: int, passage: Passage, actions: list[Span], is_about: bool, is_there: bool
    ) -> int | None:
        phrases, places = (list(_spans(terms, batch, passage)) for terms in (self._phrases, self._places))
        if (self._phrases and not phrases) or any(_spans(self._exclude, batch, passage)):
            return None
        is_roundup = batch.facts.claims.roundup[article]
        if self._places and not (places or (is_there and passage.in_lead and not is_roundup)):
            return None
        figures = [
            row
            for row in (batch.figures(passage) if self._figures else ())
            if any(all(bound.is_met(batch, row) for bound in bounds) for bounds in self._figures)
        ]
        if self._figures and not figures:
            return None
        if self._subjects and not self._has_subject(batch, passage, actions, is_about and not is_roundup):
            return None
        hits = [start for start, _ in (*actions, *phrases)]
        hits += [int(batch.facts.figures.start[row]) - passage.start for row in figures]
        return (hits or [start for start, _ in places] or [0])[0]

    def _has_subject(self, batch: Batch, passage: Passage, actions: list[Span], is_about: bool) -> bool:
        """A name counts if it takes part in the action, or leads its passage: not if it is one of a list of names."""
        named = list(_spans(self._subjects, batch, passage))
        if is_about and (named or passage.in_lead or listed("pronoun").match(passage.text)):
            return True
        for start, _ in named:
            if not passage.text[:start].strip(" 0123456789.、()【*"):
                return True
            if any(opening <= start < closing for opening, closing in map(passage.clause, actions)):
                return True
        return bool(named) and passage.depth == 0 and not actions


def _is_mentioned(terms: list[Term], role: int, batch: Batch, article: int, lead: list[Passage]) -> bool:
    """Whether the article's five Ws give one of the names this role."""
    mentions = batch.mentions(article, role) if terms else []
    if any(term.alias == key for term in terms for _, _, key in mentions):
        return True
    spans = ((p.start + start, p.start + end) for p in lead for start, end in _spans(terms, batch, p))
    return any(start < last and first < end for start, end in spans for first, last, _ in mentions)
