"""Whom or what a headline is about."""

from typing import NamedTuple

from samestory.features.batch import HAN, NUMBER, PUNCTUATION, SPEECH, WORD
from samestory.features.batch import STOP as STOP_WORD
from samestory.features.facts.heads import LOWER, NOUN, PARTICLE, VERB, VERBAL_NOUN, Heads, is_cut
from samestory.features.facts.keys import listed_key, organisation_key
from samestory.features.facts.names import END, FIRST, KEY, KIND, START, STOP
from samestory.features.facts.page import (
    ALIASED,
    BECAUSE,
    CLAUSE,
    CUES,
    DATED,
    FIGURE,
    JOINED,
    KICKER,
    LISTED_PLACE,
    MARKET,
    NAMED,
    PREDICATE,
    RELAY,
    ROUNDUP,
    SETTING,
    SOURCING,
    SUFFIX,
    TITLE,
    Page,
    clause_stop,
    hash_letters,
    sign,
    token_at,
)
from samestory.features.facts.tagger import LOCATION, MEDICINE, PERSON
from samestory.kernels import I64, inner

_LONGEST_LABEL = 8  # In tokens.
_LONGEST_BYLINE = 7  # In characters. Chinese before a colon that is no longer is one name, whatever its words.
_MOST_CLAUSES = 3
_JOINERS = tuple(map(ord, "-'·&.*“”\"+/"))


class Subject(NamedTuple):
    start: int  # In characters; the span is empty if there is no subject.
    end: int
    stop: int  # The token after it.
    key: int
    named: bool


@inner
def past_label(page: Page, first: int, stop: int) -> int:
    """Skip a column's name or a label: 龙虎榜|, 【深度】, 港股午评:, "Opinion:", "UPDATE 2-"."""
    labelled, named = False, False
    for token in range(first, min(stop - 2, first + _LONGEST_LABEL)):
        mark, marks = sign(page, token), page.marks[token]
        if mark in (ord("|"), ord("】"), ord("]")) or page.chars[page.start[token]] == ord("丨"):
            return token + 1
        if mark in (ord(":"), ord("-")):
            return token + 1 if labelled and not named and (mark == ord(":") or page.marks[first] & KICKER) else first
        labelled = marks & KICKER != 0 or (labelled and marks & (FIGURE | SPEECH) != 0)
        named = named or marks & (NAMED | KICKER) == NAMED
    return first


@inner
def find_subject(page: Page, heads: Heads, first: int, stop: int, names: I64, count: int, total: int) -> Subject:
    """The name that opens the first clause to open with one; else the opening words; else any name.

    The first `count` of the `total` names are the headline's, and the rest the lead's.
    """
    token, plain = first, Subject(0, 0, first, 0, False)
    for _ in range(_MOST_CLAUSES):
        if token >= stop:
            break
        after = clause_stop(page, token, stop)
        if page.marks[token] & NAMED or not page.marks[token] & (SOURCING | BECAUSE | SETTING) or after == stop:
            subject = _clause_subject(page, heads, token, after, names, count)
            subject = _by_lead(page, subject, token, after, names, count, total)
            relays = after < stop and after - token > 2 and page.marks[after - 2] & RELAY  # 港交所文件显示,
            if subject.named and not relays and (subject.stop < stop or not plain.end):
                return subject
            plain = plain if plain.end else subject
        token = after
    for row in range(0 if plain.end else count):
        if names[row, KIND] != LOCATION:
            return Subject(names[row, START], names[row, END], first, names[row, KEY], True)
    return plain


@inner
def _name(names: I64, row: int) -> Subject:
    return Subject(names[row, START], names[row, END], names[row, STOP], names[row, KEY], True)


@inner
def _by_lead(page: Page, subject: Subject, first: int, stop: int, names: I64, count: int, total: int) -> Subject:
    """The lead, being prose, may show that the subject is a name, or a longer one, or that it is a ticker."""
    start = subject.start if subject.end else page.start[first]
    first = token_at(page, first, start)
    for row in range(count, total):
        opening, length, key = names[row, START], names[row, END] - names[row, START], names[row, KEY]
        if names[row, KIND] == LOCATION:
            continue
        if subject.end and page.kind[first] != HAN and _is_ticker_of(page, subject, names[row, STOP]):
            return Subject(start, subject.end, subject.stop, key, True)
        end = start
        while (
            end < page.end[stop - 1] and end - start < length and page.chars[end] == page.chars[opening + end - start]
        ):
            end += 1
        if end - start < length and not subject.named:
            end = page.end[first]  # A surname, or a firm's first word.
            if hash_letters(page.chars, start, end) != key:
                continue
        elif end - start < length or (subject.named and end <= subject.end):
            continue
        last = token_at(page, first, end - 1)
        if page.end[last] == end:
            subject = Subject(start, end, last + 1, key, True)
    return subject


@inner
def _is_ticker_of(page: Page, subject: Subject, bracket: int) -> bool:
    """Whether the subject stands within the brackets that follow a name: Apple Inc (NASDAQ: AAPL)."""
    if bracket + 2 >= len(page.start) or sign(page, bracket) not in (ord("("), ord("<")):
        return False
    token = bracket + 3 if bracket + 3 < len(page.start) and sign(page, bracket + 2) == ord(":") else bracket + 1
    inside = hash_letters(page.chars, page.start[token], page.end[token])
    return inside == hash_letters(page.chars, subject.start, subject.end)


@inner
def _clause_subject(page: Page, heads: Heads, first: int, stop: int, names: I64, count: int) -> Subject:
    opening = first
    while first < stop and not page.marks[first] & NAMED:
        stop_word = page.marks[first] & STOP_WORD and not _is_in_word(page, heads, first, stop)
        filler = stop_word or page.marks[first] & (FIGURE | DATED | KICKER) or page.kind[first] == PUNCTUATION
        filler = filler or (page.marks[first] & SPEECH and first > opening and page.marks[first - 1] & KICKER)
        glued = page.kind[first] == NUMBER and first + 1 < stop and page.kind[first + 1] == WORD
        glued = glued and page.end[first] == page.start[first + 1] and not page.marks[first + 1] & FIGURE  # 6G
        if (
            not filler
            or (glued and page.end[first + 1] - page.start[first] < 3)
            or sign(page, first) in (ord("《"), ord("*"))
        ):
            break
        first += 1
    if first == stop:
        return Subject(0, 0, stop, 0, False)
    start = page.start[first]
    work = first + (first + 1 < stop and heads.part[first] == NOUN and not page.marks[first] & NAMED)  # 影片《…》
    if sign(page, work) == ord("《"):
        for token in range(work + 2, stop):
            if sign(page, token) == ord("》"):
                key = listed_key(page, page.end[work], page.start[token])
                return Subject(page.start[work], page.end[token], token + 1, key, True)
    after, reach, market = _phrase(page, heads, first, stop)
    chosen, within = -1, 0
    for row in range(count):
        if first <= names[row, FIRST] < max(after, market) or (
            after <= names[row, FIRST] < reach and _is_titled(page, names[row], first)
        ):
            chosen = row if chosen < 0 or _outranks(page, names, row, chosen) else chosen
            within += names[row, KIND] != LOCATION
    if market > first and (
        chosen < 0 or names[chosen, KIND] == LOCATION or page.kind[market] == HAN or page.kind[first] == HAN
    ):
        return _traded(page, first, market, stop)
    if within < 2 and _is_byline(page, heads, first, stop) and (chosen < 0 or names[chosen, KIND] != PERSON):
        end = page.end[stop - 2]
        return Subject(start, end, stop - 1, organisation_key(page, start, end), True)
    body = after
    while body > first and not page.marks[body - 1] & SUFFIX:
        body -= 1
    if chosen >= 0 and not (names[chosen, KIND] == LOCATION and body > names[chosen, STOP] and page.kind[first] == HAN):
        end = names[chosen, END]
        # The tagger misses a name's first character more often than a word of one character precedes a name.
        if names[chosen, START] == start + 1 and page.kind[first] == HAN and not page.marks[first] & ~CLAUSE:
            return Subject(start, end, names[chosen, STOP], organisation_key(page, start, end), True)
        return _name(names, chosen)
    if after <= first:
        return Subject(0, 0, first, 0, False)
    after = body if chosen >= 0 else after
    end = page.end[after - 1]
    start -= first > opening and sign(page, first - 1) in (ord("“"), ord('"'))
    named = page.marks[first] & MARKET or (body == after and after > first + 1 and end - start > 3)
    return Subject(start, end, after, organisation_key(page, start, end), bool(named))


@inner
def _is_titled(page: Page, name: I64, first: int) -> bool:
    """Whether a title stands before a person's name, so that all before it is one phrase: 中国新任驻美大使谢锋."""
    return bool(name[KIND] == PERSON and name[FIRST] > first and page.marks[name[FIRST] - 1] & TITLE)


@inner
def _is_byline(page: Page, heads: Heads, first: int, stop: int) -> bool:
    if stop - first < 2 or sign(page, stop - 1) != ord(":") or page.kind[stop - 2] != HAN:
        return False
    for token in range(first, stop - 1):
        marks = page.marks[token]
        verb = token > first and heads.part[token] == VERB and page.end[token] - page.start[token] > 1
        if not marks & NAMED and (verb or marks & (CUES | PREDICATE | TITLE | KICKER | ROUNDUP | FIGURE | DATED)):
            return False
    return bool(page.start[stop - 1] - page.start[first] <= _LONGEST_BYLINE)


@inner
def _outranks(page: Page, names: I64, row: int, earlier: int) -> bool:
    """Of 美国总统特朗普 the person is the subject, of "US Senate" the body, and of an address its last place."""
    between, kind = names[earlier, STOP], names[row, KIND]
    owned = kind != LOCATION and (names[earlier, KIND] == LOCATION or (kind == PERSON and sign(page, between) != 0))
    if between < names[row, FIRST] and (page.marks[between] & STOP_WORD or sign(page, between) == ord("'")):
        return bool(owned and between + 1 == names[row, FIRST])
    if names[earlier, KIND] == LOCATION:
        return bool(names[row, KIND] != LOCATION or names[row, START] == names[earlier, END])
    return bool(names[row, KIND] == PERSON and names[earlier, KIND] not in (PERSON, MEDICINE))


@inner
def _traded(page: Page, first: int, market: int, stop: int) -> Subject:
    """The words before 概念股 or "futures", which a second outlet may leave out or change, as it may the exchange."""
    after, opening = market, first
    while after < stop and page.marks[after] & MARKET:
        after += 1
    while opening < market and page.marks[opening] & (ALIASED | LISTED_PLACE) == ALIASED:
        opening += 1
    is_exchange = first < opening < market and page.chars[page.end[opening - 1] - 1] == ord("所")
    key = listed_key(page, page.start[opening if is_exchange else first], page.end[market - 1])
    return Subject(page.start[first], page.end[after - 1], after, key, True)


@inner
def _is_in_word(page: Page, heads: Heads, token: int, stop: int) -> bool:
    follows = is_cut(heads, token) and not page.marks[token - 1] & FIGURE
    return follows or (token + 1 < stop and is_cut(heads, token + 1))


@inner
def _phrase(page: Page, heads: Heads, first: int, stop: int) -> tuple[int, int, int]:
    """Three tokens: where the opening noun phrase seems to stop, where it must, and a word such as 板块 that shows
    all before it to be one, else 0."""
    after, market = 0, 0
    for token in range(first, stop):
        marks, mark, chinese = page.marks[token], sign(page, token), page.kind[token] == HAN
        if marks & (NAMED | TITLE | JOINED) or mark in _JOINERS:
            continue
        if marks & MARKET and page.start[token] - page.start[first] > 1 and (chinese or not after):
            market = market if market and page.marks[token - 1] & MARKET else token
            continue
        in_word = _is_in_word(page, heads, token, stop)
        verb = heads.part[token] in (VERB, PARTICLE) and heads.case[token] == LOWER and not in_word
        # "Floods hit", "workers vote": after a plural, a word that may be a verb is one.
        plural = token > first and not chinese and page.chars[page.end[token - 1] - 1] == ord("s")
        verb = verb or (plural and heads.part[token] == VERBAL_NOUN and heads.case[token] == LOWER)
        bound = (
            mark
            or marks & ((CUES & ~STOP_WORD if in_word else CUES) | DATED)
            or (marks & PREDICATE and token > first and not (in_word and token == first + 1))
        )
        if bound or (market and (verb or marks & FIGURE or not chinese)):
            return after or token, token, market
        if not after and token > first and (verb or marks & FIGURE):
            after = token
    return after or stop, stop, market
