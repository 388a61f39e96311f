"""An article's figures, each with the words around it, by which a changed figure is told from an added one."""

import numpy as np

from samestory.features.batch import Figures, Tokens
from samestory.features.profiles.clauses import ends_clause
from samestory.features.profiles.layout import (
    AFTER_SHIFT,
    AS_DATE,
    AS_FIGURE,
    BEFORE_SHIFT,
    FIGURE_WORDS,
    PLACE_WORDS,
    TERM_SHIFT,
    UNIT_SHIFT,
    ZONE_SHIFT,
    role_of,
)
from samestory.features.profiles.units import is_term
from samestory.kernels import I32, U32, inner

_REACH = 6  # In tokens.


@inner
def _is_word(unit: int) -> bool:
    return is_term(unit) and role_of(unit) != AS_FIGURE and role_of(unit) != AS_DATE


@inner
def _small(value: int) -> int:
    """Nine bits that are never all zero, which stands for no word."""
    return 1 + (((value * 0x9E3779B1) >> 8 & 0xFFFFFF) * 511 >> 24)


@inner
def write_figures(
    chars: U32, tokens: Tokens, first_token: I32, units: I32, figures: Figures, article: int, out: I32, places: I32
) -> None:
    token, sentence, origin = first_token[0], 0, tokens.start[first_token[0]]
    for i in range(figures.first_figure[article + 1] - figures.first_figure[article]):
        figure = figures.first_figure[article] + i
        start, end = figures.start[figure], figures.end[figure]
        while token + 1 < first_token[-1] and tokens.end[token] <= start:
            token += 1
        while first_token[sentence + 1] <= token:
            sentence += 1
        before, found, phrase_start, phrase_end = 0, 0, start, end
        for other in range(token - 1, max(token - _REACH, first_token[sentence]) - 1, -1):
            if _is_word(units[other]) and found < 2:
                before, found = before * 31 + (units[other] >> TERM_SHIFT), found + 1
                phrase_start = tokens.start[other] if found == 1 else phrase_start
        after = 0
        for other in range(token + 1, min(token + _REACH, first_token[sentence + 1])):
            if ends_clause(chars, tokens, other - 1):
                break
            if _is_word(units[other]):
                after, phrase_start, phrase_end = _small(units[other] >> TERM_SHIFT), start, tokens.end[other]
                break
        at = FIGURE_WORDS * i
        out[at] = np.float32(figures.value[figure]).view(np.int32)
        out[at + 1] = np.float32(figures.slack[figure]).view(np.int32)
        out[at + 2] = (
            (_small(before) if found else 0) << BEFORE_SHIFT
            | after << AFTER_SHIFT
            | figures.unit[figure] << UNIT_SHIFT
            | units[token] & 3 << ZONE_SHIFT
            | figures.kind[figure]
        )
        at = PLACE_WORDS * i
        places[at], places[at + 1] = phrase_start - origin, phrase_end - origin
        places[at + 2], places[at + 3] = start - origin, end - origin
