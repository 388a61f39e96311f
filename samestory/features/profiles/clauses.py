"""An article clause by clause: its grams, which do not depend on segmentation, and each clause's hash and cues."""

from samestory.features.batch import APPROVED, DONE, FALL, HAN, NEGATION, PLANNED, RETRACTION, RISE, Tokens
from samestory.features.characters import widen
from samestory.features.profiles.layout import (
    AS_DATE,
    AS_FIGURE,
    AS_NAME,
    CLAUSE_WORDS,
    CUE_BITS,
    GRAM_SHIFT,
    IDF_SHIFT,
    STRADDLES,
    TERM_SHIFT,
    ZONE_SHIFT,
    role_of,
)
from samestory.features.profiles.units import is_term
from samestory.kernels import I32, I64, U32, inner, stir

POLAR_CUES = NEGATION | RISE | FALL | PLANNED | APPROVED | DONE | RETRACTION
_TRAITS = (1 << 9) - 1  # The bits that a gram takes from its term.
_FIRST_TERM = 0x110000  # Past every code point.


@inner
def _gram(a: int, b: int, traits: int) -> int:
    product = stir(a << 22, b)
    return (stir(product, product >> 29) >> 42) << GRAM_SHIFT | traits


@inner
def _joint(left: int, right: int, lone: bool) -> int:
    """The traits of a gram across two words. Within a name, or between lone characters, it is as good as a word."""
    idf = min(left >> IDF_SHIFT & 15, right >> IDF_SHIFT & 15) << IDF_SHIFT
    role = role_of(right) if role_of(left) == role_of(right) >= AS_NAME else 0
    return idf | (right & 3 << ZONE_SHIFT) | role | (0 if role or lone else STRADDLES)


@inner
def ends_clause(chars: U32, tokens: Tokens, token: int) -> bool:
    """At a comma, colon or semicolon, or at the space that parts the halves of a Chinese headline."""
    char = chars[tokens.start[token]]
    if char == ord(",") or char == ord(":") or char == ord(";"):
        return True
    return bool(tokens.kind[token + 1] == HAN == tokens.kind[token] and tokens.start[token + 1] > tokens.end[token])


@inner
def read_clauses(
    chars: U32, tokens: Tokens, first_token: I32, units: I32, cue: I32, alias: I64, grams: I32, hashes: I32, places: I32
) -> tuple[int, int]:
    """Fill the last three arrays from the sentences bounded by `first_token`, and count the grams and the clauses."""
    count = clauses = 0
    origin = tokens.start[first_token[0]]
    for sentence in range(len(first_token) - 1):
        opening, stop = first_token[sentence], first_token[sentence + 1]
        skeleton = cues = last = last_unit = last_length = 0
        first_gram = count
        for token in range(opening, stop):
            unit = widen(units[token])
            polar = cue[token] & POLAR_CUES
            cues = (cues | polar) ^ (cues & polar & NEGATION)
            if is_term(unit):
                start, end = tokens.start[token], tokens.end[token]
                figure = role_of(unit) == AS_FIGURE or role_of(unit) == AS_DATE
                spelt = tokens.kind[token] == HAN and not alias[token] and not figure
                this = widen(chars[start]) if spelt else _FIRST_TERM + (unit >> TERM_SHIFT & 0xFFFFF)
                length = end - start if spelt else 0
                if last:
                    grams[count] = _gram(last, this, _joint(last_unit, unit, last_length == 1 and length == 1))
                    count += 1
                if length <= 1:
                    grams[count] = _gram(0, this, unit & _TRAITS)
                    count += 1
                # 未达到 is a negation and a verb in one word, and the verb belongs to the skeleton.
                kept = not figure and (not polar or (polar == NEGATION and length > 2))
                if kept and not polar:
                    skeleton = stir(skeleton, this)
                for i in range(start + 1, start + length):
                    grams[count] = _gram(this, widen(chars[i]), unit & _TRAITS)
                    count += 1
                    this = widen(chars[i])
                    if kept:
                        skeleton = stir(skeleton, this)
                last, last_unit, last_length = this, unit, length
            if token + 1 == stop or ends_clause(chars, tokens, token):
                if count > first_gram:
                    hashes[clauses] = (skeleton >> 39) << CUE_BITS | cues
                    at = CLAUSE_WORDS * clauses
                    places[at] = count
                    places[at + 2], places[at + 3] = tokens.start[opening] - origin, tokens.end[token] - origin
                    clauses += 1
                opening, first_gram = token + 1, count
                skeleton = cues = last = 0
    return count, clauses
