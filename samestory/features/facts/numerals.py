"""Read one number, in digits, in words or in both: 1,400 mln, 三千五百万, twenty-one, 1亿2000万, 7-1/2."""

from typing import NamedTuple

from samestory.features.batch import NUMBER, Figures
from samestory.features.facts.lexicon import DIGIT, MONEY_SCALE, OR_MORE, POINT, SCALE
from samestory.features.facts.page import NUMERALS, SPACE, UNITS, Page, is_han, match, token_at
from samestory.kernels import inner

# A longer run of digits or numerals is an account or a telephone number, or noise.
_LONGEST_DIGITS = 18
_MOST_PARTS = 24
HYPHEN, _SLASH = ord("-"), ord("/")


class Number(NamedTuple):
    end: int  # Where it starts, if there is no number.
    value: float
    step: float  # The worth of its last digit.
    scale: float  # The product of the scales that end it.
    spelled: bool  # It has no digits.
    or_more: bool


@inner
def read_integer(page: Page, at: int, stop: int) -> tuple[int, int]:
    """The end and value of up to five plain digits."""
    end, value = at, 0
    while end < min(stop, at + 5) and 0x30 <= page.chars[end] <= 0x39:
        end, value = end + 1, value * 10 + page.chars[end] - 0x30
    return end, value


@inner
def _read_digits(page: Page, token: int, stop: int) -> tuple[int, float, float]:
    """The end, value and step of a NUMBER token, with any fraction after it."""
    value, divisor, decimals, end = 0.0, 1.0, False, page.end[token]
    for i in range(page.start[token], end):
        if page.chars[i] >= 0x30:
            value = value * 10 + (page.chars[i] - 0x30)
            divisor *= 10 if decimals else 1
        decimals = decimals or page.chars[i] == ord(".")
    if end < stop and not decimals and page.chars[end] in (HYPHEN, SPACE, _SLASH):
        whole, at = (0.0, page.start[token]) if page.chars[end] == _SLASH else (value, end + 1)
        slash, above = read_integer(page, at, stop)
        if slash < stop and page.chars[slash] == _SLASH:
            after, below = read_integer(page, slash + 1, stop)
            # Markets quote in halves, quarters and so on. Any other pair is more likely a date or a score.
            if above < below <= 64 and above % 2 and below & (below - 1) == 0:
                return after, whole + above / below, 1 / below
    return end, value / divisor, 1 / divisor


@inner
def read_number(page: Page, token: int, start: int, stop: int, money: bool) -> Number:
    """`token` holds `start`. A sum of `money` may have a scale of one letter."""
    total, section, current, largest = 0.0, 0.0, -1.0, 0.0
    step, scale, spelled, or_more, fraction = 1.0, 1.0, True, False, False
    at = end = start
    elided = 0.0  # The scale before a last digit that has none: 三千五 is 3500, and 1万2 is 12000.
    for _ in range(_MOST_PARTS):
        if at >= stop:
            break
        token = token_at(page, token, at)
        chinese = is_han(page.chars[at])
        if page.kind[token] == NUMBER and page.start[token] == at:
            follows_scale = at == end and scale > 1 and is_han(page.chars[at - 1])
            if (end > start and not follows_scale) or page.end[token] - at > _LONGEST_DIGITS:
                break
            after, digits, digit_step = _read_digits(page, token, stop)
            if end > start and digits >= scale:
                break
            elided = scale if after == at + 1 else 0.0
            end, current, step, scale, spelled = after, digits, digit_step, 1.0, False
        else:
            after, code, amount = match(page, NUMERALS, at, stop)
            if code == DIGIT and spelled and not or_more:
                if fraction:
                    step /= 10
                    current += amount * step
                elif chinese and current == amount - 1 and current > 1 and at == start + 1:
                    return Number(start, 0.0, 1.0, 1.0, True, False)  # 两三年 is "a few years", not 23.
                elif current <= 0 or chinese:
                    elided = scale if chinese and amount and current < 0 else 0.0
                    current, step = 10 * max(current, 0.0) + amount, 0.1 if 0 < amount < 1 else 1.0
                elif current >= 20 and current % 10 == 0 and amount < 10:
                    current += amount
                else:
                    break
                scale = 1.0
            elif code == SCALE or (code == MONEY_SCALE and money and at == end):
                if code == SCALE and match(page, UNITS, at, stop)[0] > after:  # 千米
                    break
                if amount < (1e4 if chinese else 1e3):
                    section += (current if current > 0 else 1.0) * amount
                else:
                    part = section + max(current, 0.0) if end > start else 1.0
                    total = (total + part) * amount if amount > largest else total + part * amount
                    section, largest = 0.0, max(largest, amount)
                current, step, scale, fraction, elided = -1.0, step * amount, scale * amount, False, 0.0
            elif code == POINT and spelled and end > start and match(page, NUMERALS, after, stop)[1] == DIGIT:
                current, step, fraction = max(current, 0.0), 1.0, True
            elif code == OR_MORE and end > start:
                or_more = True
            else:
                break
            end = after
        at = end + 1 if end < stop and page.chars[end] in (SPACE, HYPHEN) and not chinese else end
    if elided >= 100:
        current, step, scale = current * elided / 10, elided / 10, elided / 10
    if spelled and scale <= 100:
        step = min(step, 1.0)  # "Thirty" is as exact as 30.
    return Number(end, total + section + max(current, 0.0), step, scale, spelled, or_more)


@inner
def put(out: Figures, count: int, kind: int, value: float, unit: int, start: int, end: int) -> tuple[int, int]:
    """Write a figure without slack. Return its end and the new count."""
    out.kind[count], out.value[count], out.slack[count] = kind, value, 0.0
    out.unit[count], out.start[count], out.end[count] = unit, start, end
    return end, count + 1
