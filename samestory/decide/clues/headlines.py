"""Clues from looking for one headline in all of the other article, and from the two headlines side by side."""

from math import log1p
from typing import NamedTuple

from samestory.decide.clues.terms import NONE, share
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import count_bits, idf_of, in_bloom, role_of, section
from samestory.kernels import I32, inner

_OPENING = 3  # Grams. Whatever the tagger says, a headline mostly opens with its subject.


class HeadlineClues(NamedTuple):
    """Shares of the headline's weight that the other article has."""

    words: float
    order: float
    opening: float
    subject: float
    names: float
    places: float
    identifiers: float
    figures: float
    plain: float
    missed_mass: float
    rarest_missed: float
    size: float
    subject_mass: float
    rarest_found: float


class SideBySideClues(NamedTuple):
    own_in_headline: float
    other_in_headline: float
    common_opening: float
    common_ending: float
    own_letters_in_headline: float
    other_letters_in_headline: float
    own_letters_in_lead: float
    other_letters_in_lead: float
    own_lead_letters: float
    other_lead_letters: float


@inner
def chance(profile: I32) -> float:
    """How often its Bloom filter claims a gram that it lacks."""
    return min(0.9, (profile[at.FILL] / (32 * len(section(profile, at.BLOOM)))) ** 2)


@inner
def found_share(found: float, whole: float, luck: float) -> float:
    return max(0.0, (found / whole - luck) / (1 - luck)) if whole > 0 else NONE


@inner
def headline_clues(profile: I32, other: I32, sums: I32) -> HeadlineClues:
    """`sums` is room for the whole and the found weight of each role, and of the grams that straddle words."""
    grams, bloom, luck = section(profile, at.HEADLINE), section(other, at.BLOOM), chance(other)
    for i in range(16):
        sums[i] = 0
    opening = opening_found = whole = found = rarest = rarest_found = 0
    for i in range(len(grams)):
        gram = grams[i]
        idf, present = gram >> at.IDF_SHIFT & 15, in_bloom(bloom, gram)
        group = 7 if gram & at.STRADDLES else role_of(gram)
        sums[group] += idf
        sums[8 + group] += idf * present
        if group != 7:
            whole, found, rarest = whole + idf, found + idf * present, max(rarest, idf * (not present))
            rarest_found = max(rarest_found, idf * present)
        if i < _OPENING:
            opening, opening_found = opening + idf, opening_found + idf * present
    return HeadlineClues(
        found_share(1.0 * found, 1.0 * whole, luck),
        _of_group(sums, 7, luck),
        found_share(1.0 * opening_found, 1.0 * opening, luck),
        _of_group(sums, at.AS_SUBJECT, luck),
        _of_group(sums, at.AS_NAME, luck),
        _of_group(sums, at.AS_PLACE, luck),
        _of_group(sums, at.AS_IDENTIFIER, luck),
        _of_group(sums, at.AS_FIGURE, luck),
        _of_group(sums, at.PLAIN, luck),
        log1p((whole - found) / 10),
        rarest / at.IDF_STEPS,
        log1p(whole / 10),
        log1p(sums[at.AS_SUBJECT] / 5),
        rarest_found / at.IDF_STEPS,
    )


@inner
def _of_group(sums: I32, group: int, luck: float) -> float:
    return found_share(1.0 * sums[8 + group], 1.0 * sums[group], luck)


@inner
def _within(grams: I32, others: I32) -> float:
    whole = found = 0.0
    for gram in grams:
        hits = 0
        for j in range(len(others)):
            hits |= (others[j] ^ gram) >> at.GRAM_SHIFT == 0
        whole, found = whole + idf_of(gram), found + idf_of(gram) * hits
    return share(found, whole)


@inner
def _letters(profile: I32, part: int, other: I32, other_part: int) -> float:
    """The share of one set of letters that is in another. Part 0 is the headline's, and 1 has the lead's too."""
    whole = found = filled = 0
    for i in range(at.LETTER_WORDS):
        mine = profile[profile[at.LETTERS] + part * at.LETTER_WORDS + i] & 0xFFFFFFFF
        theirs = other[other[at.LETTERS] + other_part * at.LETTER_WORDS + i] & 0xFFFFFFFF
        whole, found, filled = whole + count_bits(mine), found + count_bits(mine & theirs), filled + count_bits(theirs)
    return found_share(1.0 * found, 1.0 * whole, filled / (32 * at.LETTER_WORDS + 1))


@inner
def side_by_side_clues(own: I32, other: I32) -> SideBySideClues:
    mine, theirs = section(own, at.HEADLINE), section(other, at.HEADLINE)
    shortest, opening, ending = min(len(mine), len(theirs)), 0, 0
    while opening < shortest and not (mine[opening] ^ theirs[opening]) >> at.GRAM_SHIFT:
        opening += 1
    while ending < shortest and not (mine[-1 - ending] ^ theirs[-1 - ending]) >> at.GRAM_SHIFT:
        ending += 1
    return SideBySideClues(
        _within(mine, theirs),
        _within(theirs, mine),
        log1p(opening),
        log1p(ending),
        _letters(own, 0, other, 0),
        _letters(other, 0, own, 0),
        _letters(own, 0, other, 1),
        _letters(other, 0, own, 1),
        _letters(own, 1, other, 1),
        _letters(other, 1, own, 1),
    )
