"""Where each thing stands in a profile. Stored state depends on all of it.

A profile opens with a header. The header's SECTIONS give the offset at which each section starts, and a section ends
where the next begins. The sections before BODY are stored; the rest serve only while the article itself is decided.
"""

from typing import Any

import numpy as np

from samestory.kernels import I32, inner, slicer

# The header. The first three take two words each.
STORY, CONTENT, SIMHASH = 0, 2, 4
MINUTE, LOCAL_DAY, EVENT_DAY, OUTLET, FLAGS, LENGTH, FILL = range(6, 13)
DEVELOPMENTS = 13  # Those of all the text; 16 bits up, those of its opening.
SQUARE = 14  # The sum of the terms' squared weights, as a 32-bit float.
SECTIONS = 15
(
    HEADLINE_VECTOR,  # Four 8-bit numbers to a word.
    VECTOR,
    LETTERS,  # Two sets of LETTER_WORDS: the characters of the headline, and of the headline and lead.
    TERMS,  # Distinct, heaviest first.
    MENTIONS,  # key << 3 | role, with the roles of batch.py.
    FIGURES,  # FIGURE_WORDS for each.
    CLAUSES,  # The hash of a clause without its figures and cues, and those cues in the low CUE_BITS.
    BLOOM,  # A Bloom filter of all grams.
    HEADLINE,  # Grams.
    BODY,  # More grams.
    CLAUSE_PLACES,  # CLAUSE_WORDS for each clause.
    FIGURE_PLACES,  # PLACE_WORDS for each figure.
    END,
) = range(SECTIONS, SECTIONS + 13)
HEADER = END + 1

UNDATED = -(2**31)

# Bits of FLAGS. The stage and the direction plus one follow them, three bits each.
TITLED, CHINESE, NEGATED, RETRACTS, ROUNDUP, NAMED, QUOTES, STRAY, DAY_ONLY = (1 << bit for bit in range(9))
STAGE_SHIFT, DIRECTION_SHIFT = 9, 12

# A term is a word, a listed name or a figure: id << 12 | count << 9 | idf << 5 | zone << 3 | role.
# A gram is two Chinese characters, one other term or two: hash << 10 | STRADDLES | idf << 5 | zone << 3 | role.
TERM_SHIFT, GRAM_SHIFT, COUNT_SHIFT, IDF_SHIFT, ZONE_SHIFT = 12, 10, 9, 5, 3
STRADDLES = 1 << 9  # The gram joins two words, so it tells of their order and not of what is said.
IDF_STEPS = 1.25  # To a unit of IDF: the rarest words, at about 11.5, still fit four bits.
IN_BODY, IN_LEAD, IN_HEADLINE = range(3)
PLAIN, AS_FIGURE, AS_DATE, AS_NAME, AS_PLACE, AS_SUBJECT, AS_IDENTIFIER = range(7)
FIRST_HASHED_ID = 2**17  # Lower ids are the vocabulary's.

# A figure is its value and its slack as 32-bit floats, then: before << 22 | after << 13 | unit << 5 | zone << 3 | kind.
# `before` and `after` are hashes of the words around it.
FIGURE_WORDS = 3
BEFORE_SHIFT, AFTER_SHIFT, UNIT_SHIFT = 22, 13, 5

LETTER_WORDS = 12
CUE_BITS = 7
# Of a clause: where its grams and its figures end, and its characters. Of a figure: the characters of its phrase,
# and within that its own.
CLAUSE_WORDS = PLACE_WORDS = 4


def _term_weights() -> Any:
    """By a term's low bits: IDF, times a count that saturates as in BM25, times a bonus for standing early."""
    bits = np.arange(1 << TERM_SHIFT)
    count, idf, zone = (bits >> COUNT_SHIFT) + 1, (bits >> IDF_SHIFT) & 15, (bits >> ZONE_SHIFT) & 3
    return (idf * 3 * count / (count + 2) * np.array([1, 1.3, 1.7, 0])[zone] / IDF_STEPS).astype(np.float32)


TERM_WEIGHTS = _term_weights()


@slicer
def section(profile: I32, name: int) -> I32:
    return profile[profile[name] : profile[name + 1]]


@slicer
def all_grams(profile: I32) -> I32:
    return profile[profile[HEADLINE] : profile[CLAUSE_PLACES]]


@inner
def wide(words: I32, at: int) -> int:
    """The 64-bit integer that starts at a word."""
    return (np.int64(words[at + 1]) << 32) | (np.int64(words[at]) & 0xFFFFFFFF)  # type: ignore[return-value]


@inner
def as_float(word: int) -> float:
    return float(np.int32(word).view(np.float32))


@inner
def weight_of(term: int) -> float:
    return float(TERM_WEIGHTS[term & ((1 << TERM_SHIFT) - 1)])


@inner
def square_of(profile: I32) -> float:
    return as_float(profile[SQUARE])


@inner
def idf_of(item: int) -> float:
    return ((item >> IDF_SHIFT) & 15) * (1 / IDF_STEPS)


@inner
def zone_of(item: int) -> int:
    return (item >> ZONE_SHIFT) & 3


@inner
def role_of(item: int) -> int:
    return item & 7


@inner
def bloom_place(gram: int, words: int) -> tuple[int, int]:
    """A gram sets two bits of one word."""
    first, step = gram >> GRAM_SHIFT & 31, max(1, gram >> GRAM_SHIFT + 5 & 31)
    bits = 1 << first | 1 << (first + step & 31)
    return (((gram >> GRAM_SHIFT + 10) & 4095) * words) >> 12, bits


@inner
def in_bloom(bloom: I32, gram: int) -> bool:
    word, bits = bloom_place(gram, len(bloom))
    return bool(bloom[word] & bits == bits)


@inner
def count_bits(value: int) -> int:
    """The compiler turns this loop into one instruction."""
    count = 0
    while value:
        value &= value - 1
        count += 1
    return count
