"""Codes that tell one product or security from the next: LT-2041, 600276, <WAN>, 卡格列净, semaglutide."""

from samestory.features.batch import CODE, HAN, NUMBER, WORD
from samestory.features.facts.page import (
    CUES,
    DATED,
    DOSAGE,
    DOSAGES,
    DRUGS,
    FIGURE,
    JOINED,
    NAMED,
    PREDICATE,
    PREFIXES,
    Page,
    ending,
    inner,
    is_capital,
    match,
    sign,
)
from samestory.features.facts.tagger import NOUN, PARTICLE, UNKNOWN, Heads

_LONGEST_DRUG = 12
_SHORTEST_DRUG = 3


@inner
def identifier_at(page: Page, heads: Heads, token: int, first: int, stop: int) -> tuple[int, int]:
    """The characters of the identifier that ends in this token; an empty span if none does."""
    start, end, kind = page.start[token], page.end[token], page.kind[token]
    if page.marks[token] & (FIGURE | DATED | JOINED):
        return 0, 0
    if kind == HAN:
        return _medicine(page, heads, token, first)
    before = sign(page, token - 1) if token > first else 0
    after = sign(page, token + 1) if token + 1 < stop else 0
    if kind == CODE:
        while token > first + 1 and sign(page, token - 1) == ord("-") and page.end[token - 2] + 1 == page.start[token]:
            if page.kind[token - 2] != WORD or not is_capital(page, page.end[token - 2] - 1):
                break
            token -= 2  # PD-L1
        return page.start[token], end
    if kind == NUMBER:
        return (start, end) if 4 <= end - start <= 6 and (before == ord("(") or after == ord(".")) else (0, 0)
    if kind == WORD:
        listed = before == ord(":") and after == ord(")") and token > first + 2 and sign(page, token - 3) == ord("(")
        marked = listed or before == ord("$") or (before == ord("<") and after in (ord(">"), ord(".")))
        if marked and end - start <= 6 and is_capital(page, end - 1):
            return start, end
        if end - start > 7 and ending(page, DRUGS, end - 7 - (end - start > 11) * 2, end) < end:
            return start, end
    return 0, 0


@inner
def _medicine(page: Page, heads: Heads, token: int, first: int) -> tuple[int, int]:
    """A medicine's name lies before its form, in pieces that the dictionary does not know as common words."""
    start, end = page.start[token], page.end[token]
    if not page.marks[token] & DOSAGE and heads.part[token] != UNKNOWN and end - start < 4 and end - start != 2:
        return 0, 0
    name_end = ending(page, DOSAGES, max(start, end - 5), end)
    doubtful = end - name_end == 1  # 片 also ends 芯片 and 影片.
    if name_end == end and ending(page, DRUGS, max(page.start[first], end - 2), end) == end:
        return 0, 0
    if doubtful and end - start == 2 and heads.part[token] != UNKNOWN:
        return 0, 0
    strange = heads.part[token] == UNKNOWN and name_end > start
    while token > first and page.kind[token - 1] == HAN and page.end[token - 1] == start:
        token -= 1
        common = NOUN <= heads.part[token] <= PARTICLE and page.end[token] - page.start[token] > 1
        if page.marks[token] & (CUES | PREDICATE | FIGURE | DOSAGE) or name_end - page.start[token] > _LONGEST_DRUG:
            break
        if (common or page.marks[token] & NAMED) and name_end - start >= _SHORTEST_DRUG:
            break
        if common and heads.part[token] != NOUN:
            break
        start, strange = page.start[token], strange or heads.part[token] == UNKNOWN
    start = max(start, match(page, PREFIXES, start, name_end)[0])
    return (start, name_end) if name_end - start >= _SHORTEST_DRUG and (strange or not doubtful) else (0, 0)
