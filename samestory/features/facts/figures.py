"""Find every figure of an article, and join the ends of ranges."""

from samestory.features.batch import CODE, DAY, NUMBER, ORDINAL, PERIOD, QUANTITY, WORD, Figures
from samestory.features.facts import lexicon
from samestory.features.facts.moments import read_date, read_numeric_date, read_period, settle_clock
from samestory.features.facts.numerals import HYPHEN, read_number
from samestory.features.facts.page import (
    AND,
    BETWEEN,
    COVERED_SHIFT,
    CUES,
    CURRENCIES,
    CURRENCY,
    DATED,
    DATES,
    FIGURE,
    JOINED,
    LABEL,
    MINUS,
    NUMERAL,
    PARTIAL,
    RANGE,
    SPACE,
    WORDS,
    Page,
    is_letter,
    match,
    past_space,
    sign,
)
from samestory.features.facts.quantities import LEAD_INS, read_quantity
from samestory.kernels import I32, inner, kernel


@kernel
def find_figures(page: Page, first_token: I32, first_sentence: I32, today: I32, figures: Figures) -> None:
    count = 0
    for article in range(len(today)):
        for sentence in range(first_sentence[article], first_sentence[article + 1]):
            first, stop = first_token[sentence] + 0, first_token[sentence + 1] + 0
            count = _read_sentence(page, first, stop, today[article] + 0, figures, count)
        figures.first_figure[article + 1] = count


@inner
def _read_sentence(page: Page, first: int, last: int, today: int, out: Figures, count: int) -> int:
    done = 0
    for token in range(first, last):
        marks = page.marks[token]
        opens = marks & (NUMERAL | DATED) or (marks & PARTIAL and marks & LEAD_INS)
        if not opens or marks & JOINED or page.end[token] <= done:
            continue
        at, stop = max(done, page.start[token]), page.end[last - 1]
        while at < page.end[token]:  # 一死一伤 is one token.
            if marks & DATED and at == page.start[token]:
                at, count = read_period(page, token, first, stop, out, count)
            else:
                at, count = _read_figure(page, token, first, at, stop, today, out, count)
            if at == 0:
                break
            done = at
        for part in range(token, last):
            if page.start[part] >= done:
                break
            if page.end[part] <= done:
                page.marks[part] = page.marks[part] & ~CUES & ((1 << COVERED_SHIFT) - 1) | FIGURE
            else:
                page.marks[part] |= FIGURE | min(done - page.start[part], 0xFF) << COVERED_SHIFT
    return count


@inner
def _is_code(page: Page, token: int, first: int, stop: int) -> bool:
    """Whether digits are a ticker, a serial number or part of an address: 600276.SH, (002907), 1.2.3."""
    start, end = page.start[token], page.end[token]
    plain = True
    for at in range(start, end):
        plain = plain and page.chars[at] >= ord("0")
    after = page.chars[end] if end < stop else SPACE
    if plain and end - start >= 4:
        bracketed = token > first and sign(page, token - 1) == ord("(") and after in (ord(")"), ord(","))
        suffixed = after == ord(".") and end + 1 < stop and is_letter(page.chars[end + 1])
        if (bracketed and end - start in (5, 6)) or suffixed or end - start > 10:
            return True
        if page.chars[start] == ord("0") and match(page, DATES, past_space(page, end, stop), stop)[1] != lexicon.ZONE:
            return True
    return bool(
        token > first + 1
        and sign(page, token - 1) in (ord("."), ord("_"), ord("="))
        and page.end[token - 2] + 1 == start
        and page.kind[token - 2] in (NUMBER, CODE)
    )


@inner
def _lead_in(page: Page, token: int, first: int, stop: int) -> tuple[int, int, int]:
    """Where a figure starts with its currency, that currency's code, and the marks of the word before."""
    start, currency = page.start[token], 0
    if token > first and page.marks[token - 1] & (CURRENCY | FIGURE) == CURRENCY:
        token -= 1
        while page.marks[token] & JOINED:
            token -= 1
        start = page.start[token]
        currency = match(page, CURRENCIES, start, stop)[1]
    if token == first:
        return start, currency, 0
    before = page.marks[token - 1] & ~(0 if not page.marks[token - 1] & PARTIAL else LEAD_INS)
    if sign(page, token - 1) == HYPHEN and page.end[token - 1] == start:
        joins = token - 1 > first and page.end[token - 2] == start - 1
        if joins and page.marks[token - 2] & FIGURE:
            before = RANGE
        else:
            before = LABEL if joins and page.kind[token - 2] in (WORD, CODE) else MINUS
    elif sign(page, token - 1) in (ord("~"), ord("—"), HYPHEN):
        before = RANGE
    return start, currency, before


@inner
def _close_range(page: Page, out: Figures, last: int, scale: float) -> None:
    """The two ends of a range share what only one of them states: 1至2亿元, $5-6, 1-5月."""
    low = last - 1
    if out.kind[low] != QUANTITY:
        bare_day = out.kind[last] == DAY and out.end[last] - out.start[last] <= 3
        if out.kind[low] == DAY and bare_day and out.value[last] % 100 > out.value[low] % 100:
            out.value[last] = out.value[low] // 100 * 100 + out.value[last] % 100
        return
    if out.unit[low] == 0 or out.unit[low] == out.unit[last]:
        bare = 0x30 <= page.chars[out.end[low] - 1] <= 0x39 or out.unit[low] == 0
        if bare and out.value[low] * scale <= out.value[last] and out.kind[last] != DAY:
            out.value[low] *= scale
            out.slack[low] = max(out.slack[low], 0.5 if out.slack[last] else 0.0) * scale
        if out.unit[low] == 0 and out.kind[last] in (QUANTITY, PERIOD, ORDINAL) and out.value[low] <= out.value[last]:
            out.kind[low], out.unit[low] = out.kind[last], out.unit[last]
    elif out.unit[last] == 0 and out.kind[last] == QUANTITY and 0x30 <= page.chars[out.end[low] - 1] <= 0x39:
        out.unit[last] = out.unit[low]
        if out.value[low] * scale <= out.value[last]:
            out.value[low] *= scale
            out.slack[low] *= scale


@inner
def _read_figure(
    page: Page, token: int, first: int, at: int, stop: int, today: int, out: Figures, count: int
) -> tuple[int, int]:
    start, unit, before = _lead_in(page, token, first, stop) if at == page.start[token] else (at, 0, 0)
    if not page.marks[token] & NUMERAL and at == page.start[token]:
        at, before, _ = match(page, WORDS, at, page.end[token])
    end, total = 0, count
    if page.kind[token] == NUMBER:
        end, total = read_numeric_date(page, at, stop, out, count)
        if end == 0 and not unit and _is_code(page, token, first, stop):
            return 0, count
    scale = 1.0
    if end == 0:
        number = read_number(page, token, at, stop, unit != 0)
        if number.end > at and not unit and not before & LABEL and number.step == 1 and not number.or_more:
            end, total = read_date(page, first, at, number, stop, today, out, count)
        if end == 0:
            end, total, scale = read_quantity(page, token, first, start, at, number, unit, before, stop, out, count)
    if end == 0:
        return 0, count
    if before & AND and count and total == count + 1:
        opening = token
        while opening > first and page.end[opening - 1] > out.start[count - 1]:
            opening -= 1
        before |= RANGE if opening > first and page.marks[opening - 1] & BETWEEN else 0
    follows = total == count + 1 and count > 0 and out.end[count - 1] > max(page.start[first], start - 10)
    if before & RANGE and follows and token > first + 1 and page.marks[token - 2 - (start < at)] & FIGURE:
        _close_range(page, out, count, scale)
    return settle_clock(page, first, stop, out, total - 1), total
