"""Clues from the two articles' terms and vectors."""

from math import log1p, sqrt
from typing import NamedTuple

import numpy as np

from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import count_bits, idf_of, role_of, section, weight_of, zone_of
from samestory.kernels import I8, I32, inner, slicer
from samestory.lanes import prefetch

NONE = -1.0
TERM_SLOTS = 1024  # So empty that a search seldom takes a second step.
_LEADING = 8
_RARE = 7.0
# Of the terms that the other side lacks, so many are offered a synonym, from among so many.
_ASKED, _OFFERED = 4, 8


class TermClues(NamedTuple):
    cosine: float
    own_covered: float  # The share of its weight that the other has.
    other_covered: float
    opening_cosine: float  # Over the headline and lead.
    plain_cosine: float  # Without names and figures: how far the two share a template.
    own_leading_covered: float
    other_leading_covered: float
    own_headline_covered: float
    other_headline_covered: float
    rare_shared: float
    rarest_shared: float
    shared_mass: float
    names_shared: float
    names_cosine: float
    own_names_missed: float
    other_names_missed: float
    figures_shared: float
    own_heaviest_missed: float
    other_heaviest_missed: float
    own_theme_missed: float  # Of its headline's words that its text goes on about.
    other_theme_missed: float


class MeaningClues(NamedTuple):
    vector_cosine: float
    headline_vector_cosine: float
    own_headline_vector_cosine: float  # With all of the other.
    other_headline_vector_cosine: float
    hamming: float
    own_synonyms: float  # How near the other's words come to those that it lacks.
    other_synonyms: float
    own_least_synonym: float


@inner
def share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else NONE


@inner
def _slot(term: int) -> int:
    return ((term >> at.TERM_SHIFT) * 0x9E3779B1 >> 12) & (TERM_SLOTS - 1)


@inner
def index_terms(terms: I32, table: I32) -> None:
    for slot in range(TERM_SLOTS):
        table[slot] = 0
    for i in range(len(terms)):
        slot = _slot(terms[i])
        while table[slot]:
            slot = (slot + 1) & (TERM_SLOTS - 1)
        table[slot] = i + 1


@inner
def find_term(terms: I32, table: I32, term: int) -> int:
    """Its place in `terms`, or -1."""
    slot = _slot(term)
    while table[slot] and (terms[table[slot] - 1] ^ term) >> at.TERM_SHIFT:
        slot = (slot + 1) & (TERM_SLOTS - 1)
    return table[slot] - 1  # type: ignore[no-any-return]


@inner
def pair_terms(own: I32, table: I32, other: I32, own_twins: I32, other_twins: I32) -> None:
    """Give each term its twin on the other side, or 0."""
    for i in range(len(own)):
        own_twins[i] = 0
    for j in range(len(other)):
        i = find_term(own, table, other[j])
        other_twins[j] = own[i] if i >= 0 else 0
        if i >= 0:
            own_twins[i] = other[j]


class _Side(NamedTuple):
    square: float
    opening_square: float
    plain_square: float
    covered: float
    leading_covered: float
    headline_covered: float
    names_square: float
    names_missed: float
    heaviest_missed: float
    theme_missed: float


@inner
def _side(terms: I32, twins: I32) -> _Side:
    square = opening = plain = covered = leading = leading_covered = headline = headline_covered = 0.0
    names = names_missed = heaviest = theme = 0.0
    for i in range(len(terms)):
        term, found = terms[i], 1.0 * (twins[i] != 0)
        weight = weight_of(term)
        square += weight * weight
        opening += weight * weight * (zone_of(term) != at.IN_BODY)
        plain += weight * weight * (role_of(term) == at.PLAIN)
        covered += weight * weight * found
        leading += weight * (i < _LEADING)
        leading_covered += weight * (i < _LEADING) * found
        headline += idf_of(term) * (zone_of(term) == at.IN_HEADLINE)
        headline_covered += idf_of(term) * (zone_of(term) == at.IN_HEADLINE) * found
        names += weight * weight * (role_of(term) >= at.AS_NAME)
        names_missed += weight * weight * (role_of(term) >= at.AS_NAME) * (1 - found)
        theme += idf_of(term) * (zone_of(term) == at.IN_HEADLINE) * (term >> at.COUNT_SHIFT & 7 > 0) * (1 - found)
        heaviest = max(heaviest, weight * (1 - found))
    square += 1e-9
    return _Side(
        square,
        opening + 1e-9,
        plain + 1e-9,
        covered / square,
        share(leading_covered, leading),
        share(headline_covered, headline),
        names + 1e-9,
        names_missed / square,
        heaviest / sqrt(square),
        log1p(theme / 5),
    )


@inner
def term_clues(own: I32, other: I32, own_twins: I32, other_twins: I32) -> TermClues:
    mine, theirs = _side(own, own_twins), _side(other, other_twins)
    product = opening = plain = rare = rarest = mass = names = figures = 0.0
    for i in range(len(own)):
        term, twin = own[i], own_twins[i]
        if twin:
            both, idf = weight_of(term) * weight_of(twin), idf_of(term)
            product += both
            opening += both * (zone_of(term) != at.IN_BODY) * (zone_of(twin) != at.IN_BODY)
            plain += both * (role_of(term) == at.PLAIN) * (role_of(twin) == at.PLAIN)
            names += both * (max(role_of(term), role_of(twin)) >= at.AS_NAME)
            figures += idf * (role_of(term) == at.AS_FIGURE)
            rare, rarest, mass = rare + (idf >= _RARE), max(rarest, idf), mass + idf
    length = sqrt(mine.square * theirs.square)
    return TermClues(
        sqrt(product / length),
        mine.covered,
        theirs.covered,
        sqrt(opening / sqrt(mine.opening_square * theirs.opening_square)),
        sqrt(plain / sqrt(mine.plain_square * theirs.plain_square)),
        mine.leading_covered,
        theirs.leading_covered,
        mine.headline_covered,
        theirs.headline_covered,
        log1p(rare),
        rarest,
        log1p(mass / 10),
        sqrt(names / length),
        min(1.0, sqrt(names / sqrt(mine.names_square * theirs.names_square))),
        mine.names_missed,
        theirs.names_missed,
        log1p(figures / 5),
        mine.heaviest_missed,
        theirs.heaviest_missed,
        mine.theme_missed,
        theirs.theme_missed,
    )


@inner
def _cosine(a: I8, b: I8) -> float:
    """Of two vectors of length 127. Summing in 32 bits lets the compiler use its widest instructions."""
    total = np.int32(0)
    for i in range(len(a)):
        total = np.int32(total + np.int32(a[i]) * np.int32(b[i]))
    return float(total) * (1 / 127**2)


@slicer
def _vector(profile: I32, name: int) -> I8:
    return section(profile, name).view(np.int8)


@inner
def vector_cosine(own: I32, other: I32) -> float:
    return _cosine(_vector(own, at.VECTOR), _vector(other, at.VECTOR))


@inner
def _unmatched(terms: I32, twins: I32, words: I8, out: I32) -> int:
    """The ids of the heaviest known words of the headline and lead that the other side lacks."""
    count = 0
    for i in range(len(terms)):
        word = terms[i] >> at.TERM_SHIFT
        out[count] = word
        count += (twins[i] == 0) & (word >= 0) & (word < at.FIRST_HASHED_ID) & (zone_of(terms[i]) != at.IN_BODY)
        if count == _OFFERED:
            break
    for word in out[:count]:
        prefetch(words, word)
    return count


@inner
def meaning_clues(own: I32, other: I32, own_twins: I32, other_twins: I32, words: I8, room: I32) -> MeaningClues:
    """`words` holds the vocabulary's vectors."""
    mine, theirs, nearest = room[:_OFFERED], room[_OFFERED : 2 * _OFFERED], room[2 * _OFFERED : 3 * _OFFERED]
    own_count = _unmatched(section(own, at.TERMS), own_twins, words, mine)
    other_count = _unmatched(section(other, at.TERMS), other_twins, words, theirs)
    own_total, other_total, least = 0.0, 0.0, 1.0
    for j in range(other_count):
        nearest[j] = 0
    for i in range(own_count):
        best = 0.0
        for j in range(other_count if i < _ASKED else min(other_count, _ASKED)):
            cosine = _cosine(words[mine[i]], words[theirs[j]])
            best, nearest[j] = max(best, cosine), max(nearest[j], int(1000 * cosine))
        if i < _ASKED:
            own_total, least = own_total + best, min(least, best)
    for j in range(min(other_count, _ASKED)):
        other_total += nearest[j] / 1000
    own_headline, own_whole = _vector(own, at.HEADLINE_VECTOR), _vector(own, at.VECTOR)
    other_headline, other_whole = _vector(other, at.HEADLINE_VECTOR), _vector(other, at.VECTOR)
    return MeaningClues(
        vector_cosine(own, other),
        _cosine(own_headline, other_headline),
        _cosine(own_headline, other_whole),
        _cosine(other_headline, own_whole),
        1.0 * count_bits((own[at.SIMHASH] ^ other[at.SIMHASH]) & 0xFFFFFFFF)
        + count_bits((own[at.SIMHASH + 1] ^ other[at.SIMHASH + 1]) & 0xFFFFFFFF),
        own_total / min(own_count, _ASKED) if own_count else 1.0,
        other_total / min(other_count, _ASKED) if other_count else 1.0,
        least,
    )
