"""Read a figure that measures, counts or numbers something, with its unit and its slack."""

from samestory.features.batch import ORDINAL, QUANTITY, STOP, WORD, Figures
from samestory.features.facts import lexicon
from samestory.features.facts.lexicon import PEOPLE, PER_CENT, UNIT_KIND, UNIT_SHIFT
from samestory.features.facts.numerals import HYPHEN, Number, put
from samestory.features.facts.page import (
    ABOVE,
    APPROXIMATE,
    DATED,
    LABEL,
    MINUS,
    MORE,
    NUMERALS,
    PERCENT,
    ROUGHLY,
    SPACE,
    UNITS,
    Page,
    is_capital,
    is_han,
    match,
    token_at,
)
from samestory.kernels import inner

LEAD_INS = APPROXIMATE | ABOVE | LABEL | PERCENT
# "About 100" covers 95 to 105, and "over 100" up to 115, unless the last digit allows more.
_ABOUT, _OVER = 0.05, 0.15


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
def _is_titled(page: Page, at: int) -> bool:
    return is_capital(page, at) and not is_capital(page, at + 1)


@inner
def read_quantity(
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
    after = end + 1 if end < stop and page.chars[end] in (SPACE, HYPHEN) else end
    unit_end, code, amount = match(page, UNITS, after, stop)
    if (
        code
        and after > end
        and not is_han(page.chars[after])
        and unit_end - after <= 2
        and code & UNIT_KIND == lexicon.NAMING
    ):
        code = 0  # "4 St Paul's"
    if before & PERCENT:
        unit = PER_CENT << UNIT_SHIFT | lexicon.MEASURE
    elif (
        code
        and (not unit or code == unit or is_han(page.chars[after]))
        and not (numeral and code & UNIT_KIND == lexicon.COUNT)
    ):
        end, unit, factor = unit_end, code, amount
    named = bool(before & LABEL and (not unit or is_han(page.chars[end - 1]))) or unit & UNIT_KIND == lexicon.NAMING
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
        if scale_alone and not before & (LEAD_INS | STOP):
            return 0, count, 1.0  # 百度
        article = not unit or (
            unit & UNIT_KIND == lexicon.COUNT and unit >> UNIT_SHIFT != PEOPLE and is_han(page.chars[at])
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
        end, count = put(out, count, ORDINAL, value, 0, start, end)
        return end, count, 1.0
    if before & MINUS:
        start, value = page.start[token - 1] if start == page.start[token] else start, -value
    end, count = put(out, count, QUANTITY, value * factor, unit >> UNIT_SHIFT, start, end)
    following = page.marks[last + 1] if end < stop and page.end[last] == end else 0
    out.slack[count - 1] = factor * _slack(number, unit & UNIT_KIND != lexicon.MEASURE, before, following)
    return end, count, number.scale * factor
