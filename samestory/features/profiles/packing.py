"""Put a batch's profiles together."""

from typing import NamedTuple

import numpy as np

from samestory.features.batch import HAN, SPEECH, TIME, WORD, FactTable, Text, Tokens
from samestory.features.characters import widen
from samestory.features.developments import development_table, developments_in
from samestory.features.profiles import layout as at
from samestory.features.profiles.clauses import read_clauses
from samestory.features.profiles.figures import write_figures
from samestory.features.profiles.layout import bloom_place, count_bits, section, weight_of, zone_of
from samestory.features.profiles.terms import LEVELS, MOST_TERMS, pick_terms
from samestory.features.profiles.units import is_term
from samestory.kernels import I32, I64, U32, inner, kernel, stir

_MOST_MENTIONS = 16
_OPENING = 120  # Tokens. Further down, a death or an arrest is mostly background.
_FIRST_LETTERS = 4
_MOST_HEADLINE_GRAMS = 48
# A flash's filter is wrong for one gram in twenty-five. A long article's is smaller for its size, and wrong for one
# in five: there, whole clauses are what matters. Twelve bits of a gram choose its word.
_BITS_EARLY, _EARLY_GRAMS, _BITS_LATE = 10, 200, 2.5
_FEWEST_WORDS, _MOST_WORDS = 16, 4096


class Profiles(NamedTuple):
    """An article without one token has an empty profile."""

    words: I32
    first_word: I64


def pack(text: Text, tokens: Tokens, facts: FactTable, units: I32, headers: I32, vectors: I32) -> Profiles:
    """`headers` has each article's header as far as the caller knows it, and `vectors` its two vectors as words."""
    size = len(headers)
    room = size * (at.HEADER + vectors.shape[1] + 2 * at.LETTER_WORDS + MOST_TERMS + _MOST_MENTIONS + 2 * _FEWEST_WORDS)
    room += 3 * len(text.chars) + (1 + at.CLAUSE_WORDS) * len(units) + 7 * len(facts.figures.kind)
    profiles = Profiles(np.empty(room, np.int32), np.zeros(size + 1, np.int64))
    _pack(text, tokens, facts, units, headers, vectors, development_table(), profiles)
    return profiles._replace(words=profiles.words[: profiles.first_word[-1]])


@kernel
def _pack(
    text: Text,
    tokens: Tokens,
    facts: FactTable,
    units: I32,
    headers: I32,
    vectors: I32,
    developments: I64,
    out: Profiles,
) -> None:
    room = np.empty(LEVELS + 64 + 5 * len(units), np.int32)
    grams = np.empty(2 * len(text.chars), np.int32)
    hashes, places = np.empty(len(units), np.int32), np.empty(at.CLAUSE_WORDS * len(units), np.int32)
    for article in range(len(headers)):
        bounds = tokens.first_token[text.first_sentence[article] : text.first_sentence[article + 1] + 1]
        profile = out.words[out.first_word[article] :]
        out.first_word[article + 1] = out.first_word[article]
        _copy(headers[article], profile)
        _copy(vectors[article], profile[at.HEADER :])
        profile[at.HEADLINE_VECTOR], profile[at.VECTOR] = at.HEADER, at.HEADER + vectors.shape[1] // 2
        profile[at.LETTERS] = at.HEADER + vectors.shape[1]
        profile[at.TERMS] = profile[at.LETTERS] + 2 * at.LETTER_WORDS
        _write_letters(text.chars, tokens, units, bounds, section(profile, at.LETTERS))
        terms = pick_terms(units[bounds[0] : bounds[-1]], room, profile[profile[at.TERMS] :])
        if bounds[0] == bounds[-1]:
            continue
        count, clauses = read_clauses(text.chars, tokens, bounds, units, facts.cue, facts.alias, grams, hashes, places)
        figures = facts.figures.first_figure[article + 1] - facts.figures.first_figure[article]
        profile[at.MENTIONS] = profile[at.TERMS] + terms
        profile[at.SQUARE] = _square(section(profile, at.TERMS))
        profile[at.FIGURES] = profile[at.MENTIONS] + _write_mentions(facts, article, profile[profile[at.MENTIONS] :])
        _lay_out(profile, figures, clauses, grams[:count])
        figure_places = section(profile, at.FIGURE_PLACES)
        write_figures(
            text.chars, tokens, bounds, units, facts.figures, article, section(profile, at.FIGURES), figure_places
        )
        _place_figures(places[: at.CLAUSE_WORDS * clauses], figure_places)
        _copy(hashes[:clauses], section(profile, at.CLAUSES))
        _copy(places[: at.CLAUSE_WORDS * clauses], section(profile, at.CLAUSE_PLACES))
        _copy(grams[:count], profile[profile[at.HEADLINE] :])
        profile[at.FILL] = _fill_bloom(grams[:count], section(profile, at.BLOOM))
        profile[at.LENGTH], profile[at.EVENT_DAY] = count, facts.claims.day[article]
        profile[at.FLAGS] |= _flags(text, tokens, facts, units, bounds, article)
        stems = tokens.stem[bounds[0] : bounds[-1]]
        early = developments_in(developments, stems[:_OPENING])
        profile[at.DEVELOPMENTS] = early << 16 | early | developments_in(developments, stems[_OPENING:])
        out.first_word[article + 1] += profile[at.END]


@inner
def _copy(words: I32, out: I32) -> None:
    for i in range(len(words)):
        out[i] = words[i]


@inner
def _square(terms: I32) -> int:
    square = 1e-9
    for term in terms:
        square += weight_of(term) ** 2
    return np.float32(square).view(np.int32)  # type: ignore[return-value]


@inner
def _write_letters(chars: U32, tokens: Tokens, units: I32, bounds: I32, out: I32) -> None:
    """A bit for each Chinese character, which short forms and rewordings keep, and for each word's first letters."""
    for i in range(len(out)):
        out[i] = 0
    for token in range(bounds[0], bounds[-1]):
        zone, kind, start = zone_of(units[token]), tokens.kind[token], tokens.start[token]
        if zone == at.IN_BODY:
            break
        if is_term(units[token]) and kind in (HAN, WORD):
            end, key = tokens.end[token] if kind == HAN else min(tokens.end[token], start + _FIRST_LETTERS), 0
            for i in range(start, end):
                key = stir(key * (kind == WORD), widen(chars[i]))
                if kind == HAN or i == end - 1:
                    bit = (key >> 32 & 0xFFFFFF) * 32 * at.LETTER_WORDS >> 24
                    out[bit >> 5] |= (zone == at.IN_HEADLINE) << (bit & 31)
                    out[at.LETTER_WORDS + (bit >> 5)] |= 1 << (bit & 31)


@inner
def _write_mentions(facts: FactTable, article: int, out: I32) -> int:
    mentions, count = facts.mentions, 0
    for mention in range(mentions.first_mention[article], mentions.first_mention[article + 1]):
        if mentions.role[mention] <= TIME and count < _MOST_MENTIONS:
            key = mentions.key[mention]
            out[count] = (key ^ key >> 32) << 3 | mentions.role[mention]
            count += 1
    return count


@inner
def _lay_out(profile: I32, figures: int, clauses: int, grams: I32) -> None:
    headline = 0
    while headline < min(len(grams), _MOST_HEADLINE_GRAMS) and zone_of(grams[headline]) == at.IN_HEADLINE:
        headline += 1
    bits = _BITS_LATE * len(grams) + (_BITS_EARLY - _BITS_LATE) * min(len(grams), _EARLY_GRAMS)
    profile[at.CLAUSES] = profile[at.FIGURES] + at.FIGURE_WORDS * figures
    profile[at.BLOOM] = profile[at.CLAUSES] + clauses
    profile[at.HEADLINE] = profile[at.BLOOM] + min(_MOST_WORDS, max(_FEWEST_WORDS, int(bits) // 32))
    profile[at.BODY] = profile[at.HEADLINE] + headline
    profile[at.CLAUSE_PLACES] = profile[at.HEADLINE] + len(grams)
    profile[at.FIGURE_PLACES] = profile[at.CLAUSE_PLACES] + at.CLAUSE_WORDS * clauses
    profile[at.END] = profile[at.FIGURE_PLACES] + at.PLACE_WORDS * figures


@inner
def _place_figures(clause_places: I32, figure_places: I32) -> None:
    figure = 0
    for clause in range(0, len(clause_places), at.CLAUSE_WORDS):
        while figure < len(figure_places) and figure_places[figure + 2] < clause_places[clause + 3]:
            figure += at.PLACE_WORDS
        clause_places[clause + 1] = figure // at.PLACE_WORDS


@inner
def _fill_bloom(grams: I32, bloom: I32) -> int:
    """Return the number of bits set."""
    for i in range(len(bloom)):
        bloom[i] = 0
    for gram in grams:
        word, bits = bloom_place(gram, len(bloom))
        bloom[word] |= bits
    total = 0
    for word in bloom:
        total += count_bits(word & 0xFFFFFFFF)
    return total


@inner
def _flags(text: Text, tokens: Tokens, facts: FactTable, units: I32, bounds: I32, article: int) -> int:
    claims = facts.claims
    flags = claims.stage[article] << at.STAGE_SHIFT | (claims.direction[article] + 1) << at.DIRECTION_SHIFT
    flags |= at.NEGATED * claims.negated[article] | at.RETRACTS * claims.retracts[article]
    flags |= at.ROUNDUP * claims.roundup[article] | at.NAMED * claims.named[article]
    chinese = 0
    for token in range(bounds[0], bounds[-1]):
        if zone_of(units[token]) == at.IN_BODY:
            break
        chinese += 2 * (tokens.kind[token] == HAN) - (tokens.kind[token] == WORD)
        speaks = facts.cue[token] & SPEECH or text.chars[tokens.start[token]] == ord(":")
        flags |= at.QUOTES if speaks and zone_of(units[token]) == at.IN_HEADLINE else 0
    return flags | at.CHINESE * (chinese > 0) | at.TITLED * (bounds[1] > bounds[0])  # type: ignore[no-any-return]
