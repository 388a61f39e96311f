"""Clues from the figures: which are the other article's, which are added, and which are changed."""

from math import log1p
from typing import NamedTuple

from samestory.decide.clues.terms import share
from samestory.features.batch import CLOCK, DAY, ORDINAL, PERIOD, QUANTITY
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import FIGURE_WORDS, as_float, section, zone_of
from samestory.kernels import I32, inner

# What became of a figure. A changed one stands where the other article has another value: between the same words,
# or, if only LIKELY_CHANGED, beside one of them. Above STATUS_BITS is that other figure's place.
KNOWN, ADDED, LIKELY_CHANGED, CHANGED = range(4)
STATUS_BITS = 2
_REACH = 128  # A figure is looked for among so many of the other's, round the place where the last one was found.
_JITTER = 0.001  # Two outlets that read one price a second apart differ by less, and the ranker judges those.
_LEADING = 10  # Figures.
_PRECISE = 100  # Times its rounding, which takes two or three significant digits.
_MEASURE = 0xFF << at.UNIT_SHIFT | 7  # The unit and the kind.


class FigureClues(NamedTuple):
    own_figures_known: float
    own_headline_figures_added: float
    own_lead_figures_added: float
    own_body_figures_added: float
    other_headline_figures_missed: float
    other_figures_known: float
    figures_changed: float
    figures_likely_changed: float
    headline_change: float  # How far a changed figure of the headline moved, as a share of itself.
    days_changed: float
    periods_changed: float
    ordinals_changed: float


class OccasionClues(NamedTuple):
    """From the figures of the headlines and leads. The first four are 1 for agreement and -1 for a conflict."""

    clock: float  # By the minutes alone, which time zones leave as they are.
    date: float
    period: float
    ordinal: float
    nearest_reading: float  # How close two precise figures come: 4069 and 4060 are readings of one price.
    precise_shared: float


@inner
def same_measure(traits: int, other_traits: int) -> bool:
    """From two figures' last words. A figure with no unit may be one with any."""
    mine, theirs = traits & _MEASURE, other_traits & _MEASURE
    return mine == theirs or not ((mine ^ theirs) & 7 or (mine >> at.UNIT_SHIFT and theirs >> at.UNIT_SHIFT))


@inner
def _agrees(own: I32, i: int, other: I32, j: int) -> bool:
    """Within rounding."""
    if not same_measure(own[i + 2], other[j + 2]):
        return False
    value, slack = as_float(own[i]), max(as_float(own[i + 1]), as_float(other[j + 1]))
    return bool(own[i] == other[j] or abs(abs(value) - abs(as_float(other[j]))) <= 1.001 * slack > 0)


@inner
def _stands(own: I32, i: int, other: I32, j: int) -> bool:
    """Whether the other's figure is in this article too, near word `i` and between the same words, as in a list."""
    for k in range(max(0, i - FIGURE_WORDS * _REACH // 2), min(len(own), i + FIGURE_WORDS * _REACH // 2), FIGURE_WORDS):
        if own[k] == other[j] and own[k + 2] >> at.UNIT_SHIFT == other[j + 2] >> at.UNIT_SHIFT:
            return True
    return False


@inner
def _status(own: I32, i: int, other: I32, near: int) -> tuple[int, int]:
    """The status of the figure at word `i`, and the word at which its counterpart is."""
    known = likely = changed = -1
    before, after = own[i + 2] >> at.BEFORE_SHIFT & 511, own[i + 2] >> at.AFTER_SHIFT & 511
    start = max(0, min(near - FIGURE_WORDS * _REACH // 2, len(other) - FIGURE_WORDS * _REACH))
    for j in range(start, min(len(other), start + FIGURE_WORDS * _REACH), FIGURE_WORDS):
        if (own[i + 2] ^ other[j + 2]) & 7:
            continue
        same_before = before == other[j + 2] >> at.BEFORE_SHIFT & 511
        same_after = after == other[j + 2] >> at.AFTER_SHIFT & 511
        if _agrees(own, i, other, j):
            if same_before and same_after:
                return KNOWN, j
            known = j
        elif not (own[i + 2] ^ other[j + 2]) & _MEASURE:
            if same_before and same_after and before | after:
                changed = j if changed < 0 or abs(j - near) < abs(changed - near) else changed
            elif (same_before and before) or (same_after and after):
                likely = j if likely < 0 else likely
    # A value that the other has elsewhere is changed only if both neighbours say so: "3 dead, 7 hurt" turned round.
    if changed >= 0 and (known < 0 or (before and after)) and not _stands(own, i, other, changed):
        old, new = as_float(other[changed]), as_float(own[i])
        return LIKELY_CHANGED if new % 1 and abs(new - old) < _JITTER * abs(old) else CHANGED, changed
    return (KNOWN, known) if known >= 0 else (LIKELY_CHANGED, likely) if likely >= 0 else (ADDED, near)


@inner
def figure_clues(profile: I32, other_profile: I32, statuses: I32) -> FigureClues:
    """Also fills `statuses`, by figure of `profile`."""
    own, other = section(profile, at.FIGURES), section(other_profile, at.FIGURES)
    quantities = known = headline = lead = body = changed = likely = move = days = periods = ordinals = 0.0
    near = 0
    for i in range(0, len(own), FIGURE_WORDS):
        if near < len(other) and own[i] == other[near] and own[i + 2] >> 5 == other[near + 2] >> 5:
            status, j = KNOWN, near
        else:
            status, j = _status(own, i, other, near)
        statuses[i // FIGURE_WORDS] = j << STATUS_BITS | status
        near = j + FIGURE_WORDS if status in (KNOWN, CHANGED) else near
        kind, zone = own[i + 2] & 7, zone_of(own[i + 2])
        changed, likely = changed + (status == CHANGED), likely + (status == LIKELY_CHANGED)
        if kind == QUANTITY:
            quantities, known = quantities + 1, known + (status == KNOWN)
            headline += status != KNOWN and zone == at.IN_HEADLINE
            lead += status != KNOWN and zone == at.IN_LEAD
            body += status != KNOWN and zone == at.IN_BODY
            if status >= LIKELY_CHANGED and zone == at.IN_HEADLINE:
                new, old = abs(as_float(own[i])), abs(as_float(other[j]))
                move = max(move, abs(new - old) / max(new, old, 1e-9))
        elif status >= LIKELY_CHANGED and zone != at.IN_BODY:
            days += kind in (DAY, CLOCK)
            periods += kind == PERIOD
            ordinals += kind == ORDINAL
    missed = others = others_known = 0.0
    for j in range(0, min(len(other), FIGURE_WORDS * 8), FIGURE_WORDS):
        if other[j + 2] & 7 == QUANTITY:
            found = False
            for i in range(0, min(len(own), FIGURE_WORDS * _REACH), FIGURE_WORDS):
                if _agrees(own, i, other, j):
                    found = True
                    break
            others, others_known = others + 1, others_known + found
            missed += not found and zone_of(other[j + 2]) == at.IN_HEADLINE
    return FigureClues(
        share(known, quantities),
        log1p(headline),
        log1p(lead),
        log1p(body),
        log1p(missed),
        share(others_known, others),
        log1p(changed),
        log1p(likely),
        move,
        min(days, 1.0),
        min(periods, 1.0),
        min(ordinals, 1.0),
    )


@inner
def _agreed(so_far: float, agrees: bool) -> float:
    return 1.0 if agrees or so_far > 0 else -1.0


@inner
def occasion_clues(profile: I32, other_profile: I32) -> OccasionClues:
    own, other = section(profile, at.FIGURES), section(other_profile, at.FIGURES)
    clock = date = period = ordinal = shared = 0.0
    nearest = 1.0
    for i in range(0, min(len(own), FIGURE_WORDS * _LEADING), FIGURE_WORDS):
        kind, mine, found = own[i + 2] & 7, abs(as_float(own[i])), False
        precise = mine > _PRECISE * max(as_float(own[i + 1]), 1e-9) and (as_float(own[i + 1]) > 0 or mine > 100)
        for j in range(0, min(len(other), FIGURE_WORDS * _LEADING), FIGURE_WORDS):
            theirs = abs(as_float(other[j]))
            if kind != other[j + 2] & 7:
                continue
            if kind == QUANTITY and precise:
                found = found or _agrees(own, i, other, j)
                nearest = min(nearest, abs(mine - theirs) / max(mine, theirs)) if mine > 50 else nearest
            elif kind == CLOCK:
                clock = _agreed(clock, (mine - theirs + 1) % 60 <= 2)
            elif kind == DAY and zone_of(own[i + 2]) != at.IN_BODY:
                date = _agreed(date, mine == theirs)
            elif kind == PERIOD and zone_of(own[i + 2]) != at.IN_BODY and same_measure(own[i + 2], other[j + 2]):
                period = _agreed(period, mine == theirs)
            elif kind == ORDINAL and zone_of(own[i + 2]) != at.IN_BODY:
                ordinal = _agreed(ordinal, mine == theirs)
        shared += found
    return OccasionClues(clock, date, period, ordinal, 1 / (1 + 50 * nearest), log1p(shared))
