"""The names of a headline or lead: the tagger's labels, corrected by the lists, each with its key."""

from samestory.features.batch import HAN, WORD
from samestory.features.facts.keys import organisation_key, person_key, place_key
from samestory.features.facts.lexicon import IS_PLACE
from samestory.features.facts.page import (
    ALIASED,
    CUES,
    DIVISIONS,
    JOINED,
    NAMED,
    NAMES,
    Page,
    ending,
    inner,
    is_han,
    match,
    token_at,
)
from samestory.features.facts.tagger import CAPITALISED, LOCATION, MIXED, ORGANISATION, PERSON, TOPONYM, Heads
from samestory.kernels import I64, U8

# The columns of a table of names. FIRST and STOP are tokens; START and END are characters.
FIRST, STOP, START, END, KIND, KEY = range(6)
COLUMNS = 6


@inner
def collect_names(page: Page, heads: Heads, labels: U8, first: int, stop: int, names: I64, count: int) -> int:
    """Add a row for each name between two tokens, and return the new count."""
    token, opening = first, count
    while token < stop:
        kind, after = (labels[token] + 1) // 2, token + 1
        if kind == 0 and _is_foreign_name(page, heads, token, first, stop):
            kind = ORGANISATION
            while after < stop and page.kind[after] == WORD and heads.case[after]:
                after += 1
        while after < stop and kind and (labels[after] == 2 * kind or _continues_alias(page, after)):
            after += 1
        end = page.end[after - 1]
        if page.marks[token] & (ALIASED | JOINED) == ALIASED:
            reach, _, bits = match(page, NAMES, page.start[token], page.end[stop - 1])
            if reach and (kind == LOCATION or reach >= end):
                kind = LOCATION if int(bits) & IS_PLACE else (PERSON if kind == PERSON else ORGANISATION)
                after, end = token_at(page, token, reach - 1) + 1, reach
        elif kind == LOCATION:
            after = _place_stop(page, heads, token, after)
            end = page.end[after - 1]
        if kind and end - page.start[token] > 1:
            count = _add(page, token, after, end, kind, names, count, opening)
        token = after
    return count


@inner
def _continues_alias(page: Page, token: int) -> bool:
    return bool(page.marks[token] & (ALIASED | JOINED) == ALIASED | JOINED)


@inner
def _is_foreign_name(page: Page, heads: Heads, token: int, first: int, stop: int) -> bool:
    """A capitalised word amid Chinese, such as SpaceX. Words in capitals are as often terms, such as IPO."""
    if page.kind[token] != WORD or page.end[token] - page.start[token] < 3 or page.marks[token]:
        return False
    amid = (token > first and page.kind[token - 1] == HAN) or (token + 1 < stop and page.kind[token + 1] == HAN)
    return bool(amid and heads.case[token] in (CAPITALISED, MIXED))


@inner
def _place_stop(page: Page, heads: Heads, first: int, stop: int) -> int:
    """Where the first place of an address such as 大理州漾濞县 ends."""
    start = page.start[first]
    for token in range(first, stop - 1):
        end = page.end[token]
        if page.kind[token] == HAN and page.end[stop - 1] - end > 1:
            divides = ending(page, DIVISIONS, max(start + 2, end - 5), end) < end
            if (divides or (token == first and heads.part[token] == TOPONYM)) and not match(
                page, DIVISIONS, end, page.end[token + 1]
            )[0]:
                return token + 1
    return stop


@inner
def _add(page: Page, first: int, stop: int, end: int, kind: int, names: I64, count: int, opening: int) -> int:
    start = page.start[first]
    for token in range(first, stop):
        page.marks[token] = page.marks[token] & ~(CUES if page.end[token] <= end else 0) | NAMED
    if kind == ORGANISATION and count > opening and names[count - 1, KIND] == LOCATION:  # noqa: SIM102
        # 伊朗外交部 is not 外交部. The place stays a name of its own too.
        if names[count - 1, END] == start and is_han(page.chars[start]) and page.alias[first] and end - start <= 4:
            first, start = names[count - 1, FIRST], names[count - 1, START]
    if kind == LOCATION:
        key = place_key(page, start, end)
    else:
        key = person_key(page, start, end) if kind == PERSON else organisation_key(page, start, end)
    row = names[count]
    row[FIRST], row[STOP], row[START], row[END], row[KIND], row[KEY] = first, stop, start, end, kind, key
    return count + 1
