"""Dates as feeds spell them."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import Literal

DateOrder = Literal["dmy", "mdy"]

_LONGEST = 100
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE]\+?\d\d?)?", re.ASCII)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.] ?(\d\d?) ?[-/.] ?(\d\d?)(?:[ T]+(\d\d?):(\d\d?)(?::(\d\d?))?)?")
_YEAR_LAST = re.compile(r"(?<![\d:/.-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d:])")
# RFC 822's zones and those that wires add, in hours. CST is left out: it is as often China's as Chicago's.
_ZONES = {"UT": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}

_CHINESE = re.compile(
    r"(\d{4}) ?[-/年] ?(\d\d?) ?[-/月] ?(\d\d?) ?[日号號]?\D{0,12}?"
    r"(?:(\d\d?) ?[:时時点點] ?(?:(\d\d?|半)[:分]?(\d\d?)?)?|$)"
)
_CHINESE_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")
_CHINESE_TENS = re.compile(r"(\d?)十(\d?)")
_CHINESE_WEEKDAY = re.compile("(?:星期|周|週)[一二三四五六日天]")
_AFTERNOON = re.compile("下午|晚|中午")


def parse_date(value: object, order: DateOrder | None = None) -> datetime | None:
    """The moment that `value` names, or None if it names none. A date with no zone stays naive.

    Nothing is guessed: a date with no year is None, and so is 03/04/2026 unless an `order` is given.
    """
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    text = str(value)
    if len(text) > _LONGEST:
        return None
    if text[4:5] == "-":
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    try:
        return _spelled(" ".join(unicodedata.normalize("NFKC", text).split()), order)
    except (ValueError, ArithmeticError, OSError):
        return None


def is_ambiguous(text: str) -> bool:
    """Whether `text` is a date but for the order of its day and month."""
    return parse_date(text) is None and parse_date(text, "dmy") is not None


@lru_cache(maxsize=1024)
def _spelled(text: str, order: DateOrder | None) -> datetime | None:
    if found := _COMPACT.fullmatch(text) or _YEAR_FIRST.fullmatch(text):
        year, month, day, hour, minute, second = map(int, found.groups("0"))
        return datetime(year, month, day, hour, minute, second)
    if _NUMBER.fullmatch(text):
        return _counted(float(text))
    if "GMT" in text:  # dateutil reads GMT+8 as POSIX does, eight hours west; and JavaScript adds a name in brackets.
        text = text.partition("(")[0]
    text = re.sub(r" ?(?:GMT|UTC)(?= ?[+-]\d)", " ", text)
    if not text.isascii():
        return _chinese(text)
    if found := _YEAR_LAST.search(text):
        first, second = int(found[1]), int(found[3])
        dotted = found[2] == "." and len(found[4]) == 4  # No country writes month.day.year.
        may_be_year_first = first > 12 and len(found[4]) == 2
        if (may_be_year_first or (first != second and max(first, second) <= 12)) and not (order or dotted):
            return None
        day_first = first > 12 or (second <= 12 and order != "mdy")
        day, month = (first, second) if day_first else (second, first)
        text = f"{text[: found.start()]}{month}/{day}/{found[4]}{text[found.end() :]}"
    return _english(text)


def _counted(number: float) -> datetime | None:
    """A spreadsheet's day number (1954 to 2118), or seconds, milli-, micro- or nanoseconds since 1970 (from 1973)."""
    if 20_000 <= number < 80_000:
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 1e11:
            return datetime.fromtimestamp(number / unit, UTC)
    return None


def _chinese(text: str) -> datetime | None:
    digits = _CHINESE_WEEKDAY.sub(" ", text).translate(_CHINESE_DIGITS)
    digits = _CHINESE_TENS.sub(lambda tens: (tens[1] or "1") + (tens[2] or "0"), digits)
    if not (found := _CHINESE.search(digits)):
        return None
    year, month, day, hour, minute, second = (30 if part == "半" else int(part) for part in found.groups("0"))
    if _AFTERNOON.search(text) and 0 < hour < (3 if "中午" in text else 12):
        hour += 12
    elif hour == 12 and ("凌晨" in text or "上午" in text):  # Windows writes half past midnight as 上午 12:30.
        hour = 0
    zone = timezone(timedelta(hours=8)) if "北京" in text else None
    if offset := re.search(r"[+-]\d\d:?\d\d", digits[found.end() :]):
        zone = timezone(datetime.strptime(offset[0], "%z").utcoffset() or timedelta())
    return datetime(year, month, day, hour, minute, second, tzinfo=zone)


def _english(text: str) -> datetime | None:
    from dateutil.parser import parse

    # What dateutil takes from the default differs between the two, which shows that the date is incomplete.
    one, other = (parse(text, default=day, tzinfos=_offset) for day in (datetime(2000, 1, 1), datetime(2004, 3, 3)))
    if one.date() != other.date():
        return None
    offset = one.utcoffset()
    return one if offset is None else one.replace(tzinfo=timezone(offset))


def _offset(name: str | None, seconds: int | None) -> int | None:
    return _ZONES[name] * 3600 if seconds is None and name in _ZONES else seconds
