"""The part of each article that names are sought in: its headline and its lead, as a page of their own.

Words that jieba made up are cut into characters there, because it often joins a name's end to the next word: 指涨.
"""

from typing import NamedTuple

import numpy as np

from samestory.features.batch import HAN, SPEECH, STOP, WORD, Text, Tokens
from samestory.features.facts.cues import mark_words
from samestory.features.facts.page import CLAUSE, COVERED_SHIFT, FIGURE, Page, is_capital, sign
from samestory.features.tokenising import hash_span
from samestory.kernels import I32, I64, U8, U32, inner, kernel

# Parts of speech. PROPER is a word that is always capitalised, or any other kind of Chinese name.
UNKNOWN, NOUN, VERB, VERBAL_NOUN, MODIFIER, PARTICLE, SURNAME, TOPONYM, INSTITUTION, PROPER, EITHER, AMOUNT = range(12)
PART_BITS = 4

# How a word is written. A word of a headline in capitals gets the case that it has in prose.
LOWER, CAPITALISED, CAPITALS, MIXED = range(4)

# A headline or lead is cut to this many tokens.
LONGEST = 64
_SHORTEST_LEAD = 16  # One of fewer tokens, such as a subheading, takes in the sentence after it.
_PROSE = 120  # How many tokens of the body are searched for a headline's word.
_LONGEST_SHORT_FORM = 4  # "Corp." ends no sentence.
_STOPS = tuple(map(ord, ",:;!?|。】—"))


class Heads(NamedTuple):
    """Runs parallel to the heads' page. Both have room left after their last token."""

    first_token: I32  # For each article, of its headline and of its lead; and one more.
    source: I64  # The token of the whole batch that this is, or is cut from.
    word: I64
    part: U8
    case: U8


def find_heads(text: Text, tokens: Tokens, whole: Page, parts: U32) -> tuple[Page, Heads]:
    """`parts` is a hash table of words and their parts of speech."""
    size = len(text.first_sentence) - 1
    room = min(len(text.chars), 2 * LONGEST * size)
    start, end, marks, alias, source, word = np.zeros((6, room), np.int64)
    kind, part, case = np.zeros((3, room), np.uint8)
    first = np.zeros(2 * size + 1, np.int32)
    page = Page(whole.chars, whole.shown, start, end, kind, marks, alias, whole.slots, whole.amounts, whole.sieve)
    heads = Heads(first, source, word, part, case)
    _find_heads(whole, tokens.exact, tokens.first_token, text.first_sentence, parts, page, heads)
    mark_words(page, first)
    return page, heads


@inner
def part_slot(parts: U32, word: int) -> tuple[int, int]:
    """Where a word's part of speech is or would go, and the fingerprint that stands above it there."""
    slot, fingerprint = word & (len(parts) - 1), (word >> 36) & 0xFFFFFFF | 1
    while parts[slot] and parts[slot] >> PART_BITS != fingerprint:
        slot = (slot + 1) & (len(parts) - 1)
    return slot, fingerprint


@inner
def is_cut(heads: Heads, token: int) -> bool:
    """Whether this token and the one before it were one word."""
    return bool(token > 0 and heads.source[token] == heads.source[token - 1])


@kernel
def _find_heads(
    whole: Page, exact: I64, first_token: I32, first_sentence: I32, parts: U32, page: Page, heads: Heads
) -> None:
    count = 0
    for article in range(len(first_sentence) - 1):
        sentence, last = first_sentence[article] + 0, first_sentence[article + 1] + 0
        if first_token[sentence + 1] == first_token[sentence] and sentence + 1 < last:
            sentence += 1  # The first sentence stands in for a title.
        first, lead = first_token[sentence] + 0, first_token[sentence + 1] + 0
        stop = lead
        while sentence + 1 < last and stop - lead < _SHORTEST_LEAD:
            sentence += 1
            stop = first_token[sentence + 1] + 0
        for side in range(2):
            opening = count
            count = _copy(whole, exact, lead if side else first, stop if side else lead, parts, page, heads, count)
            heads.first_token[2 * article + side + 1] = count
            for token in range(opening + 1, count):
                parted = heads.source[token] == first_token[sentence] and not is_cut(heads, token)
                page.marks[token] |= CLAUSE * (parted or _opens_clause(page, token, opening, count))
            if side == 0:
                _restore_case(whole, exact, lead, min(first_token[last], lead + _PROSE), heads, opening, count)


@inner
def _copy(whole: Page, exact: I64, first: int, stop: int, parts: U32, page: Page, heads: Heads, count: int) -> int:
    limit = count + LONGEST
    for token in range(first, min(stop, first + LONGEST)):
        start, end, kind, marks = whole.start[token], whole.end[token], whole.kind[token], whole.marks[token]
        word = exact[token]
        part = _part(parts, word) if kind <= WORD else UNKNOWN
        figure_end = (start + (marks >> COVERED_SHIFT) if marks >> COVERED_SHIFT else end) if marks & FIGURE else start
        doubtful = part == UNKNOWN or marks & FIGURE or (marks & SPEECH and end - start > 3)  # 某某电子公告
        step = 1 if kind == HAN and figure_end < end and doubtful else end - start
        for at in range(start, end, step):
            if count == limit:
                return count
            if step < end - start:
                word = hash_span(whole.chars, at, at + 1)
                part = _part(parts, word)
            page.start[count], page.end[count], page.kind[count] = at, at + step, kind
            page.marks[count] = FIGURE if at < figure_end else 0
            heads.source[count], heads.word[count], heads.part[count] = token, word, part
            heads.case[count] = LOWER if kind == HAN else _case(whole, token)
            if kind == WORD and part == UNKNOWN and heads.case[count] == LOWER and _is_inflected(whole, start, end):
                heads.part[count] = VERB
            count += 1
    return count


@inner
def _is_inflected(page: Page, start: int, end: int) -> bool:
    """A rare word in -es or -ed, such as "capsizes", is most often a verb."""
    return bool(end - start > 4 and page.chars[end - 2] == ord("e") and page.chars[end - 1] in (ord("s"), ord("d")))


@inner
def _part(parts: U32, word: int) -> int:
    return parts[part_slot(parts, word)[0]] & ((1 << PART_BITS) - 1)  # type: ignore[no-any-return]


@inner
def _opens_clause(page: Page, token: int, first: int, stop: int) -> bool:
    """Chinese headlines part their clauses with a space, but some writers also put one on both sides of a number."""
    before = sign(page, token - 1)
    spaced = page.end[token - 1] < page.start[token]
    if before == ord(".") and token > first + 1:
        return bool(spaced and page.end[token - 2] - page.start[token - 2] > _LONGEST_SHORT_FORM)
    if before in _STOPS:
        return not page.marks[token - 1] & FIGURE
    if not spaced:
        return False
    left, right = page.kind[token - 1] == HAN, page.kind[token] == HAN
    if before == ord("-"):
        return bool(token > first + 1 and page.end[token - 2] < page.start[token - 1])
    if not left and (right or before == ord("%")):
        other = token - 1
        while other > first and page.kind[other] != HAN and page.end[other - 1] == page.start[other]:
            other -= 1
        return bool(page.kind[other] == HAN)
    other = token
    while left and other + 1 < stop and page.kind[other] != HAN and page.end[other] == page.start[other + 1]:
        other += 1
    return bool(left and page.kind[other] == HAN)


@inner
def _case(page: Page, token: int) -> int:
    start, end, capitals = page.start[token], page.end[token], 0
    for at in range(start, end):
        capitals += is_capital(page, at)
    if capitals == 0:
        return LOWER
    if capitals == 1 and is_capital(page, start):
        return CAPITALISED
    return CAPITALS if 3 * capitals > 2 * (end - start) or page.chars[end - 1] == ord(".") else MIXED


@inner
def _restore_case(whole: Page, exact: I64, prose: int, prose_stop: int, heads: Heads, first: int, stop: int) -> None:
    """Give the words of a headline in capitals or title case the case that the body, or else usage, gives them."""
    lower, shouted, words = 0, 0, 0
    for token in range(first, stop):
        source = heads.source[token]
        if whole.kind[source] == HAN:
            return
        if whole.kind[source] == WORD and not whole.marks[source] & STOP:
            words += 1
            lower += heads.case[token] == LOWER
            shouted += heads.case[token] == CAPITALS
    if 4 * lower > words:
        return
    for token in range(first, stop):
        source = heads.source[token]
        if whole.kind[source] != WORD or (heads.case[token] >= CAPITALS and 2 * shouted <= words):
            continue
        plain = whole.marks[source] & STOP
        common = plain or NOUN <= heads.part[token] <= PARTICLE
        case = LOWER if common else CAPITALISED
        for other in range(prose, prose if plain else prose_stop):
            if exact[other] == heads.word[token]:
                case = _case(whole, other)
                break
        heads.case[token] = max(case, CAPITALISED) if token == first else case
