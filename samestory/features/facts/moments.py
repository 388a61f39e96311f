"""Read figures that are dates, periods or times of day. Each reader returns its end, or 0, and the new count."""

from samestory.features.batch import CLOCK, DAY, ORDINAL, PERIOD, QUANTITY, Figures
from samestory.features.facts import lexicon
from samestory.features.facts.days import nearest_month
from samestory.features.facts.lexicon import MONTHS, UNIT_KIND, UNIT_SHIFT, YEARS
from samestory.features.facts.numerals import HYPHEN, Number, put, read_integer
from samestory.features.facts.page import (
    BETWEEN,
    CALENDAR,
    DATES,
    RANGE,
    SETTING,
    UNITS,
    UNTIL,
    Page,
    is_capital,
    match,
    past_space,
)
from samestory.kernels import inner


@inner
def touches(page: Page, out: Figures, count: int, first: int, start: int) -> bool:
    """Whether the last figure is in this sentence, with at most a space between it and `start`."""
    return bool(
        count and out.end[count - 1] > page.start[first] and past_space(page, out.end[count - 1] + 0, start) == start
    )


@inner
def read_period(page: Page, token: int, first: int, stop: int, out: Figures, count: int) -> tuple[int, int]:
    """A month or a quarter by name."""
    start = page.start[token]
    end, code, amount = match(page, CALENDAR, start, stop)
    if code & UNIT_KIND == lexicon.SPAN:
        return put(out, count, PERIOD, amount, code >> UNIT_SHIFT, start, end)
    if code != lexicon.MONTH and code != lexicon.DOUBTFUL_MONTH:
        return 0, count
    last = count - 1
    if touches(page, out, count, first, start) and 1 <= out.value[last] <= 31 and out.value[last] % 1 == 0:
        bare = out.kind[last] == ORDINAL or (out.kind[last] == QUANTITY and not out.unit[last])
        if bare and is_capital(page, start):
            return put(out, last, DAY, 100 * amount + out.value[last], 0, out.start[last] + 0, end)
    if code == lexicon.DOUBTFUL_MONTH:
        after = past_space(page, end, stop)
        placed = token > first and page.marks[token - 1] & (SETTING | UNTIL | RANGE | BETWEEN)
        if not is_capital(page, start) or not (placed or read_integer(page, after, stop)[0] > after):
            return 0, count
    return put(out, count, PERIOD, amount, MONTHS, start, end)


@inner
def read_numeric_date(page: Page, start: int, stop: int, out: Figures, count: int) -> tuple[int, int]:
    """2026-03-09 or 10:30."""
    mark, first = read_integer(page, start, stop)
    if mark + 1 >= stop or mark == start:
        return 0, count
    end, second = read_integer(page, mark + 1, stop)
    if page.chars[mark] == ord(":") and end - mark == 3 and first <= 24 and second < 60:
        if end < stop and page.chars[end] == ord(":") and read_integer(page, end + 1, stop)[0] == end + 3:
            end += 3
        return put(out, count, CLOCK, 60.0 * first + second, 0, start, end)
    parted = page.chars[mark] in (HYPHEN, ord("/"), ord(".")) and end < stop and page.chars[end] == page.chars[mark]
    if parted and 1800 <= first <= 2200 and 1 <= second <= 12:
        end, third = read_integer(page, end + 1, stop)
        if 1 <= third <= 31:
            put(out, count, PERIOD, float(first), YEARS, start, mark)
            return put(out, count + 1, DAY, 100.0 * second + third, 0, mark + 1, end)
    return 0, count


@inner
def read_date(
    page: Page, first: int, start: int, number: Number, stop: int, today: int, out: Figures, count: int
) -> tuple[int, int]:
    """A whole number that the word after it, or the figure before it, makes part of a date or a time."""
    value, last, after = number.value, count - 1, past_space(page, number.end, stop)
    end, code, _ = match(page, DATES, after, stop)
    unit_end, unit, _ = match(page, UNITS, after, stop)
    if unit_end > end:
        code = 0
    follows = out.kind[last] if touches(page, out, count, first, start) else QUANTITY
    in_month = follows == PERIOD and out.unit[last] == MONTHS and 1 <= value <= 31
    if in_month and (code == lexicon.DAY_SIGN or (not code and unit & UNIT_KIND in (0, lexicon.NAMING))):
        end = end if code else (unit_end if unit else number.end)
        return put(out, last, DAY, 100 * out.value[last] + value, 0, out.start[last] + 0, end)
    if code == lexicon.MINUTE_SIGN and follows == CLOCK and value < 60:
        return put(out, last, CLOCK, out.value[last] + value, 0, out.start[last] + 0, end)
    if code == lexicon.YEAR_SIGN and 1800 <= value <= 2200:
        return put(out, count, PERIOD, value, YEARS, start, end)
    if code == lexicon.MONTH_SIGN and 1 <= value <= 12:
        return put(out, count, PERIOD, value, MONTHS, start, end)
    if code == lexicon.DAY_SIGN and not unit and 1 <= value <= 31 and not number.spelled:
        return put(out, count, DAY, 100 * nearest_month(int(value), today) + value, 0, start, end)
    if code == lexicon.ZONE and number.end - start == 4 and value < 2400:
        return put(out, count, CLOCK, value // 100 * 60 + value % 100, 0, start, end)
    if code in (lexicon.AM, lexicon.PM) and value <= 12:
        return put(out, count, CLOCK, 60 * value, 0, start, number.end)
    if code == lexicon.HOUR_SIGN and value <= 24:
        minutes = match(page, DATES, read_integer(page, end, stop)[0], stop)[1] == lexicon.MINUTE_SIGN
        if not unit or minutes or follows == DAY or _daypart(page, first, start) >= 0:
            return put(out, count, CLOCK, 60 * value, 0, start, end)
    if not unit and 1900 <= value <= 2100 and number.end - start == 4 and not number.spelled:
        return put(out, count, PERIOD, value, YEARS, start, number.end)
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
def settle_clock(page: Page, first: int, stop: int, out: Figures, last: int) -> int:
    """Move the newest figure, if it is a time of day, to the 24-hour clock. Return its end."""
    if out.kind[last] == CLOCK:
        end, code, _ = match(page, DATES, past_space(page, out.end[last] + 0, stop), stop)
        if code in (lexicon.AM, lexicon.PM):
            out.value[last], out.end[last] = out.value[last] % 720 + 720 * (code == lexicon.PM), end
        elif out.value[last] < 720 and _daypart(page, first, out.start[last] + 0) > 0:
            out.value[last] += 720
    return out.end[last] + 0  # type: ignore[no-any-return]
