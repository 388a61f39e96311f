"""What each token stands for: a word, a listed name, a figure, or nothing."""

import numpy as np

from samestory.features.batch import (
    CLOCK,
    DAY,
    IDENTIFIER,
    NAME,
    ORDINAL,
    PERIOD,
    PLACE,
    PUNCTUATION,
    STOP,
    SUBJECT,
    WORD,
    FactTable,
    Figures,
    Mentions,
    Text,
    Tokens,
)
from samestory.features.characters import widen
from samestory.features.developments import developments_in
from samestory.features.profiles.layout import (
    AS_DATE,
    AS_FIGURE,
    AS_IDENTIFIER,
    AS_NAME,
    AS_PLACE,
    AS_SUBJECT,
    FIRST_HASHED_ID,
    IDF_SHIFT,
    IDF_STEPS,
    IN_BODY,
    IN_HEADLINE,
    IN_LEAD,
    TERM_SHIFT,
    ZONE_SHIFT,
    role_of,
    zone_of,
)
from samestory.kernels import F32, I32, I64, inner, kernel, mix

# In tokens. A first sentence that stands in for a missing title is its headline up to here.
_LONGEST_HEADLINE = 32
# The lead ends with the sentence that holds this token of the text, and in any case at twice as many.
_LEAD = 40
# A listed name is one term however it is spelt, so its weight cannot come from its spelling.
_LISTED_IDF = 5.0
_HASHED_IDS = 2**20 - FIRST_HASHED_ID


@kernel
def find_units(
    text: Text, tokens: Tokens, ids: I32, idf: F32, rare_idf: float, facts: FactTable, developments: I64
) -> I32:
    """By token: a term with a count of one. It is the zone alone for a token that stands for nothing of its own."""
    units = np.zeros(len(ids), np.int32)
    for article in range(len(text.first_sentence) - 1):
        title, stop = text.first_sentence[article], text.first_sentence[article + 1]
        first, end = widen(tokens.first_token[title]), widen(tokens.first_token[stop])
        _mark_zones(tokens.first_token[title : stop + 1], units)
        for token in range(first, end):
            if facts.alias[token]:
                if token == first or facts.alias[token - 1] != facts.alias[token]:
                    units[token] |= _term(_hashed(facts.alias[token]), _LISTED_IDF)
            elif tokens.kind[token] != PUNCTUATION and not _is_stop_word(text, tokens, facts.cue, token, first):
                word = widen(ids[token])
                units[token] |= _term(word, idf[word]) if word >= 0 else _term(_hashed(tokens.stem[token]), rare_idf)
                units[token] |= AS_NAME * (zone_of(units[token]) == IN_BODY and _is_proper(text, tokens, token))
                lone = tokens.end[token] == tokens.start[token] + 1 and tokens.kind[token] == WORD
                units[token] |= AS_IDENTIFIER * (lone and zone_of(units[token]) == IN_HEADLINE)  # As in "Model Y".
        _mark_roles(tokens.start[first:end], tokens.end[first:end], facts.mentions, article, units[first:end])
        _mark_figures(tokens, first, end, facts.figures, article, developments, units)
    return units


@inner
def _is_stop_word(text: Text, tokens: Tokens, cue: I32, token: int, first: int) -> bool:
    """Not in capitals right after a word that is not: "Windows ME", "a new IT system"."""
    start, last = tokens.start[token], tokens.end[token] - 1
    capitals = last > start > tokens.start[first] + 1 and text.shown[last] != text.chars[last] < 0x80
    return bool(cue[token] & STOP and not (capitals and ord("a") <= text.shown[start - 2] <= ord("z")))


@inner
def _is_proper(text: Text, tokens: Tokens, token: int) -> bool:
    """A capitalised word after another word. The tagger reads no further than the lead."""
    start, last = tokens.start[token], tokens.end[token] - 1
    capitalised = text.shown[start] != text.chars[start] and text.shown[last] == text.chars[last]
    return bool(capitalised and tokens.kind[token] == WORD == tokens.kind[token - 1])


@inner
def _hashed(key: int) -> int:
    return FIRST_HASHED_ID + (((key >> 20) & 0xFFFFFFFF) * _HASHED_IDS >> 32)


@inner
def _term(number: int, idf: float) -> int:
    return number << TERM_SHIFT | min(15, max(1, int(idf * IDF_STEPS + 0.5))) << IDF_SHIFT


@inner
def is_term(unit: int) -> bool:
    return unit >> IDF_SHIFT != 0


@inner
def _mark_zones(first_token: I32, units: I32) -> None:
    first, text, end = first_token[0], first_token[1], first_token[-1]
    headline_end = min(text, first + 2 * _LONGEST_HEADLINE)
    if text == first and len(first_token) > 2:
        headline_end = min(first_token[2], first + _LONGEST_HEADLINE)
    lead_end = end
    for sentence in range(2, len(first_token)):
        if first_token[sentence] >= text + _LEAD:
            lead_end = first_token[sentence]
            break
    for token in range(first, min(lead_end, text + 2 * _LEAD)):
        units[token] = (IN_HEADLINE if token < headline_end else IN_LEAD) << ZONE_SHIFT


@inner
def _mark_roles(start: I32, end: I32, mentions: Mentions, article: int, units: I32) -> None:
    for mention in range(mentions.first_mention[article], mentions.first_mention[article + 1]):
        kind = mentions.role[mention]
        role = AS_SUBJECT if kind == SUBJECT else AS_IDENTIFIER if kind == IDENTIFIER else 0
        role = AS_NAME if kind == NAME else AS_PLACE if kind == PLACE else role
        for token in range(len(units) if role else 0):
            if start[token] >= mentions.end[mention]:
                break
            if end[token] > mentions.start[mention] and role > role_of(units[token]):
                units[token] += role - role_of(units[token])


@inner
def _mark_figures(
    tokens: Tokens, token: int, stop: int, figures: Figures, article: int, developments: I64, units: I32
) -> None:
    """A figure's first token stands for its value, so that 1.2亿 and 12000万 are one term. "3 dead" keeps its word."""
    for figure in range(figures.first_figure[article], figures.first_figure[article + 1]):
        while token < stop and tokens.end[token] <= figures.start[figure]:
            token += 1
        kind, value = figures.kind[figure], figures.value[figure]
        key = mix(widen(kind), widen(np.float32(value).view(np.int32)))
        term = _term(_hashed(key), _figure_idf(kind, value))
        while token < stop and tokens.start[token] < figures.end[figure]:
            if term or not developments_in(developments, tokens.stem[token : token + 1]):
                dated = kind in (DAY, CLOCK, PERIOD)
                units[token] = term | (units[token] & 3 << ZONE_SHIFT) | (AS_DATE if dated else AS_FIGURE)
            term = 0
            token += 1


@inner
def _figure_idf(kind: int, value: float) -> float:
    """Each significant digit makes a chance match several times rarer."""
    if kind == PERIOD:
        return 2.0
    if kind in (DAY, ORDINAL):
        return 4.0
    if kind == CLOCK:
        return 6.0
    size = abs(value)
    if not 1e-9 < size < 1e18:
        return 2.0
    digits, count = int(size * 10.0 ** (5 - np.floor(np.log10(size))) + 0.5), 6
    while count > 1 and digits % 10 == 0:
        digits, count = digits // 10, count - 1
    return 1.5 + 2 * min(count, 4)
