"""Find every figure of an article, and tell dates, times, periods and ordinals from quantities."""

from samestory.features.batch import CLOCK, CODE, DAY, NUMBER, ORDINAL, PERIOD, QUANTITY, STOP, WORD, Figures
from samestory.features.facts import lexicon
from samestory.features.facts.days import nearest_month
from samestory.features.facts.lexicon import MONTHS, PEOPLE, PER_CENT, UNIT_SHIFT, YEARS
from samestory.features.facts.numerals import Number, read_integer, read_number
from samestory.features.facts.page import (
    ABOVE,
    APPROXIMATE,
    CALENDAR,
    CUES,
    CURRENCIES,
    CURRENCY,
    DATED,
    DATES,
    FIGURE,
    JOINED,
    LABEL,
    MINUS,
    MORE,
    NUMERAL,
    NUMERALS,
    PARTIAL,
    PERCENT,
    RANGE,
    ROUGHLY,
    SPACE,
    UNITS,
    WORDS,
    Page,
    is_capital,
    is_han,
    is_letter,
    match,
    past_space,
    sign,
    token_at,
)
from samestory.kernels import I32, inner, kernel

_LEAD_INS = APPROXIMATE | ABOVE | LABEL | PERCENT
_KIND = (1 << UNIT_SHIFT) - 1
_HYPHEN = ord("-")
# "About 100" covers 95 to 105, and "over 100" up to 115, unless the last digit allows more.
_ABOUT, _OVER = 0.05, 0.15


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
        opens = marks & (NUMERAL | DATED) or (marks & PARTIAL and marks & _LEAD_INS)
        if not opens or marks & JOINED or page.end[token] <= done:
            continue
        at, stop = max(done, page.start[token]), page.end[last - 1]
        while at < page.end[token]:  # 一死一伤 is one token.
            if marks & DATED:
                at, count = _read_period(page, token, first, stop, out, count)
            else:
                at, count = _read_figure(page, token, first, at, stop, today, out, count)
            if at == 0:
                break
            done = at
        for part in range(token, last):
            if page.start[part] >= done:
                break
            page.marks[part] = page.marks[part] & ~(CUES if page.end[part] <= done else 0) | FIGURE
    return count


@inner
def _put(out: Figures, count: int, kind: int, value: float, unit: int, start: int, end: int) -> tuple[int, int]:
    out.kind[count], out.value[count], out.slack[count] = kind, value, 0.0
    out.unit[count], out.start[count], out.end[count] = unit, start, end
    return end, count + 1


@inner
def _touches(page: Page, out: Figures, count: int, first: int, start: int) -> bool:
    """Whether the last figure is in this sentence, with at most a space between it and `start`."""
    return bool(
        count and out.end[count - 1] > page.start[first] and past_space(page, out.end[count - 1] + 0, start) == start
    )


@inner
def _read_period(page: Page, token: int, first: int, stop: int, out: Figures, count: int) -> tuple[int, int]:
    """A month or a quarter by name. Like the readers below, it returns its end, or 0, and the new count."""
    start = page.start[token]
    end, code, amount = match(page, CALENDAR, start, stop)
    if code & _KIND == lexicon.SPAN:
        return _put(out, count, PERIOD, amount, code >> UNIT_SHIFT, start, end)
    if code != lexicon.MONTH and code != lexicon.DOUBTFUL_MONTH:
        return 0, count
    last = count - 1
    if _touches(page, out, count, first, start) and 1 <= out.value[last] <= 31 and out.value[last] % 1 == 0:
        bare = out.kind[last] == ORDINAL or (out.kind[last] == QUANTITY and not out.unit[last])
        if bare and is_capital(page, start):
            return _put(out, last, DAY, 100 * amount + out.value[last], 0, out.start[last] + 0, end)
    if code == lexicon.DOUBTFUL_MONTH:
        after = past_space(page, end, stop)
        placed = token > first and page.marks[token - 1] & STOP and page.end[token - 1] - page.start[token - 1] > 1
        if not is_capital(page, start) or not (placed or read_integer(page, after, stop)[0] > after):
            return 0, count
    return _put(out, count, PERIOD, amount, MONTHS, start, end)


@inner
def _is_code(page: Page, token: int, first: int, stop: int) -> bool:
    """Whether digits are a ticker, a serial number or part of an address: 600276.SH, (002907), 1.2.3."""
    start, end = page.start[token], page.end[token]
    plain = read_integer(page, start, end)[0] >= min(end, start + 5)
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
def _read_numeric_date(page: Page, start: int, stop: int, out: Figures, count: int) -> tuple[int, int]:
    """2026-03-09 or 10:30."""
    mark, first = read_integer(page, start, stop)
    if mark + 1 >= stop or mark == start:
        return 0, count
    end, second = read_integer(page, mark + 1, stop)
    if page.chars[mark] == ord(":") and end - mark == 3 and first <= 24 and second < 60:
        if end < stop and page.chars[end] == ord(":") and read_integer(page, end + 1, stop)[0] == end + 3:
            end += 3
        return _put(out, count, CLOCK, 60.0 * first + second, 0, start, end)
    parted = page.chars[mark] in (_HYPHEN, ord("/"), ord(".")) and end < stop and page.chars[end] == page.chars[mark]
    if parted and 1800 <= first <= 2200 and 1 <= second <= 12:
        end, third = read_integer(page, end + 1, stop)
        if 1 <= third <= 31:
            _put(out, count, PERIOD, float(first), YEARS, start, mark)
            return _put(out, count + 1, DAY, 100.0 * second + third, 0, mark + 1, end)
    return 0, count


@inner
def _read_date(
    page: Page, first: int, start: int, number: Number, stop: int, today: int, out: Figures, count: int
) -> tuple[int, int]:
    """A whole number that the word after it, or the figure before it, makes part of a date or a time."""
    value, last, after = number.value, count - 1, past_space(page, number.end, stop)
    end, code, _ = match(page, DATES, after, stop)
    unit_end, unit, _ = match(page, UNITS, after, stop)
    if unit_end > end:
        code = 0
    follows = out.kind[last] if _touches(page, out, count, first, start) else QUANTITY
    in_month = follows == PERIOD and out.unit[last] == MONTHS and 1 <= value <= 31
    if in_month and (code == lexicon.DAY_SIGN or (not code and unit & _KIND in (0, lexicon.NAMING))):
        end = end if code else (unit_end if unit else number.end)
        return _put(out, last, DAY, 100 * out.value[last] + value, 0, out.start[last] + 0, end)
    if code == lexicon.MINUTE_SIGN and follows == CLOCK and value < 60:
        return _put(out, last, CLOCK, out.value[last] + value, 0, out.start[last] + 0, end)
    if code == lexicon.YEAR_SIGN and 1800 <= value <= 2200:
        return _put(out, count, PERIOD, value, YEARS, start, end)
    if code == lexicon.MONTH_SIGN and 1 <= value <= 12:
        return _put(out, count, PERIOD, value, MONTHS, start, end)
    if code == lexicon.DAY_SIGN and not unit and 1 <= value <= 31 and not number.spelled:
        return _put(out, count, DAY, 100 * nearest_month(int(value), today) + value, 0, start, end)
    if code == lexicon.ZONE and number.end - start == 4 and value < 2400:
        return _put(out, count, CLOCK, value // 100 * 60 + value % 100, 0, start, end)
    if code in (lexicon.AM, lexicon.PM) and value <= 12:
        return _put(out, count, CLOCK, 60 * value, 0, start, number.end)
    if code == lexicon.HOUR_SIGN and value <= 24:
        minutes = match(page, DATES, read_integer(page, end, stop)[0], stop)[1] == lexicon.MINUTE_SIGN
        if not unit or minutes or follows == DAY or _daypart(page, first, start) >= 0:
            return _put(out, count, CLOCK, 60 * value, 0, start, end)
    if not unit and 1900 <= value <= 2100 and number.end - start == 4 and not number.spelled:
        return _put(out, count, PERIOD, value, YEARS, start, number.end)
    return 0, count


@inner
def _daypart(page: Page, first: int, start: int) -> float:
    """The hours that a word such as 下午 just before `start` adds, or -1."""
    for at in range(max(start - 2, page.start[first]), start):
        end, code, hours = match(page, CALENDAR, at, start)
        if end == start and code == lexicon.DAYPART:
            return hours
    return -1.0


@inner
def _settle_clock(page: Page, first: int, stop: int, out: Figures, last: int) -> int:
    """Move the newest figure, if it is a time of day, to the 24-hour clock. Return its end."""
    if out.kind[last] == CLOCK:
        end, code, _ = match(page, DATES, past_space(page, out.end[last] + 0, stop), stop)
        if code in (lexicon.AM, lexicon.PM):
            out.value[last], out.end[last] = out.value[last] % 720 + 720 * (code == lexicon.PM), end
        elif out.value[last] < 720 and _daypart(page, first, out.start[last] + 0) > 0:
            out.value[last] += 720
    return out.end[last] + 0  # type: ignore[no-any-return]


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
    before = page.marks[token - 1] & ~(0 if not page.marks[token - 1] & PARTIAL else _LEAD_INS)
    if sign(page, token - 1) == _HYPHEN and page.end[token - 1] == start:
        joins = token - 1 > first and page.end[token - 2] == start - 1
        if joins and page.marks[token - 2] & FIGURE:
            before = RANGE
        else:
            before = LABEL if joins and page.kind[token - 2] in (WORD, CODE) else MINUS
    elif sign(page, token - 1) in (ord("~"), ord("—"), _HYPHEN):
        before = RANGE
    return start, currency, before


@inner
def _slack(number: Number, exact: bool, before: int, after: int) -> float:
    slack = 0.0 if exact and number.step == 1 else number.step / 2
    if number.or_more or before & ABOVE or after & MORE:
        # Just short of the next step: "over 2%" covers 2.9% but not 3%.
        place = number.step
        while place * 10 <= number.value and number.value % (place * 10) == 0:
            place *= 10
        return 0.99 * max(number.step, min(place, _OVER * number.value))
    if before & APPROXIMATE or after & ROUGHLY:
        return max(slack, _ABOUT * number.value)
    return slack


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
        end, total = _read_numeric_date(page, at, stop, out, count)
        if end == 0 and not unit and _is_code(page, token, first, stop):
            return 0, count
    scale = 1.0
    if end == 0:
        number = read_number(page, token, at, stop, unit != 0)
        if number.end > at and not unit and not before & LABEL and number.step == 1 and not number.or_more:
            end, total = _read_date(page, first, at, number, stop, today, out, count)
        if end == 0:
            end, total, scale = _read_quantity(page, token, first, start, at, number, unit, before, stop, out, count)
    if end == 0:
        return 0, count
    follows = total == count + 1 and count > 0 and out.end[count - 1] > max(page.start[first], start - 10)
    if before & RANGE and follows and token > first + 1 and page.marks[token - 2 - (start < at)] & FIGURE:
        _close_range(page, out, count, scale)
    return _settle_clock(page, first, stop, out, total - 1), total


@inner
def _is_titled(page: Page, at: int) -> bool:
    return is_capital(page, at) and not is_capital(page, at + 1)


@inner
def _read_quantity(
    page: Page,
    token: int,
    first: int,
    start: int,
    at: int,
    number: Number,
    unit: int,
    before: int,
    stop: int,
    out: Figures,
    count: int,
) -> tuple[int, int, float]:
    """Also returns what the written digits were multiplied by."""
    end, value, factor, numeral = number.end, number.value, 1.0, 0
    if end == at:
        end, numeral, value = match(page, NUMERALS, at, stop)
        if numeral != lexicon.RANK and numeral != lexicon.ROMAN:
            return 0, count, 1.0
    after = end + 1 if end < stop and page.chars[end] in (SPACE, _HYPHEN) else end
    unit_end, code, amount = match(page, UNITS, after, stop)
    if (
        code
        and after > end
        and not is_han(page.chars[after])
        and unit_end - after <= 2
        and code & _KIND == lexicon.NAMING
    ):
        code = 0  # "4 St Paul's"
    if before & PERCENT:
        unit = PER_CENT << UNIT_SHIFT | lexicon.MEASURE
    elif (
        code
        and (not unit or code == unit or is_han(page.chars[after]))
        and not (numeral and code & _KIND == lexicon.COUNT)
    ):
        end, unit, factor = unit_end, code, amount
    named = bool(before & LABEL and (not unit or is_han(page.chars[end - 1]))) or unit & _KIND == lexicon.NAMING
    if numeral == lexicon.ROMAN and not (named or (unit and is_han(page.chars[end - 1]))):
        return 0, count, 1.0
    last = token_at(page, token, end - 1)
    if number.spelled and not numeral:
        if is_han(page.chars[at]):
            whole = page.end[last] == end or match(page, NUMERALS, end, stop)[1] == lexicon.DIGIT
            large = number.scale >= 1e4 and number.end - at > 1
            if not whole or not (unit or named or large):
                return 0, count, 1.0
        elif token > first and not (unit or named or page.marks[token - 1] & DATED) and _is_titled(page, at):
            return 0, count, 1.0  # Capital One
        scale_alone = value == number.scale and value >= 100 and match(page, NUMERALS, at, stop)[1] == lexicon.SCALE
        if scale_alone and not before & (_LEAD_INS | STOP):
            return 0, count, 1.0  # 百度
        article = not unit or (
            unit & _KIND == lexicon.COUNT and unit >> UNIT_SHIFT != PEOPLE and is_han(page.chars[at])
        )
        if value == 1 and article and not named:
            return 0, count, 1.0  # 一家, "one of"
    if (
        not unit
        and not named
        and value < 1000
        and number.scale == 1
        and token > first + 1
        and page.kind[token - 1] == WORD
    ):
        # A version or a model: Windows 11, but not "KILLS 11" nor the first word of a sentence.
        name = page.start[token - 1]
        named = page.marks[token - 1] == 0 and is_capital(page, name) and not is_capital(page, name + 1)
        named = named and not is_capital(page, page.start[token - 2])
    if named or numeral == lexicon.RANK:
        end, count = _put(out, count, ORDINAL, value, 0, start, end)
        return end, count, 1.0
    if before & MINUS:
        start, value = page.start[token - 1] if start == page.start[token] else start, -value
    end, count = _put(out, count, QUANTITY, value * factor, unit >> UNIT_SHIFT, start, end)
    following = page.marks[last + 1] if end < stop and page.end[last] == end else 0
    out.slack[count - 1] = factor * _slack(number, unit & _KIND != lexicon.MEASURE, before, following)
    return end, count, number.scale * factor
