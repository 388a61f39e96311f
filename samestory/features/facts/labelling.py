"""Names that their form gives away, whatever the tagger took them for: firms, addresses and medicines."""

from samestory.features.batch import HAN, WORD
from samestory.features.facts.heads import LOWER, NOUN, PARTICLE, PROPER, SURNAME, TOPONYM, VERB, Heads, is_cut
from samestory.features.facts.page import (
    CLAUSE,
    CUES,
    DATED,
    DIVISION,
    DIVISIONS,
    DOSAGE,
    DOSAGES,
    DRUGS,
    FIGURE,
    JOINED,
    NUMERAL,
    PREDICATE,
    SUFFIX,
    TITLE,
    Page,
    ending,
    is_capital,
    match,
    sign,
)
from samestory.features.facts.tagger import LOCATION, MEDICINE, ORGANISATION
from samestory.kernels import U8, inner

_LONGEST_FIRM = 8  # In tokens.
_IN_FIRM = (0, *map(ord, "&.-/"))
# In characters.
_LONGEST_TOWN, _LONGEST_DRUG, _SHORTEST_DRUG, _SHORTEST_LATIN_DRUG, _LONGEST_ENDING = 4, 14, 3, 8, 9


@inner
def label_firm(page: Page, heads: Heads, first: int, stop: int, labels: U8) -> None:
    """The words that open a headline are one firm if a legal form or a <TICKER> ends them, however common they are."""
    first += first < stop and sign(page, first) == ord("<")
    after = first
    for token in range(first, min(stop, first + _LONGEST_FIRM)):
        marks, mark = page.marks[token], sign(page, token)
        acts = marks & (CUES | FIGURE) or (heads.part[token] == VERB and heads.case[token] == LOWER)
        if mark == ord("<") or page.kind[token] == HAN or (token > first and acts) or mark not in _IN_FIRM:
            after = token if mark == ord("<") else after
            break
        after = token + 1 if marks & SUFFIX and token > first and is_capital(page, page.start[token]) else after
    for token in range(first, after):
        labels[token] = 2 * ORGANISATION - (token == first)


@inner
def label_addresses(page: Page, heads: Heads, first: int, stop: int, labels: U8) -> None:
    """A county or town is a few odd characters before 县 or 镇, unless it opens the name of a firm or a body."""
    done = first
    for token in range(first, stop):
        start, end = page.start[token], page.end[token]
        proper = SURNAME <= heads.part[token] <= PROPER
        if page.kind[token] != HAN or not (page.marks[token] & (DIVISION | TITLE) or proper):
            continue
        reach = match(page, DIVISIONS, start, end)[0]
        after = token if start < reach < end and page.marks[token] & TITLE else token + 1  # 市政府
        opening = token
        if reach == end or after == token:
            while opening > done and not page.marks[opening] & CLAUSE and _is_odd(page, heads, opening - 1):
                if start - page.start[opening - 1] > _LONGEST_TOWN:
                    break
                opening -= 1
                if page.end[opening] - page.start[opening] > 1:
                    break
            if start - page.start[opening] < 2:
                continue
        elif ending(page, DIVISIONS, start + 2, end) == end:
            continue
        rest = after
        while rest < stop and labels[rest] and labels[rest] % 2 == 0:
            rest += 1
        if rest > after and page.marks[rest - 1] & SUFFIX:
            continue
        for part in range(opening, rest):
            labels[part] = 2 * LOCATION - (part == opening) if part < after else 0
        done = after


@inner
def _is_odd(page: Page, heads: Heads, token: int) -> bool:
    marks, single = page.marks[token], page.end[token] - page.start[token] == 1
    bound = marks & (CUES | FIGURE | NUMERAL | DATED | DIVISION) or (single and heads.part[token] == PARTICLE)
    return bool(page.kind[token] == HAN and not bound and (single or heads.part[token] in (TOPONYM, SURNAME, PROPER)))


@inner
def label_medicines(page: Page, heads: Heads, first: int, stop: int, labels: U8) -> None:
    """A medicine is known by its form or its ending, whatever the tagger took it for."""
    for token in range(first, stop):
        start, end, opening = page.start[token], page.end[token], token + 1
        if page.kind[token] == WORD and end - start >= _SHORTEST_LATIN_DRUG:
            opening -= ending(page, DRUGS, max(start + 2, end - _LONGEST_ENDING), end) < end
        elif (
            page.kind[token] == HAN
            and (page.marks[token] & (DOSAGE | JOINED) or end - start > _SHORTEST_DRUG)
            and not (token + 1 < stop and page.marks[token + 1] & JOINED)
        ):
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
