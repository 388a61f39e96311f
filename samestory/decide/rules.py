"""The few things that no score may overrule."""

from math import expm1

from samestory.decide.clues.facts import minutes_apart
from samestory.decide.clues.headlines import HeadlineClues
from samestory.decide.clues.sheet import CLUES, COSINE
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import wide
from samestory.kernels import F32, I32, inner

# Bits of a pair's findings.
COPY, CONTAINED, AMENDED, REVISION, RECURRING, FILLER, STRAY, SIBLING = (1 << bit for bit in range(8))
SUBJECT, NAME, IDENTIFIER, FIGURE, POLARITY, STAGE, WORD, DEVELOPMENT, ELSEWHERE, ROUNDUP = (
    1 << bit for bit in range(8, 18)
)
ANOTHER_EVENT = RECURRING | FILLER | SIBLING | ELSEWHERE | ROUNDUP
NEVER_DUPLICATE = ANOTHER_EVENT | SUBJECT | NAME | IDENTIFIER | FIGURE | POLARITY | STAGE | WORD | DEVELOPMENT | STRAY

# Word vectors put buy nearer to sell (0.77) than to acquire (0.64), so only the very nearest count as synonyms.
_SYNONYMS = 0.85
_SHORTEST_AMENDED, _LONGEST_NOTICE = 20, 150  # In grams.
_LATEST_AMENDMENT = 6 * 60  # In minutes.
_SOONEST_AGAIN, _LATEST_AGAIN = 20 * 60, 8 * 24 * 60  # In minutes: a daily or a weekly notice.

_EVENT_DAY, _SAME_OUTLET, _SAME_CODE = map(CLUES.index, ("event_day", "same_outlet", "identifiers"))
_OWN_MENTIONED, _OTHER_MENTIONED = map(CLUES.index, ("own_subject_mentioned", "other_subject_mentioned"))
_SUBJECT, _NAMES, _PLACES, _CODES, _PLAIN, _WORDS = (
    CLUES.index(f"own_headline_{part}") for part in ("subject", "names", "places", "identifiers", "plain", "words")
)
_OTHERS = len(HeadlineClues._fields)  # How far after a clue of its own headline that of the other's stands.
_CHANGED, _REVERSED, _RESTAGED = map(CLUES.index, ("figures_changed", "reversed", "restaged"))
_COPIED, _FIGURES_KNOWN, _IN_HEADLINE = map(CLUES.index, ("own_clauses_copied", "own_figures_known", "own_in_headline"))
_OPENING, _ENDING, _SAME_PLACE = map(CLUES.index, ("common_opening", "common_ending", "places"))
_DAYS, _PERIODS, _ORDINALS = map(CLUES.index, ("days_changed", "periods_changed", "ordinals_changed"))
_SAME_SUBJECT, _NAMES_MISSED, _OTHER_COPIED = map(CLUES.index, ("subject", "names_missed_mass", "other_clauses_copied"))
_LEAST_SYNONYM, _OTHER_SYNONYMS = map(CLUES.index, ("own_least_synonym", "other_synonyms"))
_FOUND, _IN_ORDER, _OTHER_IN_HEADLINE = map(CLUES.index, ("words_found", "order_found", "other_in_headline"))


@inner
def _both_lack(clues: F32, part: int, most: float) -> bool:
    """Whether each headline has this part, and the other article has less than `most` of it."""
    return bool(0 <= clues[part] < most and 0 <= clues[part + _OTHERS] < most)


@inner
def _one_word_replaced(clues: F32) -> bool:
    """As "opens" by "closes", or a name by a word. With one word missed on each side, the likenesses are equal."""
    alike = clues[_IN_HEADLINE] > 0.6 and clues[_OTHER_IN_HEADLINE] > 0.5 and clues[_COPIED] < 1
    a_name = clues[_COPIED] < 0.1 and clues[_PLAIN + _OTHERS] == 1 and 0 <= clues[_NAMES + _OTHERS] < 0.5
    one_pair = abs(clues[_LEAST_SYNONYM] - clues[_OTHER_SYNONYMS]) < 0.002 and clues[_LEAST_SYNONYM] < _SYNONYMS
    return bool(alike and (one_pair or a_name) and _both_lack(clues, _WORDS, 1.0))


@inner
def _one_slot_refilled(own: I32, other: I32, clues: F32) -> bool:
    """Two bare headlines differ in one short stretch, where this one has a real word and not a slip of the keyboard."""
    kept = expm1(clues[_OPENING]) + expm1(clues[_ENDING])
    slot = max(own[at.LENGTH], other[at.LENGTH]) - kept
    return bool(
        slot < 4.5 < kept
        and clues[_LEAST_SYNONYM] < _SYNONYMS
        and clues[_COPIED] < 1
        and _both_lack(clues, _WORDS, 1.0)
    )


@inner
def _amends(own: I32, other: I32, clues: F32, found: int) -> bool:
    """The same report within hours, but for a figure or a negation. In the labelled data all 197 are of one event."""
    minutes, known = minutes_apart(own, other), clues[_FIGURES_KNOWN]
    if found & (SUBJECT | NAME | IDENTIFIER | STRAY) or minutes > _LATEST_AMENDMENT or clues[_EVENT_DAY] < 0:
        return False
    if clues[_NAMES_MISSED] or clues[_SAME_SUBJECT] < 0 or clues[_DAYS] or clues[_PERIODS] or clues[_ORDINALS]:
        return False
    if found & (POLARITY | STAGE):
        return bool(clues[_FOUND] > 0.75 and clues[_WORDS + _OTHERS] > 0.75 and abs(known) == 1)
    # Without dates, a notice whose every figure is new may as well be the next day's.
    copied = clues[_COPIED] > 0.9 and clues[_OTHER_COPIED] > 0.7 and own[at.LENGTH] >= _SHORTEST_AMENDED
    return bool(found & FIGURE and copied and (minutes >= 0 or known > 0))


@inner
def findings(own: I32, other: I32, clues: F32, same_id: bool) -> int:
    found = COPY * (wide(own, at.CONTENT) == wide(other, at.CONTENT))
    stray = own[at.FLAGS] & at.STRAY != 0
    # The clue is a square root: 0.5 is a cosine of 0.25.
    if same_id and (found or clues[_IN_HEADLINE] > 0.6 or clues[COSINE] > 0.5):
        found |= REVISION
    recurs = clues[_EVENT_DAY] < 0 and clues[_SAME_OUTLET] > 0 and own[at.LENGTH] <= _LONGEST_NOTICE
    if recurs and clues[_COPIED] > 0.8 and _SOONEST_AGAIN <= minutes_apart(own, other) <= _LATEST_AGAIN:
        found |= RECURRING
    if found & COPY:
        return int(found)
    if stray and clues[_WORDS] < 0.5:
        found |= FILLER if other[at.FLAGS] & at.STRAY and clues[_IN_HEADLINE] < 0.2 and clues[_COPIED] > 0.3 else STRAY
    named = own[at.FLAGS] & other[at.FLAGS] & at.NAMED and clues[_OWN_MENTIONED] < 0 and clues[_OTHER_MENTIONED] < 0
    found |= SUBJECT * (named and _both_lack(clues, _SUBJECT, 0.7))
    found |= IDENTIFIER * _both_lack(clues, _CODES, 0.7)
    if clues[_PLAIN] > 0.9 and clues[_PLAIN + _OTHERS] > 0.9:  # One form of words, with another name put in.
        found |= SIBLING * (found & IDENTIFIER != 0 and clues[_IN_HEADLINE] > 0.3 and clues[_SAME_CODE] < 0)
        found |= NAME * (_both_lack(clues, _NAMES, 0.7) or _both_lack(clues, _PLACES, 0.7))
    found |= WORD * (_one_word_replaced(clues) or _one_slot_refilled(own, other, clues))
    found |= DEVELOPMENT * (own[at.DEVELOPMENTS] >> 16 & ~other[at.DEVELOPMENTS] != 0)
    found |= ELSEWHERE * (_both_lack(clues, _PLACES, 0.3) and clues[_SAME_PLACE] < 0 and clues[_IN_HEADLINE] > 0.4)
    if own[at.FLAGS] & ~other[at.FLAGS] & at.ROUNDUP and max(clues[_IN_HEADLINE], clues[_OTHER_IN_HEADLINE]) < 0.2:
        found |= ROUNDUP
    found |= CONTAINED * (clues[_FOUND] == 1 and abs(clues[_IN_ORDER]) > 0.95 and abs(clues[_FIGURES_KNOWN]) == 1)
    found |= FIGURE * (clues[_CHANGED] > 0) | POLARITY * (clues[_REVERSED] > 0) | STAGE * (clues[_RESTAGED] > 0)
    return int(found | AMENDED * _amends(own, other, clues, found))
