"""Clues from who, what, where and when, and from what kind of article each is."""

from math import log, log1p
from typing import NamedTuple

from samestory.features.batch import ACTION, IDENTIFIER, NAME, NO_DAY, PLACE, SUBJECT, TIME
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import section
from samestory.kernels import I32, inner

_DAY = 1440  # In minutes.
_SHORTEST_REPRINT = 25  # In grams.
_REFUSES = at.NEGATED | at.RETRACTS  # To cancel a thing and not to do it say the same.


class MentionClues(NamedTuple):
    """1 for agreement, -1 for a conflict, and 0 where a side does not say."""

    subject: float
    own_subject_mentioned: float
    other_subject_mentioned: float
    names: float
    identifiers: float
    places: float
    action: float
    time: float  # By its words, such as "Monday", where there is no date to resolve it by.
    direction: float
    negation_differs: float
    stage: float
    event_day: float


class TimeClues(NamedTuple):
    """All 0 unless both are dated."""

    timed: float  # Both have a time of day.
    dated: float
    minutes: float
    days: float
    within_minutes: float
    within_hours: float
    same_day: float
    same_outlet: float  # -1 for different outlets.


class KindClues(NamedTuple):
    length: float
    titled: float
    chinese: float
    named: float
    quotes: float
    roundup: float
    retracts: float
    moves: float
    figure_density: float


@inner
def _agreement(own: I32, own_roles: int, other: I32, other_roles: int) -> float:
    """Whether the mentions in these sets of roles have a key in common."""
    agreement = 0.0
    for mine in own:
        for theirs in other[: len(other) * (own_roles >> (mine & 7) & 1)]:
            if other_roles >> (theirs & 7) & 1:
                if mine >> 3 == theirs >> 3:
                    return 1.0
                agreement = -1.0
    return agreement


@inner
def subject_agreement(own: I32, other: I32) -> float:
    return _agreement(section(own, at.MENTIONS), 1 << SUBJECT, section(other, at.MENTIONS), 1 << SUBJECT)


@inner
def _same(mine: int, theirs: int, unknown: int) -> float:
    return 0.0 if mine == unknown or theirs == unknown else 1.0 if mine == theirs else -1.0


@inner
def mention_clues(own: I32, other: I32) -> MentionClues:
    mine, theirs = section(own, at.MENTIONS), section(other, at.MENTIONS)
    subject, anyone = (1 << SUBJECT), 1 << SUBJECT | 1 << NAME | 1 << PLACE | 1 << IDENTIFIER
    flags, other_flags = own[at.FLAGS], other[at.FLAGS]
    return MentionClues(
        subject_agreement(own, other),
        _agreement(mine, subject, theirs, anyone),
        _agreement(mine, anyone, theirs, subject),
        _agreement(mine, 1 << NAME, theirs, 1 << NAME),
        _agreement(mine, 1 << IDENTIFIER, theirs, 1 << IDENTIFIER),
        _agreement(mine, 1 << PLACE, theirs, 1 << PLACE),
        _agreement(mine, 1 << ACTION, theirs, 1 << ACTION),
        _agreement(mine, 1 << TIME, theirs, 1 << TIME),
        _same(flags >> at.DIRECTION_SHIFT & 3, other_flags >> at.DIRECTION_SHIFT & 3, 1),
        1.0 * ((flags & _REFUSES != 0) != (other_flags & _REFUSES != 0)),
        _same(flags >> at.STAGE_SHIFT & 7, other_flags >> at.STAGE_SHIFT & 7, 0),
        _same(own[at.EVENT_DAY], other[at.EVENT_DAY], NO_DAY),
    )


@inner
def minutes_apart(own: I32, other: I32) -> int:
    """-1 unless both are dated."""
    dated = own[at.MINUTE] != at.UNDATED and other[at.MINUTE] != at.UNDATED
    return abs(own[at.MINUTE] - other[at.MINUTE]) if dated else -1


@inner
def time_clues(own: I32, other: I32, reprint: bool) -> TimeClues:
    """A reprint may carry any date, so a late one counts as undated, unless it is short enough to be a formula."""
    minutes, outlet = minutes_apart(own, other), _same(own[at.OUTLET], other[at.OUTLET], 0)
    if minutes < 0 or (reprint and minutes > _DAY // 2 and own[at.LENGTH] >= _SHORTEST_REPRINT):
        return TimeClues(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, outlet)
    timed = 1.0 * (not (own[at.FLAGS] | other[at.FLAGS]) & at.DAY_ONLY)
    minutes = min(minutes, 30 * _DAY)
    return TimeClues(
        timed,
        1.0,
        timed * log1p(minutes / 5),
        log1p(minutes / _DAY),
        timed / (1 + minutes / 10),
        timed / (1 + minutes / 180),
        # Zones differ between outlets and files, so a day is measured in hours, not by the calendar.
        1 / (1 + (minutes / (0.6 * _DAY)) ** 4),
        outlet,
    )


@inner
def kind_clues(profile: I32) -> KindClues:
    flags, length = profile[at.FLAGS], profile[at.LENGTH] + 1.0
    return KindClues(
        log(min(length, 3000.0)),
        1.0 * (flags & at.TITLED != 0),
        1.0 * (flags & at.CHINESE != 0),
        1.0 * (flags & at.NAMED != 0),
        1.0 * (flags & at.QUOTES != 0),
        1.0 * (flags & at.ROUNDUP != 0),
        1.0 * (flags & at.RETRACTS != 0),
        1.0 * (flags >> at.DIRECTION_SHIFT & 3 != 1),
        min(0.3, len(section(profile, at.FIGURES)) / at.FIGURE_WORDS / length),
    )
