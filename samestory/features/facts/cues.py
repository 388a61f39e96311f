"""Mark each token of a batch with what the word lists say of it."""

from samestory.features.batch import HAN, NUMBER
from samestory.features.facts.lexicon import IS_PLACE, NEEDS_CAPITAL, NEEDS_CAPITALS
from samestory.features.facts.page import (
    ALIASED,
    CLOSERS,
    CUES,
    FIGURE,
    JOINED,
    LISTED_PLACE,
    NAMES,
    NUMERAL,
    OPENER,
    PARTIAL,
    PERCENT,
    WORDS,
    Page,
    is_capital,
    longest,
    match,
)
from samestory.kernels import I32, inner, kernel

# A longer word that opens with 不 or 将 is an idiom or a name.
_LONGEST_COMPOUND = 3


@kernel
def mark_words(page: Page, first_token: I32) -> None:
    for sentence in range(len(first_token) - 1):
        _mark_sentence(page, first_token[sentence] + 0, first_token[sentence + 1] + 0)


@inner
def _mark_name(page: Page, token: int, last: int, end: int) -> bool:
    """Mark a listed name, if it is written as the list asks. It may end within its last token: 道 and 指涨."""
    start = page.start[token]
    _, key, amount = match(page, NAMES, start, end)
    if page.kind[token] != HAN:
        if int(amount) & NEEDS_CAPITAL and not is_capital(page, start):
            return False
        if int(amount) & NEEDS_CAPITALS and not is_capital(page, start + 1):
            return False
    if page.end[last] > end and (page.kind[last] != HAN or page.end[last] - page.start[last] > _LONGEST_COMPOUND):
        return False
    for part in range(token, last + 1):
        page.marks[part] |= ALIASED | JOINED * (part > token) | LISTED_PLACE * (int(amount) & IS_PLACE)
        page.alias[part] = key
    return True


@inner
def _closer(page: Page, start: int, end: int) -> int:
    """The cue that the end of a longer word gives it."""
    if longest(page, CLOSERS, start, end)[0] != end:
        return 0
    return page.slots[longest(page, WORDS, start, end)[1], 2] & CUES  # type: ignore[no-any-return]


@inner
def _mark_sentence(page: Page, token: int, stop: int) -> None:
    slots, marks = page.slots, page.marks
    while token < stop:
        if marks[token] & FIGURE:
            token += 1
            continue
        start, end = page.start[token], page.end[token]
        reach, slot = longest(page, WORDS, start, page.end[stop - 1])
        last = token
        while page.end[last] < reach:
            last += 1
        if reach >= end and slots[slot, 2] & ALIASED and _mark_name(page, token, last, reach):
            marks[last] |= _closer(page, page.end[last] - 1, page.end[last]) if page.end[last] > reach else 0
            token = last + 1
            continue
        if last > token and page.end[last] > reach:
            last = token
            reach, slot = longest(page, WORDS, start, end)
        found = slots[slot, 2] & ~ALIASED if reach else 0
        if reach < end:
            compound = page.kind[token] == HAN and (end - start <= _LONGEST_COMPOUND or found & (NUMERAL | PERCENT))
            found = found | PARTIAL if compound and found & OPENER else 0
            if not found and page.kind[token] == HAN and end - start > 1:
                found = _closer(page, end - 1 if compound else end - 2, end)
        marks[token] |= found | (NUMERAL if page.kind[token] == NUMBER else 0)
        for joined in range(token + 1, last + 1):
            marks[joined] |= found & ~CUES | JOINED
        token = last + 1
