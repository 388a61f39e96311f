"""The kernels that find tokens, by the same rules in every language.

- NUMBER: digits, with a decimal point and thousands separators. "10km" is a NUMBER and a WORD with no gap between.
- CODE: letters and then digits ("lt-2041", "b737", "gpt-4.5"), or digits on both sides of letters ("9mw2821").
- WORD: letters, with "u.s.", "at&t" and "didn't" whole. A hyphen parts words, and "'s" is one PUNCTUATION token.
"""

from typing import Any

import numpy as np

from samestory.features.batch import CODE, HAN, NUMBER, PUNCTUATION, WORD
from samestory.features.characters import DIGIT, IDEOGRAPH, LETTER, MARK, widen
from samestory.features.languages.en.stemming import stem_end
from samestory.features.normalising import SPACE
from samestory.kernels import I32, I64, U8, U32, kernel, mix

# Prose has a mark every few dozen characters. The cap keeps jieba linear without one, and a word's length in a byte.
LONGEST_RUN = 200
_FNV_PRIME = 0x100000001B3
_DOT, _COMMA, _HYPHEN, _APOSTROPHE = map(ord, ".,-'")


@kernel
def hash_span(chars: U32, start: int, end: int) -> int:
    value: Any = np.uint64(0)  # Unsigned, because Numba leaves signed overflow undefined.
    for i in range(start, end):
        value = (value ^ np.uint64(chars[i])) * np.uint64(_FNV_PRIME) + (value >> np.uint64(40))
    signed: Any = np.int64(value)
    return mix(signed, end - start)


@kernel
def gather_runs(chars: U32, first_char: I32, classes: U8, runs: U32) -> int:
    """Copy out the runs of Chinese characters, a space after each, and return their total length."""
    size = 0
    for sentence in range(len(first_char) - 1):
        run = 0
        for i in range(first_char[sentence], first_char[sentence + 1]):
            chinese = classes[chars[i]] >= IDEOGRAPH
            if chinese:
                runs[size] = chars[i]
                size += 1
                run += 1
            if run and (not chinese or run == LONGEST_RUN or i + 1 == first_char[sentence + 1]):
                runs[size] = SPACE
                size += 1
                run = 0
    return size


@kernel
def _number_end(chars: U32, shown: U32, start: int, end: int, classes: U8) -> int:
    i = start
    while i < end and classes[chars[i]] == DIGIT:
        i += 1
    grouped = i - start <= 3
    while grouped and i + 3 < end and shown[i] == _COMMA:  # A full-width comma parts clauses, not thousands.
        for place in range(i + 1, min(i + 5, end)):
            grouped = grouped and (classes[chars[place]] == DIGIT) == (place < i + 4)
        if grouped:
            i += 4
    if i + 1 < end and chars[i] == _DOT and classes[chars[i + 1]] == DIGIT:
        i += 1
        while i < end and classes[chars[i]] == DIGIT:
            i += 1
    return i


@kernel
def _code_end(chars: U32, start: int, end: int, classes: U8) -> int:
    i = start
    while i < end:
        kind = classes[chars[i]]
        joins = (chars[i] == _DOT or chars[i] == _HYPHEN) and i + 1 < end and classes[chars[i + 1]] == DIGIT
        if not (kind == DIGIT or (kind == LETTER and chars[i] < 0x80) or joins):
            break
        i += 1
    return i


@kernel
def _is_possessive(chars: U32, i: int, end: int, classes: U8) -> bool:
    marked = i + 1 < end and chars[i] == _APOSTROPHE and chars[i + 1] == ord("s")
    return bool(marked and (i + 2 == end or classes[chars[i + 2]] != LETTER))


@kernel
def _word_end(chars: U32, start: int, end: int, classes: U8) -> int:
    """Where a word ends, given where its first run of letters does."""
    i = start
    while i + 1 < end and (chars[i] == _APOSTROPHE or chars[i] == ord("&")) and classes[chars[i + 1]] == LETTER:
        if _is_possessive(chars, i, end, classes):
            break
        i += 1
        while i < end and classes[chars[i]] == LETTER:
            i += 1
    return i


@kernel
def _initials_end(chars: U32, start: int, end: int, classes: U8) -> int:
    """Where "u.s." ends, given where its first letter does."""
    i = start
    while i + 1 < end and chars[i] == _DOT and classes[chars[i + 1]] == LETTER:
        if i + 2 < end and classes[chars[i + 2]] == LETTER:
            break
        i += 2
    return i + 1 if start < i < end and chars[i] == _DOT else i


@kernel
def tokenise(
    chars: U32,
    shown: U32,
    first_char: I32,
    classes: U8,
    cuts: U8,
    starts: I32,
    ends: I32,
    kinds: U8,
    exact: I64,
    stem: I64,
    first_token: I32,
) -> None:
    """`cuts` holds the length of each word and space into which jieba cut the output of `gather_runs`."""
    count, cut, run = 0, 0, 0
    bare = np.empty(64, np.uint32)
    for sentence in range(len(first_char) - 1):
        i, end = widen(first_char[sentence]), widen(first_char[sentence + 1])
        while i < end:
            start, first, kind, mark = i, classes[chars[i]], PUNCTUATION, 0
            i += 1
            if first >= IDEOGRAPH:
                kind, i = HAN, start + cuts[cut]
                run += cuts[cut]
                cut += 1
                if run == LONGEST_RUN or i == end or classes[chars[i]] < IDEOGRAPH:
                    cut, run = cut + 1, 0
            elif first == LETTER:
                while i < end and classes[chars[i]] == LETTER:
                    i += 1
                kind = WORD
                if i < end and chars[i] != SPACE:
                    digit = i + 1 if chars[i] == _HYPHEN and i + 1 < end else i
                    if classes[chars[digit]] == DIGIT and chars[i - 1] < 0x80:
                        kind, mark, i = CODE, _HYPHEN, _code_end(chars, i, end, classes)
                    elif chars[i] == _DOT and i == start + 1:
                        mark, i = _DOT, _initials_end(chars, i, end, classes)
                    else:
                        i = _word_end(chars, i, end, classes)
            elif first == DIGIT:
                kind, mark, i = NUMBER, _COMMA, _number_end(chars, shown, start, end, classes)
                after = i
                while after < end and ord("a") <= chars[after] <= ord("z"):
                    after += 1
                if i < after < end and classes[chars[after]] == DIGIT:
                    kind, mark, i = CODE, _HYPHEN, _code_end(chars, after, end, classes)
            elif first != MARK:
                continue
            elif _is_possessive(chars, start, end, classes):
                i += 1
            starts[count], ends[count], kinds[count] = start, i, kind
            exact[count] = stem[count] = hash_span(chars, start, i)
            if kind != HAN and 2 < i - start <= len(bare):
                length = 0
                for place in range(start, i):
                    if chars[place] != mark:
                        bare[length] = chars[place]
                        length += 1
                if kind == WORD and not mark:
                    length = stem_end(bare, length)
                if length < i - start or bare[length - 1] != chars[i - 1]:
                    stem[count] = hash_span(bare, widen(0), length)
            count += 1
        first_token[sentence + 1] = count
