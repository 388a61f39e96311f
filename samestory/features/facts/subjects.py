"""Whom or what a headline is about."""

from typing import NamedTuple

from samestory.features.batch import HAN, PUNCTUATION
from samestory.features.batch import STOP as STOP_WORD
from samestory.features.facts.keys import listed_key, organisation_key
from samestory.features.facts.names import END, FIRST, KEY, KIND, START, STOP
from samestory.features.facts.page import (
    BECAUSE,
    CUES,
    DATED,
    FIGURE,
    JOINED,
    KICKER,
    MARKET,
    NAMED,
    PREDICATE,
    SOURCING,
    Page,
    inner,
    opens_clause,
    sign,
)
from samestory.features.facts.tagger import LOCATION, LOWER, PARTICLE, PERSON, VERB, Heads
from samestory.kernels import I64

_LONGEST_LABEL = 6  # In tokens.
_LONGEST_BYNAME = 6  # In characters: what stands before a colon and is no longer is a name, whatever its words.
_MOST_CLAUSES = 3


class Subject(NamedTuple):
    start: int  # In characters; the span is empty if there is no subject.
    end: int
    stop: int  # The token after it.
    key: int
    named: bool


@inner
def find_subject(page: Page, heads: Heads, first: int, stop: int, names: I64, count: int) -> Subject:
    """The name that opens the first clause to open with one; else any name; else the opening words."""
    token = _past_label(page, first, stop)
    plain = Subject(0, 0, token, 0, False)
    for _ in range(_MOST_CLAUSES):
        if token >= stop:
            break
        clause_stop = token + 1
        while clause_stop < stop and not opens_clause(page, clause_stop):
            clause_stop += 1
        if not page.marks[token] & (SOURCING | BECAUSE) or clause_stop == stop:
            subject = _clause_subject(page, heads, token, clause_stop, names, count)
            if subject.named:
                return subject
            plain = plain if plain.end else subject
        token = clause_stop
    for row in range(count):
        if names[row, KIND] != LOCATION:
            return _name(names, row)
    return plain


@inner
def _name(names: I64, row: int) -> Subject:
    return Subject(names[row, START], names[row, END], names[row, STOP], names[row, KEY], True)


@inner
def _past_label(page: Page, first: int, stop: int) -> int:
    """Skip a column's name or a label: 龙虎榜|, 【深度】, "Opinion:", "UPDATE 2-"."""
    labelled = True
    for token in range(first, min(stop - 2, first + _LONGEST_LABEL)):
        mark = sign(page, token)
        if mark in (ord("|"), ord("】"), ord("]")) or page.chars[page.start[token]] == ord("丨"):
            return token + 1
        if mark in (ord(":"), ord("-")) and labelled and token > first and page.marks[first] & KICKER:
            return token + 1
        labelled = labelled and page.marks[token] & (KICKER | FIGURE) != 0
    return first


@inner
def _clause_subject(page: Page, heads: Heads, first: int, stop: int, names: I64, count: int) -> Subject:
    while first < stop and not page.marks[first] & NAMED:
        filler = page.marks[first] & (FIGURE | DATED | STOP_WORD | KICKER) or page.kind[first] == PUNCTUATION
        if not filler or sign(page, first) == ord("《"):
            break
        first += 1
    if first == stop:
        return Subject(0, 0, stop, 0, False)
    start = page.start[first]
    if sign(page, first) == ord("《"):
        for token in range(first + 2, stop):
            if sign(page, token) == ord("》"):
                return Subject(start, page.end[token], token + 1, listed_key(page, start + 1, page.start[token]), True)
    after, market = _phrase(page, heads, first, stop)
    chosen = -1
    for row in range(count):
        if first <= names[row, FIRST] < max(after, market):
            chosen = row if chosen < 0 or _outranks(page, names, row, chosen) else chosen
    if market > first and (chosen < 0 or names[chosen, KIND] == LOCATION or names[chosen, STOP] < market):
        return _traded(page, first, market, stop)
    if chosen >= 0:
        return _name(names, chosen)
    speaks = (
        sign(page, stop - 1) == ord(":")
        and page.kind[stop - 2] == HAN
        and page.start[stop - 1] - start <= _LONGEST_BYNAME
    )
    after = stop - 1 if speaks else after
    if after <= first:
        return Subject(0, 0, first, 0, False)
    end = page.end[after - 1]
    return Subject(start, end, after, organisation_key(page, start, end), bool(speaks or page.marks[first] & MARKET))


@inner
def _outranks(page: Page, names: I64, row: int, earlier: int) -> bool:
    """Of 美国总统特朗普 the person is the subject, of "US Senate" the body, and of an address its last place."""
    if names[earlier, KIND] == LOCATION:
        return bool(names[row, KIND] != LOCATION or names[row, START] == names[earlier, END])
    return bool(names[row, KIND] == PERSON and names[earlier, KIND] != PERSON)


@inner
def _traded(page: Page, first: int, market: int, stop: int) -> Subject:
    """The words before 概念股 or "futures", which a second outlet may leave out or change."""
    after = market
    while after < stop and page.marks[after] & MARKET:
        after += 1
    start = page.start[first]
    return Subject(start, page.end[after - 1], after, listed_key(page, start, page.end[market - 1]), True)


@inner
def _phrase(page: Page, heads: Heads, first: int, stop: int) -> tuple[int, int]:
    """Where the opening noun phrase stops, and the word such as 板块 that shows all before it to be one; else 0."""
    after = 0
    for token in range(first, stop):
        marks, mark = page.marks[token], sign(page, token)
        if marks & NAMED or mark in (ord("-"), ord("'"), ord("·"), ord("&"), ord("."), ord("*"), ord("“"), ord("”")):
            continue
        if (
            marks & MARKET
            and token > first
            and page.start[token] - page.start[first] > 1
            and (page.kind[token] == HAN or not after)
        ):
            return after or token, token
        if mark or marks & (CUES | DATED) or (marks & (PREDICATE | JOINED) == PREDICATE and token > first):
            return after or token, 0
        verb = (
            heads.part[token] in (VERB, PARTICLE)
            and heads.case[token] == LOWER
            and (token > first or page.kind[token] == HAN)
        )
        if not after and (verb or marks & FIGURE):
            after = token
    return after or stop, 0
