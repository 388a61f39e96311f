"""What speaks for and against one sentence being the source of another.

The core is the measure of the SMP 2018 winner: shared IDF weight as a share of each side's, in a word view and a
character view, with number agreement. The rest tells a rewording from a template that was filled in again.
"""

from typing import NamedTuple

import numpy as np

from samestory.features.characters import widen
from samestory.kernels import F32, I8, I32, I64, U8, U32, inner, kernel
from samestory.tracing.columns import Column
from samestory.tracing.index import Candidates
from samestory.tracing.sheet import IDENTITY, IS_FIGURE, IS_NAME, IS_SUBJECT, TERMS, U16, Sheet, figures_agree
from samestory.tracing.weights import Weights, weigh

# Bounds on the work for one pair, whatever the articles' lengths: the terms of a sentence that are read, those
# compared one against another, and the sentences on each side that are "near".
_MOST_TERMS, _MOST_CROSSED, _NEAR = 1_000, 64, 12
# Unrelated words reach about this cosine.
_CHANCE_COSINE = 0.35
# Shares of a subject's weight that the other article lacks. Two companies of one trade still share the trade's word.
_SAME_SUBJECT, _OTHER_SUBJECT = 0.25, 0.5
GRAMS = 1 << 16


class _Desk(NamedTuple):
    """Scratch tables, all zero between uses."""

    counts: I32  # By term.
    near: U8  # By term.
    grams: I32
    row: I32


def weigh_pairs(queries: Sheet, candidates: Candidates, weights: Weights, word_vectors: I8) -> F32:
    """A row for each pair, with the columns that the pair alone decides."""
    ours, theirs, sheet, _ = candidates
    rows = np.zeros((len(ours), len(Column)), np.float32)
    counts, grams, row = (np.zeros(size, np.int32) for size in (TERMS, GRAMS, _MOST_CROSSED + 1))
    desk = _Desk(counts, np.zeros(TERMS, np.uint8), grams, row)
    owners = sheet.owners[theirs]
    _weigh_pairs(queries, sheet, ours, theirs, queries.owners[ours], owners, weights, word_vectors, desk, rows)
    return rows


@kernel
def _terms(sheet: Sheet, sentence: int) -> U32:
    start = sheet.first_term[sentence]
    return sheet.terms[start : min(sheet.first_term[sentence + 1], start + _MOST_TERMS)]


@kernel
def letters_of(sheet: Sheet, sentence: int) -> U16:
    start = sheet.first_letter[sentence]
    return sheet.letters[start : min(sheet.first_letter[sentence + 1], start + 4 * _MOST_TERMS)]


@inner
def headline_of(sheet: Sheet, article: int) -> int:
    """The title, or the first sentence if there is none."""
    title = sheet.first_sentence[article]
    untitled = sheet.first_term[title] == sheet.first_term[title + 1]
    return min(title + untitled, sheet.first_sentence[article + 1] - 1)  # type: ignore[no-any-return]


@inner
def _count_grams(letters: U16, grams: I32, step: int) -> int:
    """Add `step` to the count of each pair of ideographs or run of four letters; return how many were positive."""
    gram, found = 0, 0
    for letter in letters:
        gram = ((gram << (16 if letter >= 0x2E80 else 8)) ^ letter) & 0xFFFFFFFF
        slot = (gram * 0x2545F491 >> 24) & (GRAMS - 1)
        found += grams[slot] > 0
        grams[slot] = grams[slot] + step if step else 0
    return found


@inner
def shared_grams(ours: U16, theirs: U16, grams: I32) -> int:
    shared = 0
    for turn in range(4):
        found = _count_grams(theirs if turn % 2 else ours, grams, 1 - 2 * turn if turn < 2 else 0)
        shared = found if turn == 1 else shared
    return shared


@inner
def _cover(ours: U32, theirs: U32, weights: Weights, vectors: I8, counts: I32) -> tuple[float, float, float]:
    """Our weight, how much of it they have, and how much more they have in other words."""
    for term in theirs:
        counts[term & IDENTITY] += 1
    total, shared, soft = 1e-9, 0.0, 0.0
    for term in ours:
        counts[term & IDENTITY] -= 1
    for place, term in enumerate(ours):
        weight, word = weigh(weights, widen(term)), term & IDENTITY
        total += weight
        if counts[word] >= 0:
            shared += weight
            continue
        counts[word] += 1
        if word < len(vectors) and place < _MOST_CROSSED and not term & IS_NAME:
            closest = 0
            for other in theirs[:_MOST_CROSSED]:
                if other < len(vectors) and counts[other] > 0:
                    product = np.int32(0)
                    for j in range(vectors.shape[1]):
                        product += np.int32(vectors[word, j]) * np.int32(vectors[other, j])
                    closest = max(closest, product)  # type: ignore[assignment]
            soft += weight * max(0.0, closest / 127**2 - _CHANCE_COSINE) / (1 - _CHANCE_COSINE)
    for term in theirs:
        counts[term & IDENTITY] = 0
    return total, shared, soft


@inner
def _common_subsequence(ours: U32, theirs: U32, row: I32) -> int:
    for j in range(len(theirs) + 1):
        row[j] = 0
    for term in ours:
        diagonal = 0
        for j in range(len(theirs)):
            above = row[j + 1]
            row[j + 1] = diagonal + 1 if (term ^ theirs[j]) & IDENTITY == 0 else max(above, row[j])
            diagonal = above
    return row[len(theirs)]  # type: ignore[no-any-return]


@inner
def _surroundings(sheet: Sheet, article: int, sentence: int) -> tuple[int, int]:
    first, stop = sheet.first_sentence[article], sheet.first_sentence[article + 1]
    return max(first, sentence - _NEAR), min(stop, sentence + _NEAR + 1)


@inner
def _mark_near(sheet: Sheet, article: int, sentence: int, near: U8, bit: int) -> None:
    """Set `bit` on the terms around a sentence and in the headline, or with 0 clear them."""
    start, end = _surroundings(sheet, article, sentence)
    for other in range(start, end + 1):
        for term in _terms(sheet, other if other < end else headline_of(sheet, article)):
            near[term & IDENTITY] = near[term & IDENTITY] | bit if bit else 0


@inner
def _lacking(terms: U32, use: int, weights: Weights, near: U8, bit: int) -> tuple[float, float]:
    """Of the terms in this use, or with 0 of all, the weight that lacks `bit`, and that as a share."""
    total, lacking = 1e-9, 0.0
    for term in terms:
        if not use or (term & use and not term & IS_FIGURE):
            weight = weigh(weights, widen(term))
            total += weight
            lacking += 0 if near[term & IDENTITY] & bit else weight
    return lacking, lacking / total


@inner
def _figures_lacking(ours: Sheet, sentence: int, theirs: Sheet, start: int, end: int) -> int:
    first, lacking = ours.first_figure[sentence], 0
    for i in range(first, min(ours.first_figure[sentence + 1], first + _MOST_CROSSED)):
        lacking += 1
        for j in range(theirs.first_figure[start], min(theirs.first_figure[end], theirs.first_figure[start] + 999)):
            if figures_agree(ours.figures, i, theirs.figures, j):
                lacking -= 1
                break
    return lacking


@kernel
def _weigh_pairs(
    our_sheet: Sheet,
    their_sheet: Sheet,
    our_sentences: I64,
    their_sentences: I64,
    our_articles: I32,
    their_articles: I32,
    weights: Weights,
    vectors: I8,
    desk: _Desk,
    rows: F32,
) -> None:
    # Variables, because Numba would compile a kernel again for each constant that it is given.
    none, we_have, they_have = widen(0), widen(1), widen(2)
    names, subjects = widen(IS_NAME), widen(IS_SUBJECT)
    for pair in range(len(rows)):
        row, q, s = rows[pair], our_sentences[pair], their_sentences[pair]
        our_article, their_article = widen(our_articles[pair]), widen(their_articles[pair])
        ours, theirs = _terms(our_sheet, q), _terms(their_sheet, s)
        our_weight, shared, soft = _cover(ours, theirs, weights, vectors, desk.counts)
        their_weight, _, their_soft = _cover(theirs, ours, weights, vectors, desk.counts)
        row[Column.COVER.value], row[Column.RETURN_COVER.value], row[Column.SHARED_WEIGHT.value] = (
            shared / our_weight,
            shared / their_weight,
            shared,
        )
        row[Column.SOFT_COVER.value], row[Column.SOFT_RETURN_COVER.value] = (
            (shared + soft) / our_weight,
            (shared + their_soft) / their_weight,
        )
        our_letters, their_letters = letters_of(our_sheet, q), letters_of(their_sheet, s)
        grams = shared_grams(our_letters, their_letters, desk.grams)
        row[Column.LETTER_COVER.value] = grams / max(1, len(our_letters))
        row[Column.LIKENESS.value] = shared / (our_weight + their_weight) + grams / max(
            1, len(our_letters) + len(their_letters)
        )
        common = _common_subsequence(ours[:_MOST_CROSSED], theirs[:_MOST_CROSSED], desk.row)
        row[Column.ORDER.value] = common / min(len(ours), len(theirs), _MOST_CROSSED)

        our_start, our_end = _surroundings(our_sheet, our_article, q)
        their_start, their_end = _surroundings(their_sheet, their_article, s)
        figures = min(our_sheet.first_figure[q + 1] - our_sheet.first_figure[q], _MOST_CROSSED)
        row[Column.FIGURES_SHARED.value] = figures - _figures_lacking(our_sheet, q, their_sheet, s, s + 1)
        row[Column.FIGURES_ADDED.value] = _figures_lacking(our_sheet, q, their_sheet, their_start, their_end)
        row[Column.FIGURES_SWAPPED.value] = min(
            row[Column.FIGURES_ADDED.value], _figures_lacking(their_sheet, s, our_sheet, our_start, our_end)
        )

        _mark_near(our_sheet, our_article, q, desk.near, we_have)
        _mark_near(their_sheet, their_article, s, desk.near, they_have)
        row[Column.NAMES_ADDED.value] = _lacking(ours, names, weights, desk.near, they_have)[0]
        row[Column.NAMES_SWAPPED.value] = min(
            row[Column.NAMES_ADDED.value], _lacking(theirs, names, weights, desk.near, we_have)[0]
        )
        for other in range(max(our_start, q - 1), min(our_end, q + 2)):
            terms = _terms(our_sheet, other)
            if len(terms):
                column = Column.ARTICLE_COVER.value if other == q else Column.NEIGHBOUR_COVER.value
                row[column] = max(row[column], 1 - _lacking(terms, none, weights, desk.near, they_have)[1])
        our_head, their_head = headline_of(our_sheet, our_article), headline_of(their_sheet, their_article)
        ours, theirs = _terms(our_sheet, our_head), _terms(their_sheet, their_head)
        row[Column.HEADLINE_COVER.value] = 1 - _lacking(ours, none, weights, desk.near, they_have)[1]
        row[Column.RETURN_HEADLINE_COVER.value] = 1 - _lacking(theirs, none, weights, desk.near, we_have)[1]
        foreign = min(
            _lacking(ours, subjects, weights, desk.near, they_have)[1],
            _lacking(theirs, subjects, weights, desk.near, we_have)[1],
        )
        if foreign > _SAME_SUBJECT:
            our_letters, their_letters = letters_of(our_sheet, our_head), letters_of(their_sheet, their_head)
            grams = shared_grams(our_letters, their_letters, desk.grams)
            surely = min(1, (foreign - _SAME_SUBJECT) / (_OTHER_SUBJECT - _SAME_SUBJECT))
            row[Column.TWINS.value] = surely * 2 * grams / max(1, len(our_letters) + len(their_letters))
        _mark_near(our_sheet, our_article, q, desk.near, none)
        _mark_near(their_sheet, their_article, s, desk.near, none)
