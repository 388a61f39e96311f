"""What tells one product or security from the next: LT-2041, 600276, <WAN>, 卡格列净, semaglutide."""

from samestory.features.batch import CODE, HAN, NUMBER, WORD
from samestory.features.facts.heads import NOUN, PARTICLE, Heads, is_cut
from samestory.features.facts.keys import listed_key
from samestory.features.facts.page import (
    ALIASED,
    CLAUSE,
    CUES,
    DATED,
    DOSAGE,
    DOSAGES,
    DRUGS,
    EXCHANGES,
    FIGURE,
    JOINED,
    PREDICATE,
    SUFFIX,
    Page,
    ending,
    hash_letters,
    is_capital,
    match,
    sign,
)
from samestory.features.facts.tagger import MEDICINE
from samestory.kernels import U8, inner

# In characters.
_LONGEST_DRUG, _SHORTEST_DRUG, _SHORTEST_LATIN_DRUG, _LONGEST_ENDING = 14, 3, 8, 9
_SHORTEST_TICKER, _LONGEST_TICKER = 4, 6


@inner
def code_at(page: Page, token: int, first: int, stop: int) -> tuple[int, int, int]:
    """The characters and key of the code or ticker that ends in this token; an empty span if none does."""
    start, end, kind = page.start[token], page.end[token], page.kind[token]
    if kind == HAN or page.marks[token] & (FIGURE | DATED | ALIASED):
        return 0, 0, 0
    before = sign(page, token - 1) if token > first else 0
    after = sign(page, token + 1) if token + 1 < stop else 0
    if kind == CODE:
        if end - start > _LONGEST_TICKER and match(page, EXCHANGES, start, start + 2)[0] == start + 2:
            return start, end, _ticker_key(page, start + 2, end)  # SH600276
        if not is_capital(page, start) and end - start > 6 and page.chars[end - 5] == ord("-"):
            return 0, 0, 0  # mid-1987
        while token > first + 1 and sign(page, token - 1) == ord("-") and page.end[token - 2] + 1 == page.start[token]:
            if page.kind[token - 2] != WORD or not is_capital(page, page.end[token - 2] - 1):
                break
            token -= 2  # PD-L1
        return page.start[token], end, listed_key(page, page.start[token], end)
    if kind == NUMBER and _SHORTEST_TICKER <= end - start <= _LONGEST_TICKER:
        return start, end, _ticker_key(page, start, end)  # Any other number this long is a figure.
    if kind == WORD:
        listed = before == ord(":") and after == ord(")") and token > first + 2 and sign(page, token - 3) == ord("(")
        marked = listed or before == ord("$") or (before == ord("<") and after in (ord(">"), ord(".")))
        if marked and end - start <= _LONGEST_TICKER and is_capital(page, end - 1):
            return start, end, listed_key(page, start, end)
    return 0, 0, 0


@inner
def _ticker_key(page: Page, start: int, end: int) -> int:
    """Hong Kong's 00700 is also written 0700."""
    key = listed_key(page, start, end)
    if key != hash_letters(page.chars, start, end):
        return key
    while start + 1 < end and page.chars[start] == ord("0"):
        start += 1
    return hash_letters(page.chars, start, end)


@inner
def label_medicines(page: Page, heads: Heads, first: int, stop: int, labels: U8) -> None:
    """A medicine is known by its form or its ending, whatever the tagger took it for."""
    for token in range(first, stop):
        start, end, opening = page.start[token], page.end[token], token + 1
        if page.kind[token] == WORD and end - start >= _SHORTEST_LATIN_DRUG:
            opening -= ending(page, DRUGS, max(start + 2, end - _LONGEST_ENDING), end) < end
        elif page.kind[token] == HAN and not (token + 1 < stop and page.marks[token + 1] & JOINED):
            opening = _medicine_start(page, heads, token, first)
        for part in range(opening, token + 1):
            labels[part] = 2 * MEDICINE - (part == opening)


@inner
def _medicine_start(page: Page, heads: Heads, last: int, first: int) -> int:
    """The first token of the Chinese name that ends in `last`, else the token after that.

    The name lies before its form, in pieces that the dictionary does not know as common words.
    """
    token, end = last, page.end[last]
    while page.marks[token] & JOINED:
        token -= 1
    start, name_end = page.start[token], page.start[token]
    if not page.marks[token] & DOSAGE or ending(page, DOSAGES, start, end) > start:
        if end - start < 4 and not page.marks[token] & DOSAGE:
            return last + 1
        name_end = ending(page, DOSAGES, max(start, end - 5), end)
        if name_end >= end - 1 and ending(page, DRUGS, max(start, name_end - 2), name_end) == name_end:
            return last + 1
    strange = end - name_end != 1  # 片 also ends 芯片 and 影片.
    while token > first and page.kind[token - 1] == HAN and not page.marks[token] & CLAUSE:
        before, length = page.marks[token - 1], page.end[token - 1] - page.start[token - 1]
        bound = before & (CUES | PREDICATE | FIGURE | SUFFIX) and not is_cut(heads, token - 1)
        common = NOUN <= heads.part[token - 1] <= PARTICLE and length > 1 and not before & DOSAGE
        if bound or name_end - page.start[token - 1] > _LONGEST_DRUG:
            break
        if common and (name_end - start >= _SHORTEST_DRUG or heads.part[token - 1] != NOUN):
            break
        token -= 1
        start, strange = page.start[token], strange or is_cut(heads, token) or length > _SHORTEST_DRUG
    return token if name_end - start >= _SHORTEST_DRUG and strange else last + 1
