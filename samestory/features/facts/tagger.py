"""The default finder of names: a linear model over hashed features of each token, decoded by Viterbi."""

from pathlib import Path
from typing import Protocol, Self

import numpy as np

from samestory.errors import ModelError
from samestory.features.arrays import read_arrays
from samestory.features.batch import HAN, PUNCTUATION, SPEECH, STOP
from samestory.features.facts.heads import LONGEST, Heads, is_cut
from samestory.features.facts.page import (
    ALIASED,
    CLAUSE,
    CUES,
    DATED,
    FIGURE,
    JOINED,
    LISTED_PLACE,
    MARKET,
    PREDICATE,
    SUFFIX,
    TITLE,
    Page,
    scramble,
    sign,
)
from samestory.kernels import I8, I32, I64, U8, U32, inner, kernel
from samestory.lanes import add_rows

FILE = "names.npz"
# Of that file. It changes with the features, since weights fit only the features that they were trained on.
VERSION = 1

# A token's label is 0, or twice the kind of its name, less one if it opens that name. The tagger knows no medicines.
ORGANISATION, PERSON, LOCATION, MEDICINE = 1, 2, 3, 4
LABELS = 7

FEATURES = 18
# The marks that a token's shape tells apart. The first that fits counts.
_SORTS = (FIGURE | DATED, LISTED_PLACE, ALIASED, TITLE, SPEECH, STOP, SUFFIX, CUES | PREDICATE, MARKET)
_FARTHEST = 6  # In tokens.


class NameFinder(Protocol):
    def label(self, page: Page, heads: Heads) -> U8:
        """A label for each token of the heads' page."""
        ...


class Tagger:
    def __init__(self, parts: U32, weights: I8) -> None:
        self.parts, self.weights = parts, weights

    @classmethod
    def load(cls, folder: Path) -> Self:
        version, parts, weights = read_arrays(folder / FILE, "version", "parts", "weights")
        typed = parts.dtype == np.uint32 and weights.dtype == np.int8
        shaped = typed and parts.ndim == 1 and weights.shape[1:] == (LABELS + 1,)
        sized = shaped and all(len(table) > LABELS + 1 and len(table).bit_count() == 1 for table in (parts, weights))
        if version.tolist() != VERSION or not sized or parts.all():
            raise ModelError(f"{folder / FILE} is damaged or from a later release. Make it again with `samestory fit`.")
        return cls(parts, weights)

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, version=VERSION, parts=self.parts, weights=self.weights)

    def label(self, page: Page, heads: Heads) -> U8:
        labels = np.zeros(len(page.start), np.uint8)
        rows, scores, trail = np.empty((3, LONGEST, FEATURES), np.int64)
        _label(page, heads, self.weights, rows, scores, trail, labels)
        return labels


@inner
def _shape(page: Page, heads: Heads, token: int, stop: int) -> int:
    """All that is known of a token but its spelling, in 21 bits."""
    if page.kind[token] == PUNCTUATION:
        return 1 << 20 | sign(page, token)
    marks, sort = page.marks[token], 0
    for number in range(len(_SORTS)):
        sort = sort or (number + 1 if marks & _SORTS[number] else 0)
    length = min(page.end[token] - page.start[token], 4) if page.kind[token] == HAN else 0
    cut = is_cut(heads, token) + 2 * (token + 1 < stop and is_cut(heads, token + 1))
    shape = ((sort * 4 + page.kind[token]) * 16 + heads.part[token]) * 4 + heads.case[token]
    return ((shape * 8 + length + 1) * 4 + cut) * 4 + 2 * (marks & CLAUSE != 0) + (marks & JOINED != 0)  # type: ignore[no-any-return]


@inner
def describe(page: Page, heads: Heads, span: int, size: int, rows: I64) -> None:
    """Write to `rows` the features of a headline or lead, as rows of a table of weights of this `size`."""
    first, stop = heads.first_token[span] + 0, heads.first_token[span + 1] + 0
    count, pause, distance, suffix, reach = stop - first, 0, 0, 0, 0
    for i in range(count - 1, -1, -1):
        token = first + i
        marks, start, end = page.marks[token], page.start[token], page.end[token]
        if page.kind[token] == PUNCTUATION:
            pause, distance = sign(page, token), 0
        if marks & (SUFFIX | TITLE | CUES | FIGURE) or page.kind[token] == PUNCTUATION:
            suffix, reach = heads.word[token], 0
        tail = page.chars[end - 1] + 0
        if page.kind[token] != HAN and end - start > 3:
            tail += (page.chars[end - 2] << 16) + (page.chars[end - 3] << 32)
        rows[i, 0], rows[i, 1] = _shape(page, heads, token, stop), tail
        rows[i, 2], rows[i, 16] = pause * 8 + min(distance, _FARTHEST), suffix ^ min(reach, _FARTHEST)
        distance, reach = distance + 1, reach + 1
    shape, tail_before, words = 0, 0, heads.word
    for i in range(count):
        token, row = first + i, rows[i]
        before, shape, tail, word = shape, row[0], row[1], words[token]
        after, tail_after, next_word = 0, 0, 0
        if i + 1 < count:
            after, tail_after, next_word = rows[i + 1, 0], rows[i + 1, 1], words[token + 1]
        last_word = words[token - 1] if i else 0
        row[2] = (row[2] * 4 + min(i, 3)) * 2 + span % 2
        row[3], row[4], row[5] = word, last_word, next_word
        row[6] = words[token + 2] if i + 2 < count else 0
        row[7] = words[token - 2] if i > 1 else 0
        row[8], row[9] = (before << 21) + shape, (after << 21) + shape
        row[10] = (before << 42) + (after << 21) + shape
        row[11] = page.chars[page.start[token]] * 2 + (page.end[token] - page.start[token] > 1)
        row[12], row[13] = tail_after, tail_before
        row[14], row[15], row[17] = (word >> 1) ^ next_word, next_word ^ shape, (word >> 1) ^ last_word
        tail_before = tail
        for feature in range(FEATURES):
            row[feature] = max((scramble(row[feature], feature << 26) >> 40) & (size - 1), LABELS + 1)


@inner
def decode(scores: I64, count: int, moves: I8 | I32, trail: I64, labels: U8, first: int) -> None:
    """Viterbi. Row 0 of `moves` scores each label after a 0, and so on; row LABELS scores the first token's."""
    for i in range(count):
        for label in range(LABELS):
            continues = label > 0 and label % 2 == 0
            best, source = moves[LABELS, label] - (1 << 40) * continues, 0
            if i:
                best = -(1 << 60)
                for earlier in range(label - 1 if continues else 0, label + 1 if continues else LABELS):
                    score = scores[i - 1, earlier] + moves[earlier, label]
                    best, source = (score, earlier) if score > best else (best, source)
            scores[i, label] += best
            trail[i, label] = source
    chosen = 0
    for label in range(LABELS if count else 0):
        chosen = label if scores[count - 1, label] > scores[count - 1, chosen] else chosen
    for i in range(count - 1, -1, -1):
        labels[first + i] = chosen
        chosen = trail[i, chosen]


@inner
def add_up(weights: I8 | I32, rows: I64, count: int, scores: I64) -> None:
    for i in range(count):
        for label in range(LABELS + 1):
            scores[i, label] = 0
        add_rows(weights, rows[i], None, scores[i])


@kernel
def _label(page: Page, heads: Heads, weights: I8, rows: I64, scores: I64, trail: I64, labels: U8) -> None:
    for span in range(len(heads.first_token) - 1):
        first, stop = heads.first_token[span] + 0, heads.first_token[span + 1] + 0
        describe(page, heads, span, len(weights), rows)
        add_up(weights, rows, stop - first, scores)
        decode(scores, stop - first, weights, trail, labels, first)
