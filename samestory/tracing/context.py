"""The evidence on a pair that comes from the other pairs: its articles' other sentences, its rivals, and routine."""

import numpy as np

from samestory.kernels import F32, F64, I32, I64, Bools, kernel
from samestory.tracing.columns import Column
from samestory.tracing.evidence import GRAMS, headline_of, letters_of, shared_grams
from samestory.tracing.index import FRESH_SECONDS, Candidates
from samestory.tracing.sheet import Sheet

_ALIKE = 0.4
_COPY, _NEARLY_AS_LIKE = 0.85, 0.8
_DAY = 86_400
_SUMS = {
    Column.OTHER_WEIGHT: Column.SHARED_WEIGHT,
    Column.OTHER_FIGURES_SWAPPED: Column.FIGURES_SWAPPED,
    Column.OTHER_NAMES_SWAPPED: Column.NAMES_SWAPPED,
}


def add_context(queries: Sheet, now: F64, candidates: Candidates, rows: F32) -> None:
    """`now` is when each query article was published. Age alone is never evidence: an old text can be copied."""
    ours, theirs, sheet, _ = candidates
    our_articles, their_articles = queries.owners[ours], sheet.owners[theirs]
    alike = rows[:, Column.LIKENESS] >= _ALIKE

    by_sentence = ours << 32 | their_articles
    order = np.lexsort((-rows[:, Column.LIKENESS], by_sentence))
    _, firsts, sentence = np.unique(by_sentence[order], return_index=True, return_inverse=True)
    best = order[firsts]  # For each sentence of ours and article of theirs.
    _, couple = np.unique(our_articles[best].astype(np.int64) << 32 | their_articles[best], return_inverse=True)
    for column, summed in _SUMS.items():
        own = rows[best, summed] * alike[best]
        rows[order, column] = (np.bincount(couple, own)[couple] - own)[sentence].round(3)

    when, now = sheet.when[their_articles], now[our_articles]
    dated = (when < np.inf) & (now < np.inf)
    old = dated & (when < now - FRESH_SECONDS)
    refilled = old & alike & (rows[:, Column.FIGURES_SWAPPED] > 0)
    days = np.unique(ours[refilled] << 32 | (when[refilled] // _DAY).astype(np.int64) & 0xFFFFFFFF)
    routine = np.bincount(days >> 32, minlength=len(queries.first_term))
    rows[:, Column.ROUTINE], rows[:, Column.STALE] = routine[ours] * (dated & ~old), routine[ours] * old
    rows[:, Column.STALE_HEADLINE] = routine[_headlines(queries)[our_articles]] * old
    _weigh_rivals(sheet, ours, theirs, their_articles, rows[:, Column.STALE] > 1, np.zeros(GRAMS, np.int32), rows)


def _headlines(sheet: Sheet) -> I64:
    return np.array([headline_of(sheet, article) for article in range(len(sheet.when))], np.int64)


@kernel
def _weigh_rivals(sheet: Sheet, ours: I64, theirs: I64, articles: I32, stale: Bools, grams: I32, rows: F32) -> None:
    start, end = 0, 0
    for pair in range(len(rows)):
        if pair == end:
            start = pair
            while end < len(rows) and ours[end] == ours[pair]:
                end += 1
        best, own = 0.0, letters_of(sheet, theirs[pair])
        for other in range(start, end):
            likeness = rows[other, Column.LIKENESS.value]
            close = likeness >= _NEARLY_AS_LIKE * rows[pair, Column.LIKENESS.value]
            if articles[other] != articles[pair] and stale[other] <= stale[pair] and (close or likeness > best):
                letters = letters_of(sheet, theirs[other])
                if shared_grams(own, letters, grams) < _COPY * min(len(own), len(letters)):
                    best = max(best, likeness)
                    rows[pair, Column.RIVALS.value] += close
        rows[pair, Column.MARGIN.value] = rows[pair, Column.LIKENESS.value] - best
