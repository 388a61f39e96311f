"""The names of a headline or lead: the tagger's labels, corrected by the lists, each with its key."""

from samestory.features.batch import DONE, HAN, NEGATION, PLANNED, SPEECH, WORD
from samestory.features.batch import STOP as STOP_WORD
from samestory.features.facts.heads import CAPITALISED, MIXED, PROPER, TOPONYM, VERB, Heads, is_cut
from samestory.features.facts.keys import medicine_key, organisation_key, person_key, place_key
from samestory.features.facts.lexicon import IS_PLACE
from samestory.features.facts.page import (
    ALIASED,
    CLAUSE,
    CUES,
    DATED,
    DIVISIONS,
    JOINED,
    KICKER,
    LISTED_PLACE,
    MARKET,
    NAMED,
    NAMES,
    OFFICES,
    PREFIXES,
    RELAY,
    SOURCING,
    SUFFIX,
    TITLE,
    Page,
    clause_stop,
    ending,
    is_capital,
    match,
    past_space,
    sign,
    token_at,
)
from samestory.features.facts.tagger import LOCATION, MEDICINE, ORGANISATION, PERSON
from samestory.kernels import I64, U8, inner

# The columns of a table of names. FIRST and STOP are tokens; START and END are characters.
FIRST, STOP, START, END, KIND, KEY = range(6)
COLUMNS = 6
_LONGEST_DIVISION = 5  # In characters.
_GENERIC = SUFFIX | KICKER  # 公司 and 外媒 alone name nobody.


@inner
def collect_names(page: Page, heads: Heads, labels: U8, first: int, stop: int, names: I64, count: int) -> int:
    """Add a row for each name between two tokens, at most two for a token, and return the new count."""
    token = first
    while token < stop:
        marks, start, last = page.marks[token], page.start[token], page.end[stop - 1]
        hinted = token == first or page.kind[token] == WORD or marks & (SOURCING | ALIASED) or labels[token]
        if not (hinted or (token + 1 < stop and page.marks[token + 1] & (TITLE | ALIASED))):
            token += 1
            continue
        after = _past_credit(page, token, stop) if marks & SOURCING else token
        if after > token:
            token = after
            continue
        kind, after = _tagged(page, heads, labels, token, first, stop)
        end, place_end = page.end[after - 1], 0
        if kind or marks & ALIASED or token == first or (after < stop and page.marks[after] & (TITLE | ALIASED)):
            kind, end, place_end = _by_lists(page, heads, token, after, kind, first, stop)
        office = _office_end(page, token, place_end, last) if place_end else 0
        if office >= end:
            count = _add(page, token, start, place_end, LOCATION, names, count)
            kind, end = ORGANISATION, office
        if kind and (end - start > 1 or (kind == LOCATION and match(page, NAMES, start, end)[0] == end)):
            count = _add(page, token, start, end, kind, names, count)
        token = token_at(page, token, end - 1) + 1
    return count


@inner
def _by_lists(
    page: Page, heads: Heads, token: int, after: int, kind: int, first: int, stop: int
) -> tuple[int, int, int]:
    """The kind and end of a tagged name once the lists are heard, and the end of a place that opens it, else 0."""
    start, end = page.start[token], page.end[after - 1]
    reach, _, bits = match(page, NAMES, start, page.end[stop - 1])
    listed = reach > 0 and page.marks[token] & (ALIASED | JOINED) == ALIASED
    place_end = reach if int(bits) & IS_PLACE and (listed or reach == start + 1) else 0
    # A longer tagged name stands, as 北京君正 does, unless it only adds a stray character or a second place.
    adds_little = _is_place_at(page, token, place_end) if place_end else reach + 1 == end
    gives_way = reach >= end or kind in (0, LOCATION) or (adds_little and not page.marks[after - 1] & SUFFIX)
    if listed and gives_way and (kind != MEDICINE or reach > end):
        kind, end = LOCATION if place_end else (PERSON if kind == PERSON else ORGANISATION), reach
    elif kind == LOCATION:
        end = page.end[_place_stop(page, heads, token, after) - 1]
    elif place_end == end and kind == 0 and token == first and _stands_alone(page, heads, token, stop):
        kind = LOCATION  # 俄将延长免签
    return kind, end, end if kind == LOCATION else place_end


@inner
def _is_place_at(page: Page, token: int, at: int) -> bool:
    return bool(page.marks[token_at(page, token, at)] & (LISTED_PLACE | JOINED) == LISTED_PLACE)


@inner
def _past_credit(page: Page, token: int, stop: int) -> int:
    """Skip "据…报道", which names the messenger."""
    for other in range(token, clause_stop(page, token, stop)):
        if page.marks[other] & RELAY:
            return other + 1
    return token


@inner
def _tagged(page: Page, heads: Heads, labels: U8, token: int, first: int, stop: int) -> tuple[int, int]:
    """The kind of name that the labels open at this token, or 0, and the token after it."""
    kind, after = (labels[token] + 1) // 2, token + 1
    if (sign(page, token) not in (0, ord("*"))) or (page.marks[token] & STOP_WORD and not _is_character(page, token)):
        return 0, after
    if kind == 0 and _is_foreign_name(page, heads, token, first, stop):
        kind = ORGANISATION
        while after < stop and page.kind[after] == WORD and heads.case[after] and not page.marks[after] & TITLE:
            after += 1
    bracket, generic = 0, page.marks[token] & _GENERIC
    while after < stop and kind and not page.marks[after] & CLAUSE:
        marks, mark, chinese = page.marks[after], sign(page, after), page.kind[after] == HAN
        formal = kind == ORGANISATION and marks & SUFFIX and (chinese or heads.case[after])
        if not (labels[after] == 2 * kind or marks & (ALIASED | JOINED) == ALIASED | JOINED or formal):
            break
        long = page.end[after] - page.start[after] > 1 or (after + 1 < stop and page.marks[after + 1] & JOINED)
        speaks = chinese and long and marks & (SPEECH | KICKER) and not formal
        if speaks or (mark == ord(")") and not bracket):
            break
        bracket = after if mark == ord("(") else 0 if mark == ord(")") else bracket
        generic = generic and marks & _GENERIC
        after += 1
    after = bracket or after
    while after > token + 1 and _dangles(page, after - 1):
        after -= 1
    verb = heads.part[token] == VERB and page.kind[token] == HAN and page.end[token] - page.start[token] > 1
    clause = verb and after > token + 1 and not page.marks[after - 1] & SUFFIX and kind != MEDICINE
    length = page.end[token] - page.start[token]
    cue = (
        page.kind[token] == HAN
        and page.marks[token] & (DATED | DONE | PLANNED | NEGATION)
        and (length > 1 or page.marks[after - 1] & CUES)
    )
    return 0 if generic or clause or cue else kind, after


@inner
def _is_character(page: Page, token: int) -> bool:
    """A stop word of one Chinese character may open a name, as 中 does 中芯."""
    return bool(page.kind[token] == HAN and page.end[token] == page.start[token] + 1)


@inner
def _dangles(page: Page, token: int) -> bool:
    stop_word = page.kind[token] == WORD and page.marks[token] & STOP_WORD and not is_capital(page, page.start[token])
    return bool(stop_word or sign(page, token) not in (0, ord("."), ord(")")))


@inner
def _is_foreign_name(page: Page, heads: Heads, token: int, first: int, stop: int) -> bool:
    """A capitalised word amid Chinese, such as SpaceX. Words in capitals are as often terms, such as IPO."""
    if page.kind[token] != WORD or page.end[token] - page.start[token] < 3 or page.marks[token] & ~CLAUSE:
        return False
    amid = (token > first and page.kind[token - 1] == HAN) or (token + 1 < stop and page.kind[token + 1] == HAN)
    common = heads.case[token] == CAPITALISED and 0 < heads.part[token] < PROPER
    return bool(amid and heads.case[token] in (CAPITALISED, MIXED) and not common)


@inner
def _stands_alone(page: Page, heads: Heads, token: int, stop: int) -> bool:
    """Whether one character is a word, rather than the start of a name."""
    if token + 1 == stop or page.marks[token] & CUES or page.marks[token + 1] & MARKET:
        return False
    return bool(
        page.marks[token + 1] or (page.end[token + 1] - page.start[token + 1] > 1 and not is_cut(heads, token + 1))
    )


@inner
def _office_end(page: Page, token: int, place_end: int, last: int) -> int:
    """Where the office or ministry after a place ends, else 0: 伊朗副外长, "Iran's foreign minister"."""
    at = past_space(page, place_end, last)
    end = match(page, OFFICES, at, last)[0]
    after = match(page, PREFIXES, at, last)[0]
    if end == 0 and after:
        end = match(page, OFFICES, past_space(page, after, last), last)[0]
    return end if end and page.end[token_at(page, token, end - 1)] == end else 0


@inner
def _place_stop(page: Page, heads: Heads, first: int, stop: int) -> int:
    """Where the first place of an address such as 大理州漾濞县 ends."""
    start = page.start[first]
    for token in range(first, stop - 1):
        end = page.end[token]
        if page.kind[token] != HAN or page.end[stop - 1] - end < 2 or page.marks[token + 1] & JOINED:
            continue
        divides = ending(page, DIVISIONS, max(start + 2, end - _LONGEST_DIVISION), end) < end
        whole = (token == first and heads.part[token] == TOPONYM) or page.marks[token + 1] & LISTED_PLACE
        if (divides or whole) and end - start > 1 and not match(page, DIVISIONS, end, page.end[token + 1])[0]:
            return token + 1
    return stop


@inner
def _add(page: Page, first: int, start: int, end: int, kind: int, names: I64, count: int) -> int:
    stop = token_at(page, first, end - 1) + 1
    if kind == LOCATION and page.end[stop - 1] - end <= 1 and match(page, DIVISIONS, end, page.end[stop - 1])[0]:
        end = page.end[stop - 1]
    for token in range(first, stop):
        page.marks[token] = page.marks[token] & ~(CUES if page.end[token] <= end else 0) | NAMED
    if kind == LOCATION:
        key = place_key(page, start, end)
    elif kind == MEDICINE:
        key = medicine_key(page, start, end)
    else:
        key = person_key(page, start, end) if kind == PERSON else organisation_key(page, start, end)
    row = names[count]
    row[FIRST], row[STOP], row[START], row[END], row[KIND], row[KEY] = first, stop, start, end, kind, key
    return count + 1
