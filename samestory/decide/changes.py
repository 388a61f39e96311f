"""What an update brings, as places in its text."""

from samestory.decide.clues import figures, novelty
from samestory.decide.clues.sheet import Desk
from samestory.features.batch import QUANTITY, RETRACTION
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import (
    CLAUSE_WORDS,
    FIGURE_WORDS,
    PLACE_WORDS,
    all_grams,
    as_float,
    section,
    zone_of,
)
from samestory.kernels import I32, inner

# A change is its kind, the start and end of its passage, and for a FIGURE the start and end of the figure itself,
# its old and new values as 32-bit floats, and its kind.
NOTHING, ADDED, FIGURE, STAGE, REVERSAL = range(5)
CHANGE_WORDS, MOST_CHANGES = 8, 6
_MOST_ADDED, _MOST_FIGURES = 2, 3
_FOR_A_FIGURE = 20  # The weight that a new figure adds to its clause: that of two rare words.


@inner
def find_changes(own: I32, other: I32, desk: Desk, out: I32) -> None:
    figures.figure_clues(own, other, desk.figure_statuses)
    novelty.novelty_clues(own, other, desk.room, desk.clause_statuses)
    clauses, places = section(own, at.CLAUSES), section(own, at.CLAUSE_PLACES)
    statuses = desk.clause_statuses[: len(clauses)]
    count = _turns(own, other, places, statuses, out)
    count = _figures(own, other, places, statuses, desk.figure_statuses, out, count)
    for _ in range(min(_MOST_ADDED, MOST_CHANGES - count)):
        best = 0
        for clause in range(len(statuses)):
            best = clause if _news(statuses[clause], clause) > _news(statuses[best], best) else best
        status = statuses[best] if len(statuses) else 0
        if not len(statuses) or (count and status & 7 != novelty.NOVEL):
            break
        count = _passage(places, statuses, best, ADDED, out, count)
        for clause in range(len(statuses)):  # A flash's text repeats its title.
            statuses[clause] *= clauses[clause] != clauses[best]


@inner
def _news(status: int, clause: int) -> float:
    """The inverted pyramid: what comes early matters more."""
    return min(status >> novelty.STATUS_BITS, 60) * (1 + (status & 7 == novelty.NOVEL)) / (8 + clause)


@inner
def _passage(places: I32, statuses: I32, clause: int, kind: int, out: I32, count: int) -> int:
    out[count, 0], out[count, 1] = kind, places[CLAUSE_WORDS * clause + 2]
    out[count, 2], statuses[clause] = places[CLAUSE_WORDS * clause + 3], 0
    return count + 1


@inner
def _turns(own: I32, other: I32, places: I32, statuses: I32, out: I32) -> int:
    """The first clause that is negated, turned or at a later stage; or the headline, if it retracts what stood.

    A reversal is an alert, so it must be of the story's claim. Two write-ups often have some clause deep down that
    one of them negates, and that counts only in a text that is otherwise a copy.
    """
    grams, copied, headline = all_grams(own), 0, 0
    for clause in range(len(statuses)):
        copied += statuses[clause] & 7 == novelty.COPIED
        headline += zone_of(grams[places[CLAUSE_WORDS * clause] - 1]) == at.IN_HEADLINE
    for clause in range(len(statuses)):
        prominent = zone_of(grams[places[CLAUSE_WORDS * clause] - 1]) != at.IN_BODY
        if statuses[clause] & 7 >= novelty.RESTAGED and (prominent or copied > 0.9 * len(statuses)):
            kind = REVERSAL if statuses[clause] & 7 == novelty.REVERSED else STAGE
            return _passage(places, statuses, clause, kind, out, 0)
    if not headline or not own[at.FLAGS] & at.RETRACTS or not _retracts_afresh(own, other, statuses[:headline]):
        return 0
    for clause in range(headline):
        _passage(places, statuses, clause, REVERSAL, out, 0)
    out[0, 1] = 0
    return 1


@inner
def _retracts_afresh(own: I32, other: I32, headline: I32) -> bool:
    """The other refuses nothing, and the retraction is in the other's words, or is all that this headline says."""
    alone = len(headline) <= 2
    for status in headline:
        alone = alone and status & 7 != novelty.COPIED
    if other[at.FLAGS] & at.NEGATED:
        return False
    for theirs in section(other, at.CLAUSES):
        if theirs & RETRACTION:
            return False
    for clause in range(len(headline)):
        if section(own, at.CLAUSES)[clause] & RETRACTION and (alone or headline[clause] & 7 < novelty.NOVEL):
            return True
    return False


@inner
def _sole_in_headline(words: I32, traits: int) -> int:
    """The word at which a headline's only figure of this measure starts, or -1."""
    found, count = -1, 0
    for j in range(0, len(words), FIGURE_WORDS):
        if zone_of(words[j + 2]) != at.IN_HEADLINE:
            break
        if figures.same_measure(traits, words[j + 2]):
            found, count = j, count + 1
    return found if count == 1 else -1


@inner
def _comparable(mine: I32, i: int, theirs: I32, j: int) -> bool:
    """In one unit, or both counts: a magnitude of 6.8 does not become a toll of 296."""
    unit = mine[i + 2] >> at.UNIT_SHIFT & 0xFF
    return bool(
        0 < unit == theirs[j + 2] >> at.UNIT_SHIFT & 0xFF or as_float(mine[i]) % 1 == as_float(theirs[j]) % 1 == 0
    )


@inner
def _figures(own: I32, other: I32, clause_places: I32, clauses: I32, statuses: I32, out: I32, count: int) -> int:
    """Write the changed figures, and credit each added one to its clause."""
    mine, theirs, places = section(own, at.FIGURES), section(other, at.FIGURES), section(own, at.FIGURE_PLACES)
    most, clause = count + _MOST_FIGURES, 0
    for figure in range(len(mine) // FIGURE_WORDS):
        while clause + 1 < len(clauses) and clause_places[CLAUSE_WORDS * clause + 1] <= figure:
            clause += 1
        status, counterpart = statuses[figure] & 3, statuses[figure] >> figures.STATUS_BITS
        value, kind = mine[FIGURE_WORDS * figure], mine[FIGURE_WORDS * figure + 2] & 7
        likely = status == figures.LIKELY_CHANGED and kind == QUANTITY and figure < 3 and counterpart < 3 * FIGURE_WORDS
        traits = mine[FIGURE_WORDS * figure + 2]
        if status == figures.ADDED and kind == QUANTITY and _sole_in_headline(mine, traits) == FIGURE_WORDS * figure:
            counterpart = _sole_in_headline(theirs, traits)
            likely = counterpart >= 0 and _comparable(mine, FIGURE_WORDS * figure, theirs, counterpart)
        if status == figures.CHANGED or likely:
            told, clauses[clause] = False, 0
            for change in range(count):
                told = told or (out[change, 0] == FIGURE and out[change, 6] == value)
            if not told and count < most:
                out[count, 0], out[count, 5], out[count, 6], out[count, 7] = FIGURE, theirs[counterpart], value, kind
                for word in range(PLACE_WORDS):
                    out[count, 1 + word] = places[PLACE_WORDS * figure + word]
                if status == figures.ADDED:  # The words before it are not the other article's.
                    out[count, 1] = out[count, 3]
                count += 1
        elif status != figures.KNOWN and kind == QUANTITY and clauses[clause]:
            clauses[clause] = (clauses[clause] & ~7) + (_FOR_A_FIGURE << novelty.STATUS_BITS) | novelty.NOVEL
    return count
