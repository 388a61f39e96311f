"""The calendar in whole days since 1970, after Howard Hinnant's `days_from_civil`."""

from samestory.features.batch import NO_DAY
from samestory.features.facts.lexicon import NAMED_WEEK
from samestory.kernels import inner

_THURSDAY = 3  # 1 January 1970, counting from Monday.


@inner
def day_number(year: int, month: int, day: int) -> int:
    """A month of 13 is January of the next year, and a day past the month's end runs on."""
    year -= month <= 2
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * ((month + 9) % 12) + 2) // 5 + day - 719469


@inner
def year_and_month(number: int) -> tuple[int, int]:
    year = 1971 + number * 400 // 146097
    while day_number(year, 1, 1) > number:
        year -= 1
    month = min(12, (number - day_number(year, 1, 1)) // 28 + 1)
    return year, month - (day_number(year, month, 1) > number)


@inner
def nearest_month(day: int, today: int) -> int:
    """The month of a bare day such as "18日"; 0 if the article has no date."""
    if today == NO_DAY:
        return 0
    year, month = year_and_month(today)
    ahead = day_number(year, month, day) - today
    return (month - 1 - (ahead > 15) + (ahead < -15)) % 12 + 1


@inner
def resolve_date(year: int, month: int, day: int, today: int) -> int:
    """Without a `year`, the date nearest to `today`."""
    if month == 0 or (year == 0 and today == NO_DAY):
        return NO_DAY
    if year == 0:
        year = year_and_month(today)[0]
        ahead = day_number(year, month, day) - today
        year += (ahead < -183) - (ahead > 183)
    number = day_number(year, month, day)
    return number if number < day_number(year, month + 1, 1) else NO_DAY


@inner
def resolve_weekday(amount: int, today: int, planned: bool) -> int:
    """A weekday alone is the latest such day, or the next if the event is only planned."""
    weekday = (today + _THURSDAY) % 7
    if amount >= 7:
        ahead = amount - NAMED_WEEK - weekday
        return today + ahead
    return today + (amount - weekday) % 7 if planned else today - (weekday - amount) % 7
