"""Fold a batch's characters for matching, and settle which line ends are real."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samestory.features import characters
from samestory.features.characters import (
    BLANK,
    IDEOGRAPH,
    LIGATURE,
    MARK,
    NEWLINE,
    PARAGRAPH,
    TRADITIONAL,
    WIDEST,
    to_codes,
    to_string,
)
from samestory.kernels import I32, I64, U8, U32, kernel

SPACE, LINE = ord(" "), ord("\n")

# Wire copy is wrapped at about 65 columns and mail at 72 to 80. A text with a longer line than this is not wrapped.
_WIDEST_WRAP = 100
# A wrapped line ends because the next word would not fit, so it is never much shorter than the longest.
_WRAP_SLACK = 18
_NARROWEST_WRAP = 50
# About a third of the characters of traditional prose differ from simplified. A stray one in a name is not such prose.
_TRADITIONAL_SHARE = 0.05


class Normalised(NamedTuple):
    """Strings end to end. A run of white space is one SPACE, or one LINE where a line really ends."""

    chars: U32
    shown: U32
    offset: I32
    first_char: I32  # By string.


def normalise(strings: Sequence[str]) -> Normalised:
    codes = to_codes("".join(strings))
    characters.learn(codes)
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    room = len(codes) + (WIDEST - 1) * _count_ligatures(codes, characters.CLASSES)
    chars, shown, offset = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.int32)
    first, traditional = np.zeros(len(strings) + 1, np.int32), np.zeros(len(strings), np.int32)
    tables = characters.CLASSES, characters.FOLDED, characters.SHOWN, characters.SPELLED
    _fold(codes, lengths, *tables, chars, shown, offset, first, traditional)
    for string in np.flatnonzero(traditional > _TRADITIONAL_SHARE * lengths):
        span = slice(first[string], first[string + 1])
        _simplify_phrases(chars[span], shown[span])
    return Normalised(chars[: first[-1]], shown[: first[-1]], offset[: first[-1]], first)


def _simplify_phrases(chars: U32, shown: U32) -> None:
    """Characters are already simplified one by one. Some need their phrase: 傢俱 is 家具, though 俱 alone stays."""
    simple = to_codes(characters.converter("tw2s").convert(to_string(shown)))
    if len(simple) == len(chars):
        characters.learn(simple)
        np.copyto(chars, characters.FOLDED[simple], where=(characters.CLASSES[chars] >= IDEOGRAPH) & (simple <= 0xFFFF))


@kernel
def _count_ligatures(codes: U32, classes: U8) -> int:
    count = 0
    for code in codes:
        count += classes[code] == LIGATURE
    return count


@kernel
def _wrap_width(codes: U32, start: int, end: int, classes: U8) -> int:
    """The length from which a line of this text may have been wrapped."""
    longest, line = 0, 0
    for i in range(start, end):
        line = 0 if classes[codes[i]] == NEWLINE else line + 1
        longest = max(longest, line)
        if line > _WIDEST_WRAP or classes[codes[i]] >= IDEOGRAPH:
            return end - start
    return longest - _WRAP_SLACK if longest >= _NARROWEST_WRAP else end - start


@kernel
def _fold(
    codes: U32,
    lengths: I64,
    classes: U8,
    folded: U32,
    readable: U32,
    spelled: U32,
    chars: U32,
    shown: U32,
    offset: I32,
    first: I32,
    traditional: I32,
) -> None:
    size, end = 0, 0
    for string in range(len(lengths)):
        start, end = end, end + lengths[string]
        wrap = _wrap_width(codes, start, end, classes)
        line_start, line, newlines, gap = start, 0, 0, -1
        for i in range(start, end):
            code = codes[i]
            kind = classes[code]
            if kind < LIGATURE:
                if kind >= BLANK and gap < 0:
                    gap = i
                if kind >= NEWLINE:
                    newlines += 2 if kind == PARAGRAPH else 1
                    line, line_start = i - line_start, i + 1
                continue
            if gap >= 0:
                if size > first[string]:
                    runs_on = ord("a") <= code <= ord("z") or chars[size - 1] == ord(",")
                    wrapped = newlines == 1 and line_start == i and (runs_on or line >= wrap)
                    chars[size] = shown[size] = SPACE if newlines == 0 or wrapped else LINE
                    offset[size] = gap - start
                    size += 1
                newlines, gap = 0, -1
            if kind >= MARK:
                chars[size], shown[size], offset[size] = folded[code], readable[code], i - start
                size += 1
                if kind == TRADITIONAL:
                    traditional[string] += 1
                continue
            for column in range(WIDEST):
                part = spelled[code, column]
                if part:
                    chars[size], shown[size], offset[size] = folded[part], part, i - start
                    size += 1
        first[string + 1] = size
