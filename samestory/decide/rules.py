"""The few things that no score may overrule."""

from samestory.decide.clues.facts import minutes_apart
from samestory.decide.clues.sheet import CLUES, COSINE
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import wide
from samestory.kernels import F32, I32, inner

# Bits of a pair's findings.
COPY, REVISION, RECURRING, FILLER, SUBJECT, IDENTIFIER, FIGURE, POLARITY, STAGE, STRAY = (1 << b for b in range(10))
ANOTHER_EVENT = RECURRING | FILLER
NEVER_DUPLICATE = ANOTHER_EVENT | SUBJECT | IDENTIFIER | FIGURE | POLARITY | STAGE | STRAY

_LONGEST_NOTICE = 150  # In grams.
_SOONEST_AGAIN, _LATEST_AGAIN = 20 * 60, 8 * 24 * 60  # In minutes: a daily or a weekly notice.

_SUBJECT, _IDENTIFIERS, _EVENT_DAY, _SAME_OUTLET = map(
    CLUES.index, ("subject", "identifiers", "event_day", "same_outlet")
)
_OWN_SUBJECT, _OTHER_SUBJECT = map(CLUES.index, ("own_headline_subject", "other_headline_subject"))
_OWN_MENTIONED, _OTHER_MENTIONED = map(CLUES.index, ("own_subject_mentioned", "other_subject_mentioned"))
_OWN_CODES, _OTHER_CODES = map(CLUES.index, ("own_headline_identifiers", "other_headline_identifiers"))
_OWN_WORDS, _IN_HEADLINE = map(CLUES.index, ("own_headline_words", "own_in_headline"))
_CHANGED, _REVERSED, _RESTAGED = map(CLUES.index, ("figures_changed", "reversed", "restaged"))
_COPIED = CLUES.index("own_clauses_copied")


@inner
def _lacks(found: float) -> bool:
    return 0 <= found < 0.7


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
    if stray and clues[_OWN_WORDS] < 0.5:
        found |= FILLER if other[at.FLAGS] & at.STRAY and clues[_IN_HEADLINE] < 0.2 and clues[_COPIED] > 0.3 else STRAY
    named = own[at.FLAGS] & other[at.FLAGS] & at.NAMED and clues[_OWN_MENTIONED] < 0 and clues[_OTHER_MENTIONED] < 0
    found |= SUBJECT * (named and _lacks(clues[_OWN_SUBJECT]) and _lacks(clues[_OTHER_SUBJECT]))
    found |= IDENTIFIER * (_lacks(clues[_OWN_CODES]) and _lacks(clues[_OTHER_CODES]))
    found |= FIGURE * (clues[_CHANGED] > 0) | POLARITY * (clues[_REVERSED] > 0) | STAGE * (clues[_RESTAGED] > 0)
    return int(found)
