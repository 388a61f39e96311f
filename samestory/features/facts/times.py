"""When the event happened."""

from typing import NamedTuple

from samestory.features.batch import DAY, NO_DAY, PERIOD, PLANNED, SPEECH, Figures
from samestory.features.facts.days import resolve_date, resolve_weekday
from samestory.features.facts.lexicon import NEAR_DAY, VAGUE, WEEKDAY, YEARS
from samestory.features.facts.page import (
    CALENDAR,
    DATED,
    FIGURE,
    INFINITIVE,
    JOINED,
    NAMED,
    RANGE,
    SPACE,
    UNTIL,
    Page,
    match,
    token_at,
)
from samestory.kernels import inner

VAGUELY, TO_THE_DAY = 1, 2
_LONGEST_EVENT = 31  # In days. A range that began longer ago is a reporting period.


class Time(NamedTuple):
    start: int  # In characters; the span is empty if no time is given.
    end: int
    day: int
    worth: int


@inner
def find_time(page: Page, first: int, stop: int, figures: Figures, article: int, today: int, planned: bool) -> Time:
    """The first day that is given between two tokens, or else the first vaguer time. A year alone is too vague."""
    time = Time(0, 0, NO_DAY, 0)
    if first == stop:
        return time
    time = time_in_words(page, first, stop, today, planned)
    low, high = figures.first_figure[article] + 0, figures.first_figure[article + 1] + 0
    for figure in range(low, high):
        start, end, kind = figures.start[figure] + 0, figures.end[figure] + 0, figures.kind[figure]
        if start >= page.end[stop - 1] or (time.worth == TO_THE_DAY and start > time.end + 1):
            break
        if start < page.start[first] or not (kind == DAY or (kind == PERIOD and figures.unit[figure] != YEARS)):
            continue
        year = 0
        if figure > low and figures.unit[figure - 1] == YEARS and start - figures.end[figure - 1] <= 1:
            year, start = int(figures.value[figure - 1]), figures.start[figure - 1] + 0
        elif (
            figure + 1 < high
            and figures.unit[figure + 1] == YEARS
            and _follows(page, end, figures.start[figure + 1] + 0)
        ):
            year, end = int(figures.value[figure + 1]), figures.end[figure + 1] + 0
        token = token_at(page, first, start)
        if kind == DAY and not (token > first and page.marks[token - 1] & UNTIL):
            date = int(figures.value[figure])
            day = resolve_date(year, date // 100, date % 100, today)
            after = token_at(page, token, end)
            opens_period = after + 1 < stop and page.marks[after] & RANGE and page.marks[after + 1] & FIGURE
            if not (opens_period and NO_DAY not in (day, today) and today - day > _LONGEST_EVENT):
                return Time(start, end, day, TO_THE_DAY)
        if time.worth == 0 or (time.worth == VAGUELY and 0 <= start - time.end <= 1):
            time = Time(time.start if time.worth else start, end, NO_DAY, VAGUELY)
    return time


@inner
def better(time: Time, later: Time) -> Time:
    return later if later.worth > time.worth else time


@inner
def _follows(page: Page, end: int, start: int) -> bool:
    """As the year does in "March 9, 2026"."""
    return bool(0 < start - end <= 2 and page.chars[start - 1] == SPACE)


@inner
def time_in_words(page: Page, first: int, stop: int, today: int, planned: bool) -> Time:
    time = Time(0, 0, NO_DAY, 0)
    ahead = False  # "Will open on Friday" looks forward, and "said on Friday it will open" back.
    for token in range(first, stop):
        cue = page.marks[token] & (PLANNED | SPEECH | INFINITIVE * planned)
        ahead = cue & SPEECH == 0 if cue else ahead
        if page.marks[token] & (DATED | JOINED | NAMED) != DATED:
            continue
        end, code, amount = match(page, CALENDAR, page.start[token], page.end[stop - 1])
        if code in (NEAR_DAY, WEEKDAY):
            ahead = ahead or (token + 1 < stop and page.marks[token + 1] & PLANNED != 0)
            day = today + int(amount) if code == NEAR_DAY else resolve_weekday(int(amount), today, ahead)
            return Time(page.start[token], end, NO_DAY if today == NO_DAY else day, TO_THE_DAY)
        if code == VAGUE and amount == 0 and time.worth == 0:
            time = Time(page.start[token], end, NO_DAY, VAGUELY)
    return time
