"""A story as a row of words: its key, its size, and a summary of the terms that its reports share.

The summary is made from a story's first few reports and then stands. Copies and round-ups have no say in it, so a story
cannot drift to another subject one small step at a time.
"""

from math import sqrt

from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import section, square_of, weight_of
from samestory.kernels import I32, inner, slicer

KEY, ARTICLES, REPORTS, SUMMARY_SIZE, SUMMARY = 0, 2, 3, 4, 5  # The key takes two words.
_MOST_TERMS, _MOST_REPORTS = 40, 8
WIDTH = SUMMARY + _MOST_TERMS
_WEIGHT = (1 << at.TERM_SHIFT) - 1
_UNIT = _WEIGHT // (_MOST_REPORTS + 1)


@slicer
def summary_of(story: I32) -> I32:
    """Entries of `term id << 12 | weight`. It is empty until a second report comes."""
    return story[SUMMARY : SUMMARY + story[SUMMARY_SIZE]]


@inner
def summary_weight(entry: int) -> float:
    return 1.0 * (entry & _WEIGHT)


@inner
def add_report(story: I32, profile: I32) -> None:
    if story[REPORTS] >= _MOST_REPORTS or profile[at.FLAGS] & at.ROUNDUP:
        return
    story[REPORTS] += 1
    square = square_of(profile)
    for term in section(profile, at.TERMS)[:_MOST_TERMS]:
        weight, lightest, size = int(_UNIT * weight_of(term) / sqrt(square)), SUMMARY, story[SUMMARY_SIZE]
        for i in range(SUMMARY, SUMMARY + size):
            if not (story[i] ^ term) >> at.TERM_SHIFT:
                story[i] += weight
                break
            lightest = i if story[i] & _WEIGHT < story[lightest] & _WEIGHT else lightest
        else:
            if size < _MOST_TERMS:
                story[SUMMARY + size] = term & ~_WEIGHT | weight
                story[SUMMARY_SIZE] += 1
            elif weight > story[lightest] & _WEIGHT:
                story[lightest] = term & ~_WEIGHT | weight
