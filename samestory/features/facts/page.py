"""What the kernels of this package read and how they look words up.

The lexicon is one hash table that holds every prefix of every entry, so a look-up walks characters as in a trie and
does not depend on where the segmenter cut.
"""

from typing import Any, NamedTuple

import numpy as np

from samestory.features.batch import PUNCTUATION, STOP
from samestory.kernels import F64, I64, U8, U32, inner, kernel

# The tables of the lexicon.
WORDS, CLOSERS, NUMERALS, UNITS, CURRENCIES, DATES, CALENDAR, NAMES = range(8)
PREFIXES, LEGAL_FORMS, TRADES, DIVISIONS, DOSAGES, DRUGS, EXCHANGES, OFFICES = range(8, 16)

# A token's marks. The bits below these are its cue. Most are a list in words.toml.
CUES = 2 * STOP - 1
(
    PREDICATE,
    AUXILIARY,
    SOURCING,
    INFINITIVE,
    BECAUSE,
    CONSEQUENCE,
    DENIAL,
    ROUNDUP,
    KICKER,
    APPROXIMATE,
    ABOVE,
    ROUGHLY,
    MORE,
    RANGE,
    LABEL,  # The number after it is a name.
    PERCENT,
    MINUS,
    CURRENCY,
    NUMERAL,
    DATED,  # In the CALENDAR table.
    MARKET,
    DOSAGE,
    OPENER,
    TITLE,  # Of a person.
    SUFFIX,  # Of an organisation: its legal form or its trade.
    AND,
    BETWEEN,
    DIVISION,
    RELAY,
    SETTING,
    UNDER,
    EFFECT,
    UNTIL,
    MEASURED,
    CLAUSE,  # It opens one. Set in headlines and leads only.
    LISTED_PLACE,
    ALIASED,  # In the NAMES table.
    PARTIAL,  # The entry is only the opening of this token.
    JOINED,  # It continues the entry of the token before, whose marks it has, without the cue.
    FIGURE,
    NAMED,
) = (1 << bit for bit in range(CUES.bit_length(), CUES.bit_length() + 41))
# From this bit up: how many characters a figure covers of a token that it ends within, as in 3板华.
COVERED_SHIFT = 54

SPACE = ord(" ")
_MULTIPLIER = 0x2545F4914F6CDD1D  # That of xorshift64* (Vigna, 2016).


class Page(NamedTuple):
    """A batch and the lexicon. Positions are all 64 bits wide, so that each function is compiled once."""

    chars: U32
    shown: U32
    start: I64  # By token.
    end: I64
    kind: U8
    marks: I64
    alias: I64
    slots: I64  # Rows of hash, entry's number (0 for a mere prefix) and code.
    amounts: F64  # By entry's number.
    sieve: U8  # A bit for each hash in `slots`. It fits the nearest cache, and most look-ups end there.


@inner
def is_letter(char: int) -> bool:
    """Of a script that parts its words with spaces; folded."""
    return 0x61 <= char <= 0x7A or 0xDF <= char < 0x2000


@inner
def is_han(char: int) -> bool:
    return char >= 0x3400 or char == 0x3007


@inner
def scramble(value: int, char: int) -> int:
    """One step of a hash. The product is unsigned because the compiler assumes that signed ones never overflow."""
    product: Any = np.uint64(value ^ (value >> 32) ^ char) * np.uint64(_MULTIPLIER)
    return np.int64(product)  # type: ignore[return-value]


@inner
def _slot(slots: I64, value: int) -> int:
    """Where a hash is, or would go."""
    slot = (value >> 40) & (len(slots) - 1)
    while slots[slot, 0] != value and slots[slot, 0] != 0:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inner
def _sieve_place(sieve: U8, value: int) -> tuple[int, int]:
    return (value >> 40) & (len(sieve) - 1), 1 << (value >> 37 & 7)


@inner
def longest(page: Page, table: int, at: int, stop: int) -> tuple[int, int]:
    """The end and slot of the longest entry at `at` that ends no word in the middle. The end is 0 if there is none."""
    chars, slots, value, end, found = page.chars, page.slots, _MULTIPLIER + (table << 24), 0, 0
    for i in range(at, stop):
        value = scramble(value, chars[i])
        if is_letter(chars[i]) and i + 1 < stop and is_letter(chars[i + 1]):
            continue
        byte, bit = _sieve_place(page.sieve, value)
        if not page.sieve[byte] & bit:
            break
        slot = _slot(slots, value)
        if slots[slot, 0] == 0:
            break
        if slots[slot, 1]:
            end, found = i + 1, slot
    return end, found


@inner
def match(page: Page, table: int, at: int, stop: int) -> tuple[int, int, float]:
    """The end, code and amount of the longest entry at `at`; all 0 if there is none."""
    end, slot = longest(page, table, at, stop)
    if end == 0:
        return 0, 0, 0.0
    return end, page.slots[slot, 2], page.amounts[page.slots[slot, 1]]


@inner
def ending(page: Page, table: int, start: int, end: int) -> int:
    """Where the longest entry that ends at `end` begins, at `start` or later; `end` if there is none."""
    for at in range(start, end):
        within_word = at > 0 and table != DRUGS and is_letter(page.chars[at]) and is_letter(page.chars[at - 1])
        if not within_word and longest(page, table, at, end)[0] == end:
            return at
    return end


@inner
def token_at(page: Page, token: int, at: int) -> int:
    """The first token from `token` on that ends after `at`, or else the last one."""
    while token + 1 < len(page.end) and 0 < page.end[token] <= at:
        token += 1
    return token


@inner
def past_space(page: Page, at: int, stop: int) -> int:
    return at + 1 if at < stop and page.chars[at] == SPACE else at


@inner
def sign(page: Page, token: int) -> int:
    """A punctuation mark's character, else 0."""
    return np.int64(page.chars[page.start[token]]) if page.kind[token] == PUNCTUATION else 0  # type: ignore[return-value]


@inner
def is_capital(page: Page, at: int) -> bool:
    return bool(page.shown[at] != page.chars[at] and page.shown[at] < 0xDF)


@inner
def clause_stop(page: Page, token: int, stop: int) -> int:
    """The token after the clause that holds this one."""
    token += 1
    while token < stop and not page.marks[token] & CLAUSE:
        token += 1
    return token


@inner
def hash_letters(chars: U32, start: int, end: int) -> int:
    """A hash that ignores spaces and punctuation, so that "Rolls-Royce" is "Rolls Royce"."""
    value = _MULTIPLIER
    for i in range(start, end):
        if is_letter(chars[i]) or is_han(chars[i]) or 0x30 <= chars[i] <= 0x39:
            value = scramble(value, chars[i])
    return value ^ (value >> 32)


@kernel
def fill(chars: U32, first_char: I64, tables: I64, codes: I64, slots: I64, sieve: U8) -> None:
    """Put entries into empty slots. The code of an entry of NAMES, the number of the first name of its group, becomes
    the key of that name."""
    for entry in range(len(tables)):
        value, end = _MULTIPLIER + (tables[entry] << 24), first_char[entry + 1]
        slot, code = 0, codes[entry]
        for i in range(first_char[entry], end):
            value = scramble(value, chars[i])
            if not (is_letter(chars[i]) and i + 1 < end and is_letter(chars[i + 1])):
                slot = _slot(slots, value)
                slots[slot, 0] = value
                byte, bit = _sieve_place(sieve, value)
                sieve[byte] |= bit
        if tables[entry] == NAMES:
            code = hash_letters(chars, first_char[code], first_char[code + 1])
        slots[slot, 1], slots[slot, 2] = entry + 1, code
