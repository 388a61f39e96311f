"""The default finder of names: a linear model over hashed features of each token, decoded by Viterbi."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from samestory.errors import ModelError
from samestory.features.arrays import read_arrays
from samestory.features.batch import HAN, PUNCTUATION, SPEECH, STOP, WORD, Text, Tokens
from samestory.features.facts.page import (
    CUES,
    DATED,
    FIGURE,
    MARKET,
    PREDICATE,
    Page,
    inner,
    is_capital,
    scramble,
    sign,
)
from samestory.kernels import I8, I32, I64, U8, U32, kernel

FILE = "names.npz"

# A token's label is 0, or twice the kind of its name, less one if it opens that name.
ORGANISATION, PERSON, LOCATION = 1, 2, 3
LABELS = 7

# Parts of speech. PROPER is a word that is always capitalised, or any other kind of Chinese name.
UNKNOWN, NOUN, VERB, VERBAL_NOUN, MODIFIER, PARTICLE, SURNAME, TOPONYM, INSTITUTION, PROPER, EITHER, AMOUNT = range(12)
PART_BITS = 4

# How a word is written. A word of a headline in capitals gets the case that it has in prose.
LOWER, CAPITALISED, CAPITALS, MIXED = range(4)

# Longer headlines and leads are cut to this many tokens. It holds 97% of the first sentences of the corpora.
LONGEST = 64
FEATURES = 16
_PROSE = 120  # How many tokens of the body are searched for a headline's word.


class Heads(NamedTuple):
    """The part of each article that names are sought in."""

    bounds: I64  # Rows of four tokens: the headline's first and stop, and the lead's.
    part: U8  # By token; set only within the bounds.
    case: U8


class NameFinder(Protocol):
    def label(self, text: Text, tokens: Tokens, page: Page, heads: Heads) -> U8:
        """A label for each token; 0 outside the heads."""
        ...


class Tagger:
    def __init__(self, parts: U32, weights: I8) -> None:
        self.parts, self.weights = parts, weights

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        parts, weights = read_arrays(folder / FILE, "parts", "weights")
        sized = all(len(table) > LABELS and len(table).bit_count() == 1 for table in (parts, weights))
        if not sized or parts.all() or weights.shape[1:] != (LABELS + 1,):
            raise ModelError(f"{folder / FILE} is damaged. Make the model again with `samestory fit`.")
        return cls(parts, weights)

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, parts=self.parts, weights=self.weights)

    def label(self, text: Text, tokens: Tokens, page: Page, heads: Heads) -> U8:
        labels = np.zeros(len(tokens.start), np.uint8)
        scratch = np.empty((3, LONGEST, FEATURES), np.int64)
        _label(page, tokens.exact, heads, self.weights, scratch[0], scratch[1], scratch[2], labels)
        return labels


def find_heads(text: Text, tokens: Tokens, page: Page, parts: U32) -> Heads:
    size = len(tokens.start)
    heads = Heads(
        np.empty((len(text.first_sentence) - 1, 4), np.int64), np.zeros(size, np.uint8), np.zeros(size, np.uint8)
    )
    _find_heads(page, tokens.exact, tokens.first_token, text.first_sentence, parts, heads)
    return heads


@inner
def part_slot(parts: U32, word: int) -> tuple[int, int]:
    """Where a word's part of speech is or would go, and the fingerprint that stands above it there."""
    slot, fingerprint = word & (len(parts) - 1), (word >> 36) & 0xFFFFFFF | 1
    while parts[slot] and parts[slot] >> PART_BITS != fingerprint:
        slot = (slot + 1) & (len(parts) - 1)
    return slot, fingerprint


@inner
def _case(page: Page, token: int) -> int:
    capitals = 0
    for at in range(page.start[token], page.end[token]):
        capitals += is_capital(page, at)
    if capitals == 0:
        return LOWER
    if capitals == 1 and is_capital(page, page.start[token]):
        return CAPITALISED
    return (
        CAPITALS
        if 3 * capitals > 2 * (page.end[token] - page.start[token]) or page.chars[page.end[token] - 1] == 0x2E
        else MIXED
    )


@kernel
def _find_heads(page: Page, exact: I64, first_token: I32, first_sentence: I32, parts: U32, heads: Heads) -> None:
    for article in range(len(heads.bounds)):
        sentence, last = first_sentence[article] + 0, first_sentence[article + 1] + 0
        titled = first_token[sentence + 1] > first_token[sentence]
        if not titled and sentence + 1 < last:
            sentence += 1
        first, lead = first_token[sentence] + 0, first_token[sentence + 1] + 0
        stop = lead
        # A lead of a few words, such as a subheading, takes in the sentence after it.
        while sentence + 1 < last and stop - (lead if titled else first) < LONGEST // 4 + (0 if titled else 16):
            sentence += 1
            stop = first_token[sentence + 1] + 0
        bounds = heads.bounds[article]
        bounds[0], bounds[1], bounds[2], bounds[3] = first, min(lead, first + LONGEST), lead, min(stop, lead + LONGEST)
        for side in range(2):
            _read_words(page, exact, bounds[2 * side], bounds[2 * side + 1], parts, heads)
        _restore_case(page, exact, first, bounds[1], lead, min(first_token[last] + 0, lead + _PROSE), heads)


@inner
def _read_words(page: Page, exact: I64, first: int, stop: int, parts: U32, heads: Heads) -> None:
    for token in range(first, stop):
        if page.kind[token] == HAN or page.kind[token] == WORD:
            heads.part[token] = parts[part_slot(parts, exact[token])[0]] & ((1 << PART_BITS) - 1)
        if page.kind[token] != HAN:
            heads.case[token] = _case(page, token)


@inner
def _restore_case(page: Page, exact: I64, first: int, stop: int, prose: int, prose_stop: int, heads: Heads) -> None:
    """Give the words of a headline in capitals or title case the case that the body, or else usage, gives them."""
    lower, shouted, words = 0, 0, 0
    for token in range(first, stop):
        if page.kind[token] == HAN:
            return
        if page.kind[token] == WORD and not page.marks[token] & STOP:
            words += 1
            lower += heads.case[token] == LOWER
            shouted += heads.case[token] == CAPITALS
    if 4 * lower > words:
        return
    for token in range(first, stop):
        if page.kind[token] != WORD or (heads.case[token] >= CAPITALS and 2 * shouted <= words):
            continue
        common = page.marks[token] & STOP or NOUN <= heads.part[token] <= PARTICLE
        case = LOWER if common else CAPITALISED
        for other in range(prose, prose_stop):
            if exact[other] == exact[token] and not page.marks[token] & STOP:
                case = _case(page, other)
                break
        heads.case[token] = max(case, CAPITALISED) if token == first else case


@inner
def describe(page: Page, exact: I64, heads: Heads, first: int, stop: int, headline: bool, size: int, rows: I64) -> None:
    """Write each token's features to `rows`, as rows of a table of weights of this `size`."""
    count = stop - first
    pause, distance = 0, 0
    for i in range(count - 1, -1, -1):
        token = first + i
        marks, start, end = page.marks[token], page.start[token], page.end[token]
        sort = 1 if marks & (FIGURE | DATED) else 2 if marks & SPEECH else 3 if marks & STOP else 0
        sort = sort or (4 if marks & (CUES | PREDICATE) else 5 if marks & MARKET else 0)
        shape = (((sort * 8 + page.kind[token]) * 16 + heads.part[token]) * 4 + heads.case[token]) * 8 + 1
        if page.kind[token] == HAN:
            shape += min(end - start, 4) + (4096 * 8 if i and page.end[token - 1] < start else 0)
        if page.kind[token] == PUNCTUATION:
            pause, distance, shape = sign(page, token), 0, -sign(page, token)
        tail = page.chars[end - 1] + 0
        if page.kind[token] != HAN and end - start > 3:
            tail += (page.chars[end - 2] << 16) + (page.chars[end - 3] << 32)
        rows[i, 0], rows[i, 1], rows[i, 2] = shape, tail, pause * 8 + min(distance, 6)
        distance += 1
    shape, before, tail_before = 0, 0, 0
    for i in range(count):
        token, row = first + i, rows[i]
        before, shape, tail, word = shape, row[0], row[1], exact[token]
        after, tail_after, next_word = (
            (rows[i + 1, 0], rows[i + 1, 1], exact[token + 1]) if i + 1 < count else (0, 0, 0)
        )
        last_word = exact[token - 1] if i else 0
        row[2] = (row[2] * 4 + min(i, 3)) * 2 + headline
        row[3], row[4], row[5] = word, last_word, next_word
        row[6] = exact[token + 2] if i + 2 < count else 0
        row[7] = exact[token - 2] if i > 1 else 0
        row[8], row[9] = (before << 24) + shape, (after << 24) + shape
        row[10] = (before << 42) + (after << 21) + shape
        row[11] = page.chars[page.start[token]] * 2 + (page.end[token] - page.start[token] > 1)
        row[12], row[13] = tail_after, tail_before
        row[14], row[15] = (word >> 1) ^ next_word, next_word ^ shape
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
        for feature in range(FEATURES):
            row = rows[i, feature]
            for label in range(LABELS + 1):
                scores[i, label] += weights[row, label]


@kernel
def _label(page: Page, exact: I64, heads: Heads, weights: I8, rows: I64, scores: I64, trail: I64, labels: U8) -> None:
    for article in range(len(heads.bounds)):
        for side in range(2):
            first, stop = heads.bounds[article, 2 * side], heads.bounds[article, 2 * side + 1]
            describe(page, exact, heads, first, stop, side == 0, len(weights), rows)
            add_up(weights, rows, stop - first, scores)
            decode(scores, stop - first, weights, trail, labels, first)
