"""Split normalised text into sentences."""

from functools import cache

import numpy as np

from samestory.features import characters
from samestory.features.characters import DIGIT, IDEOGRAPH, LETTER, widen
from samestory.features.furniture import read_forms
from samestory.features.normalising import LINE, SPACE, Normalised
from samestory.kernels import I32, I64, U8, U32, kernel

# A bracket at the head of a text that stays open for longer than this holds no headline.
_LONGEST_HEADLINE = 200
# Abbreviations are compared as the bytes of one integer.
_LONGEST_ABBREVIATION = 7
_DOT = ord(".")


def split(text: Normalised) -> tuple[I32, I32, I32]:
    """Each sentence's start and end, and each article's first sentence.

    The strings are titles and texts in turn. A title is one sentence, even when it is empty.
    """
    room = len(text.chars) + len(text.first_char)
    start, end = np.empty(room, np.int32), np.empty(room, np.int32)
    first = np.zeros(len(text.first_char) // 2 + 1, np.int32)
    _split(text.chars, text.shown, text.first_char, characters.CLASSES, _abbreviations(), start, end, first)
    return start[: first[-1]], end[: first[-1]], first


@cache
def _abbreviations() -> I64:
    return np.array([int.from_bytes(word.encode()) for word in read_forms("abbreviations")], np.int64)


@kernel
def _closes(char: int) -> bool:
    return char in (ord("”"), ord('"'), ord("'"), ord(")"), ord("】"), ord("》"), ord("。"), ord("!"), ord("?"))


@kernel
def _is_full_stop(chars: U32, shown: U32, dot: int, after: int, start: int, classes: U8, abbreviations: I64) -> bool:
    """Whether a dot ends the sentence that began at `start`. `after` is past any closing quotes."""
    if chars[after] != SPACE:
        return bool(classes[chars[dot - 1]] >= IDEOGRAPH and classes[chars[after]] >= IDEOGRAPH and dot - start > 8)
    following = classes[chars[after + 1]]
    if following == LETTER and ord("a") <= shown[after + 1] <= ord("z"):
        return False
    if classes[chars[dot - 1]] == DIGIT:
        return bool(following != DIGIT and dot - start > 2)  # Not a spaced decimal, nor an item's number.
    word, length = 0, 0
    while length < _LONGEST_ABBREVIATION and dot - length > start and classes[chars[dot - length - 1]] == LETTER:
        word |= (chars[dot - length - 1] & 0x7F) << (8 * length)
        length += 1
    if after > dot + 1:
        return True
    for abbreviation in abbreviations:
        if word == abbreviation:
            return False
    return length != 1 and chars[dot - 1] != _DOT


@kernel
def _split(
    chars: U32, shown: U32, first_char: I32, classes: U8, abbreviations: I64, starts: I32, ends: I32, first: I32
) -> None:
    count = 0
    for article in range(len(first) - 1):
        starts[count], ends[count] = first_char[2 * article], first_char[2 * article + 1]
        count += 1
        start, end = widen(first_char[2 * article + 1]), widen(first_char[2 * article + 2])
        i = start
        while i < end:
            char, after = chars[i], i + 1
            stops = char == LINE or after == end
            if char == ord("【") and i == first_char[2 * article + 1]:
                for close in range(i, min(end, i + _LONGEST_HEADLINE)):
                    if chars[close] == ord("】"):
                        stops, after = True, close + 1
                        break
            elif i > start and (char == ord("。") or char == _DOT or char == ord("!") or char == ord("?")):
                while after < end and _closes(chars[after]):
                    after += 1
                if after == end or char == ord("。"):
                    stops = True
                elif char == _DOT:
                    stops = _is_full_stop(chars, shown, i, after, start, classes, abbreviations)
                elif chars[after] == SPACE:
                    stops = not ord("a") <= shown[after + 1] <= ord("z")
                else:
                    stops = (shown[i] != char or classes[chars[after]] >= IDEOGRAPH) and chars[after] != ord(",")
            if stops:
                starts[count], ends[count] = start, after - (char == LINE)
                count += 1
                if after < end and chars[after] <= SPACE:
                    after += 1
                start = after
            i = after
        first[article + 1] = count
