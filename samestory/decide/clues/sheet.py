"""All the clues in one row for each candidate."""

from typing import Any, NamedTuple

import numpy as np

from samestory.decide.clues.context import ContextClues, context_clues
from samestory.decide.clues.facts import KindClues, MentionClues, TimeClues, kind_clues, mention_clues, time_clues
from samestory.decide.clues.figures import FigureClues, OccasionClues, figure_clues, occasion_clues
from samestory.decide.clues.headlines import HeadlineClues, SideBySideClues, headline_clues, side_by_side_clues
from samestory.decide.clues.novelty import NoveltyClues, novelty_clues
from samestory.decide.clues.terms import (
    TERM_SLOTS,
    MeaningClues,
    TermClues,
    index_terms,
    meaning_clues,
    pair_terms,
    term_clues,
)
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import section
from samestory.features.profiles.terms import MOST_TERMS
from samestory.kernels import F32, I8, I32, I64, inner

CLUES = (
    *TermClues._fields,
    *MeaningClues._fields,
    *(f"{side}_headline_{name}" for side in ("own", "other") for name in HeadlineClues._fields),
    *SideBySideClues._fields,
    *MentionClues._fields,
    *TimeClues._fields,
    *(f"{side}_{name}" for side in ("own", "other") for name in KindClues._fields),
    *FigureClues._fields,
    *OccasionClues._fields,
    *NoveltyClues._fields,
    *ContextClues._fields,
)
COSINE = CLUES.index("cosine")
_TIMES = len(TimeClues._fields)
_CONTEXT = len(CLUES) - len(ContextClues._fields)


class Desk(NamedTuple):
    """Room to work in."""

    table: I32
    own_twins: I32
    other_twins: I32
    figure_statuses: I32
    clause_statuses: I32
    room: I32


def make_desk(longest_profile: int) -> Desk:
    size = max(TERM_SLOTS, MOST_TERMS, longest_profile)
    return Desk._make([*np.empty((5, size), np.int32), np.empty(8 * size, np.int32)])


@inner
def _put(row: F32, start: int, clues: Any) -> int:
    for i in range(len(clues)):
        row[start + i] = clues[i]
    return start + len(clues)


@inner
def open_article(own: I32, desk: Desk) -> None:
    index_terms(section(own, at.TERMS), desk.table)


@inner
def fill_pair(own: I32, other: I32, words: I8, desk: Desk, row: F32) -> None:
    mine, theirs = section(own, at.TERMS), section(other, at.TERMS)
    pair_terms(mine, desk.table, theirs, desk.own_twins, desk.other_twins)
    end = _put(row, 0, term_clues(mine, theirs, desk.own_twins, desk.other_twins))
    end = _put(row, end, meaning_clues(own, other, desk.own_twins, desk.other_twins, words, desk.room))
    end = _put(row, end, headline_clues(own, other, desk.room))
    end = _put(row, end, headline_clues(other, own, desk.room))
    end = _put(row, end, side_by_side_clues(own, other))
    end = _put(row, end, mention_clues(own, other))
    times, end = end, end + _TIMES
    end = _put(row, end, kind_clues(own))
    end = _put(row, end, kind_clues(other))
    figures = figure_clues(own, other, desk.figure_statuses)
    end = _put(row, end, figures)
    end = _put(row, end, occasion_clues(own, other))
    novelty = novelty_clues(own, other, desk.room, desk.clause_statuses)
    _put(row, end, novelty)
    reprint = novelty.words_found > 0.85 and novelty.order_found > 0.7 and abs(figures.own_figures_known) == 1
    _put(row, times, time_clues(own, other, reprint and not figures.figures_changed))


@inner
def fill_context(own: I32, desk: Desk, rows: F32, stories: I64, rank: int, story: I32) -> None:
    clues = context_clues(own, desk.table, rows[:, COSINE], stories, rank, story)
    _put(rows[rank], _CONTEXT, clues)
