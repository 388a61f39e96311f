"""Fit the tagger that finds names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from samestory.article import Article
from samestory.features.batch import HAN, NO_DAY, NUMBER, PUNCTUATION, STOP, WORD, Text, Tokens
from samestory.features.characters import to_string
from samestory.features.cleaning import clean
from samestory.features.facts.finder import read_page
from samestory.features.facts.heads import CAPITALS, LOWER, NOUN, PARTICLE, Heads, find_heads
from samestory.features.facts.lexicon import Lexicon, load_lexicon
from samestory.features.facts.page import (
    ALIASED,
    CLAUSE,
    CUES,
    DATED,
    FIGURE,
    JOINED,
    LISTED_PLACE,
    MARKET,
    PREDICATE,
    SUFFIX,
    TITLE,
    Page,
)
from samestory.features.facts.tagger import FEATURES, LABELS, LOCATION, ORGANISATION, PERSON, Tagger
from samestory.features.segmenting import Segmenter
from samestory.fitting.mining import ORGANISATION_OR_PERSON, SURNAME, Example, mine
from samestory.fitting.parts import fit_parts
from samestory.fitting.perceptron import Sequences, describe_heads, train
from samestory.kernels import U8, U32, Bools

_BATCH = 2048
# Sets of labels, a bit for each.
_NONE, _ANY = 1, (1 << LABELS) - 1
_OPENS = {kind: 1 << 2 * kind - 1 for kind in (ORGANISATION, PERSON, LOCATION)}
_OPENS[ORGANISATION_OR_PERSON] = _OPENS[ORGANISATION] | _OPENS[PERSON]
_OPENS[SURNAME] = _OPENS[PERSON] * 3
_CONTINUES = sum(1 << 2 * kind for kind in (ORGANISATION, PERSON, LOCATION))
_NAME_REACH = 2  # A common word this near to an odd one may belong to its name: 奥比中光, 中央商场.
_BODY_REACH = 4  # Likewise the words before 协会 or 公司.
_REPEATS = 3  # Of each fully labelled example, which would otherwise be a tenth of the whole.
_BRACKETS = str.maketrans("（）", "()")


def fit_tagger(labelled: Iterable[Example], articles: Iterable[Article], folder: Path) -> None:
    """Write a tagger into a model's `folder`, fitted on `labelled` examples and on unlabelled `articles`."""
    news = list(articles)
    batches = list(_read([*list(labelled) * _REPEATS, *mine(news)], Segmenter()))
    used = {word for _, _, tokens in batches for word in np.unique(tokens.exact[tokens.kind == HAN]).tolist()}
    parts, lexicon = fit_parts((article.text for article in news), used), load_lexicon(None)
    sequences = [_sequences(*batch, parts, lexicon) for batch in batches]
    Tagger(parts, train(Sequences(*map(np.concatenate, zip(*sequences, strict=True))))).save(folder)


def _read(examples: list[Example], segmenter: Segmenter) -> Iterator[tuple[Sequence[Example], Text, Tokens]]:
    unread = iter(examples)
    while batch := list(islice(unread, _BATCH)):
        text, _ = clean([example.article for example in batch])
        yield batch, text, segmenter.tokens(text)


def _sequences(examples: Sequence[Example], text: Text, tokens: Tokens, parts: U32, lexicon: Lexicon) -> Sequences:
    whole, _ = read_page(text, tokens, np.full(len(examples), NO_DAY, np.int32), lexicon)
    page, heads = find_heads(text, tokens, whole, parts)
    allowed, named = np.full(len(page.start), _ANY, np.uint8), np.zeros(len(page.start), np.bool_)
    complete, folded = np.zeros_like(named), to_string(text.chars)
    for span, (first, stop) in enumerate(pairwise(heads.first_token.tolist())):
        example = examples[span // 2]
        complete[first:stop] = example.complete
        for low, high, kind in _spans(example.names, folded, page, first, stop):
            while kind == ORGANISATION and not example.complete and high < stop and page.marks[high] & SUFFIX:
                high += 1
            named[low:high], allowed[low:high] = True, _OPENS[kind] << 1 & _CONTINUES if kind else _ANY
            allowed[low] = _OPENS.get(kind, _ANY)
    allowed[~named] = np.where(complete, _NONE, _unlabelled(page, heads, named))[~named]
    allowed[np.roll(named & (allowed != _ANY), 1) & ~named & (allowed != _NONE)] &= _ANY ^ _CONTINUES
    count = heads.first_token[-1]
    rows = np.empty((count, FEATURES), np.int32)
    describe_heads(page, heads, rows)
    return Sequences(rows, allowed[:count], np.diff(heads.first_token).astype(np.int64))


def _unlabelled(page: Page, heads: Heads, named: Bools) -> U8:
    """The labels that each token may have where nobody has said."""
    marks, chinese, long = page.marks, page.kind == HAN, page.end - page.start > 1
    common = (heads.part >= NOUN) & (heads.part <= PARTICLE)
    listed = marks & ALIASED != 0
    cue = marks & (CUES | PREDICATE | DATED | MARKET | TITLE) != 0
    pause = (page.kind == PUNCTUATION) & ~np.isin(page.chars[page.start], [*map(ord, "()·-.&*'")])
    plain = pause | (chinese & long & cue & (marks & SUFFIX == 0)) | (marks & FIGURE != 0) | (page.kind == NUMBER)
    plain |= chinese & ~long & cue & (np.roll(named, 1) | (marks & STOP != 0) & np.roll(long & ~named, -1))
    plain |= (page.kind == WORD) & (heads.case == LOWER) & (marks & STOP == 0)
    plain |= (page.kind == WORD) & (heads.case == CAPITALS) & (np.roll(chinese, 1) | (np.roll(page.kind, 2) == NUMBER))
    odd = ~plain & ~named & (page.kind <= WORD) & ~(common & long & chinese) & ~(marks & STOP != 0)
    near = odd.copy()
    for _ in range(_NAME_REACH):
        near |= np.roll(near, 1) & ~plain & ~named & (marks & (CLAUSE | STOP) == 0)
    body = marks & SUFFIX != 0
    for _ in range(_BODY_REACH):
        body |= np.roll(body & (marks & CLAUSE == 0), -1) & ~plain & ~named & (marks & STOP == 0)
    plain |= chinese & ~near & ~body
    allowed = np.where(plain & ~listed, _NONE, _ANY)
    place = (marks & LISTED_PLACE != 0) & (marks & JOINED == 0)
    allowed[place] = _OPENS[LOCATION] | _OPENS[ORGANISATION] | _CONTINUES
    return allowed.astype(np.uint8)


def _spans(names: dict[str, int], folded: str, page: Page, first: int, stop: int) -> Iterator[tuple[int, int, int]]:
    """The tokens and kind of each use of a name, longer names first. A token goes where its middle lies."""
    if first == stop or not names:
        return
    middles = (page.start[first:stop] + page.end[first:stop] - 1) // 2
    opening = int(page.start[first])
    passage = folded[opening : page.end[stop - 1]]
    for name in sorted(names, key=len, reverse=True):
        spelling = name.lower().translate(_BRACKETS)
        at = passage.find(spelling)
        while at >= 0:
            end = at + len(spelling)
            if not (name.isascii() and re.search("[a-z]", passage[max(at - 1, 0) : at] + passage[end : end + 1])):
                low, high = first + np.searchsorted(middles, (opening + at, opening + end))
                passage = passage[:at] + "\0" * (end - at) + passage[end:]
                if low < high:
                    yield low, high, names[name]
            at = passage.find(spelling, end)
