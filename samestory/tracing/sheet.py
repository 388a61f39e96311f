"""The engine's reading of some articles, cut down to what comparing sentences needs.

The arrays named `first_x` work as in `features.batch`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.features import batch, characters
from samestory.features.batch import FactTable, Text, Tokens
from samestory.features.characters import DIGIT, widen
from samestory.features.vocabulary import MAX_WORDS
from samestory.kernels import F64, I8, I32, I64, U8, U32, kernel, mix

U16 = NDArray[np.uint16]

# The low bits of a term say which it is: a word of the vocabulary, else a hash in the range for its kind.
ROUND_FIGURES, LISTED_NAMES, RARITIES, TERMS = MAX_WORDS + 1, 1 << 18, 1 << 19, 1 << 22
IDENTITY = TERMS - 1
# The high bits say how it is used here.
IS_NAME, IS_SUBJECT, IS_FIGURE = 1 << 22, 1 << 23, 1 << 24


class Reading(NamedTuple):
    """What `Describer.read` returns."""

    text: Text
    origins: list[str | None]
    tokens: Tokens
    ids: I32
    facts: FactTable


class Sheet(NamedTuple):
    """A figure is one term however it is spelt, and so is a listed name. Punctuation is left out."""

    terms: U32
    first_term: I64  # By sentence.
    letters: U16  # Letters, digits and ideographs.
    first_letter: I64  # By sentence.
    figures: F64  # A row for each: its value, its slack, and its kind and unit as one number.
    first_figure: I64  # By sentence.
    first_sentence: I64  # By article.
    when: F64  # By article: seconds since 1970, or infinity.
    vectors: I8  # By article.

    @property
    def owners(self) -> I32:
        """Each sentence's article."""
        return np.repeat(np.arange(len(self.when), dtype=np.int32), np.diff(self.first_sentence))

    def take(self, articles: I64) -> "Sheet":
        starts, ends = self.first_sentence[articles], self.first_sentence[articles + 1]
        first_sentence = _firsts(ends - starts)
        sentences = np.arange(first_sentence[-1]) + np.repeat(starts - first_sentence[:-1], ends - starts)
        parts: list[Any] = []
        for values, first in (self[0:2], self[2:4], self[4:6]):
            spans = zip(first[starts].tolist(), first[ends].tolist(), strict=True)
            parts.append(np.concatenate([values[:0], *(values[a:b] for a, b in spans)]))
            parts.append(_firsts(first[sentences + 1] - first[sentences]))
        return Sheet._make([*parts, first_sentence, self.when[articles], self.vectors[articles]])


class Spans(NamedTuple):
    """Where each term and figure of a sheet came from."""

    start: I32  # By term, into Text.chars.
    end: I32
    cue: I32


def join(sheets: Sequence[Sheet]) -> Sheet:
    if len(sheets) == 1:
        return sheets[0]
    return Sheet._make(
        _firsts(np.concatenate([np.diff(part) for part in parts]))
        if name.startswith("first")
        else np.concatenate(parts)
        for name, parts in zip(Sheet._fields, zip(*sheets, strict=True), strict=True)
    )


def make_sheet(reading: Reading, when: F64, vectors: I8) -> tuple[Sheet, Spans]:
    text, _, tokens, ids, (mentions, figures, claims, cue, alias) = reading
    uses = np.zeros(len(text.chars), np.uint8)
    is_name = (mentions.role != batch.SUBJECT) | np.repeat(claims.named, np.diff(mentions.first_mention))
    _mark_names(mentions.role[is_name], mentions.start[is_name], mentions.end[is_name], uses)
    sorts = figures.kind.astype(np.int64) << 8 | figures.unit
    room = len(tokens.start)
    terms, first_term = np.empty(room, np.uint32), np.zeros(len(text.first_char), np.int64)
    start, end, cues = (np.empty(room, np.int32) for _ in Spans._fields)
    spans = Spans(start, end, cues)
    _make_terms(text.shown, tokens, ids, cue, alias, uses, figures, terms, first_term, spans)
    count = first_term[-1]
    letters, first_letter = np.empty(len(text.chars), np.uint16), np.zeros_like(first_term)
    _keep_letters(text.chars, text.first_char, characters.CLASSES, letters, first_letter)
    sheet = Sheet(
        terms[:count].copy(),
        first_term,
        letters[: first_letter[-1]].copy(),
        first_letter,
        np.column_stack([figures.value, figures.slack, sorts]),
        np.searchsorted(figures.start, text.first_char),
        text.first_sentence.astype(np.int64),
        when,
        vectors,
    )
    return sheet, Spans(start[:count], end[:count], cues[:count])


def _firsts(sizes: I64) -> I64:
    first = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=first[1:])
    return first


@kernel
def figures_agree(ours: F64, i: int, theirs: F64, j: int) -> bool:
    """Whether two figures can be one, rounded differently. A figure without a unit may have any."""
    a, b = int(ours[i, 2]), int(theirs[j, 2])
    if a != b and (a >> 8 != b >> 8 or (a & 0xFF != 0 and b & 0xFF != 0)):
        return False
    if a >> 8 == batch.DAY and min(ours[i, 0], theirs[j, 0]) < 100:  # One of them names no month.
        return bool(ours[i, 0] % 100 == theirs[j, 0] % 100)
    return bool(abs(ours[i, 0] - theirs[j, 0]) <= max(ours[i, 1], theirs[j, 1]) + 1e-9 * abs(ours[i, 0]))


@kernel
def _mark_names(role: U8, start: I32, end: I32, uses: U8) -> None:
    for mention in range(len(role)):
        if role[mention] <= batch.PLACE:
            for i in range(start[mention], end[mention]):
                uses[i] |= (IS_NAME | IS_SUBJECT if role[mention] == batch.SUBJECT else IS_NAME) // TERMS


@kernel
def _keep_letters(chars: U32, first_char: I32, classes: U8, letters: U16, first_letter: I64) -> None:
    size = 0
    for sentence in range(len(first_char) - 1):
        for i in range(first_char[sentence], first_char[sentence + 1]):
            letters[size] = chars[i] & 0xFFFF
            size += classes[chars[i]] >= DIGIT
        first_letter[sentence + 1] = size


@kernel
def _figure_term(value: float, kind: int) -> int:
    """A figure of one or two digits and zeros, or a date, is much commoner than any other."""
    digits, power = round(abs(value) * 1e4) if abs(value) < 1e14 else 0, 0
    while digits and digits % 10 == 0:
        digits, power = digits // 10, power + 1
    hashed = mix(digits, 8 * power + kind)
    if digits < 100 or kind != batch.QUANTITY:
        return ROUND_FIGURES + hashed % (LISTED_NAMES - ROUND_FIGURES)
    return RARITIES + hashed % (TERMS - RARITIES)


@kernel
def _make_terms(
    shown: U32,
    tokens: Tokens,
    ids: I32,
    cue: I32,
    alias: I64,
    uses: U8,
    figures: batch.Figures,
    terms: U32,
    first_term: I64,
    spans: Spans,
) -> None:
    count, figure = 0, 0
    for sentence in range(len(first_term) - 1):
        first, previous = tokens.first_token[sentence], 0
        for token in range(first, tokens.first_token[sentence + 1]):
            start, end, kind = tokens.start[token], tokens.end[token], tokens.kind[token]
            while figure < len(figures.end) and figures.end[figure] <= start:
                figure += 1
            whole = 0  # Shared by the tokens of one figure or one listed name.
            if figure < len(figures.end) and figures.start[figure] < end:
                whole, start, end = figure + 1, figures.start[figure], figures.end[figure]
                term = _figure_term(figures.value[figure], widen(figures.kind[figure])) | IS_FIGURE
            elif alias[token]:
                whole, term = alias[token], (LISTED_NAMES + alias[token] % (RARITIES - LISTED_NAMES)) | IS_NAME
            elif kind == batch.PUNCTUATION:
                previous = 0
                continue
            elif ids[token] < 0:
                term = (RARITIES + tokens.stem[token] % (TERMS - RARITIES)) | IS_NAME
            else:
                term = widen(ids[token])
                capital = end > start + 1 and ord("A") <= shown[start] <= ord("Z") and shown[start + 1] > ord("Z")
                if kind == batch.CODE or (capital and token > first):
                    term |= IS_NAME
            if not whole or whole != previous:
                terms[count], spans.start[count], spans.cue[count] = term | uses[start] * TERMS, start, cue[token]
                count += 1
            spans.end[count - 1], previous = end, whole
        first_term[sentence + 1] = count
