"""Fit the tagger that finds names."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from samestory.article import Article
from samestory.features.batch import HAN, NO_DAY, PUNCTUATION, Text, Tokens
from samestory.features.characters import to_string
from samestory.features.cleaning import clean
from samestory.features.facts.finder import read_page
from samestory.features.facts.lexicon import load_lexicon
from samestory.features.facts.page import CUES, DATED, FIGURE, MARKET, PREDICATE, Page
from samestory.features.facts.tagger import (
    FEATURES,
    LABELS,
    ORGANISATION,
    PARTICLE,
    VERB,
    Heads,
    Tagger,
    find_heads,
)
from samestory.features.segmenting import Segmenter
from samestory.fitting.name_examples import (
    UNSURE,
    Example,
    english_company,
    labelled_examples,
    mine_companies,
    read_records,
)
from samestory.fitting.parts import fit_parts
from samestory.fitting.perceptron import Sequences, describe_heads, train
from samestory.kernels import U8, U32

_BATCH = 2048
_OPENING = 300  # Characters of a body: enough for its lead, and for the case of its headline's words.
_ANY = (1 << LABELS) - 1


def fit_tagger(data: Path, folder: Path) -> None:
    """Write a tagger into a model's `folder`, fitted on the `entities` and `corpus` folders of `data`."""
    segmenter = Segmenter()
    chinese, english = _unlabelled(data, "zh"), _unlabelled(data, "en")
    examples = [*labelled_examples(data / "entities"), *_mined_examples(chinese, english)]
    batches = list(_read(examples, segmenter))
    used = {word for _, _, tokens in batches for word in np.unique(tokens.exact[tokens.kind == HAN]).tolist()}
    parts = fit_parts((article.text for article in english), used)
    sequences = Sequences(*map(np.concatenate, zip(*(_sequences(*batch, parts) for batch in batches), strict=True)))
    Tagger(parts, train(sequences)).save(folder)


def _unlabelled(data: Path, language: str) -> list[Article]:
    """The corpora without the articles that verdicts are scored on."""
    scored = set()
    for path in (*data.glob(f"streams/{language}-*.jsonl*"), *data.glob(f"pairs/{language}-*.jsonl")):
        for record in read_records(path):
            scored |= {part.get("id") for part in (record, record.get("a", {}), record.get("b", {}))}
    return [
        Article.model_construct(title=record["title"], text=record["text"][: _OPENING if language == "zh" else 3000])
        for path in sorted(data.glob(f"corpus/{language}-*.jsonl*"))
        for record in read_records(path)
        if record["id"] not in scored and record["text"]
    ]


def _mined_examples(chinese: list[Article], english: list[Article]) -> Iterator[Example]:
    companies = mine_companies(chinese)
    openings = {name[:3] for name in companies}
    for article in chinese[::3]:
        text = f"{article.title} {article.text[:200]}"
        starts = (at for at in range(len(text)) if text[at : at + 3] in openings)
        names = {
            text[at:end]: ORGANISATION for at in starts for end in range(at + 3, at + 9) if text[at:end] in companies
        }
        yield Example(article, names, False)
    for article in english[::2]:
        if names := english_company(article):
            yield Example(Article.model_construct(title=article.title, text=article.text[:_OPENING]), names, False)


def _read(examples: list[Example], segmenter: Segmenter) -> Iterator[tuple[Sequence[Example], Text, Tokens]]:
    unread = iter(examples)
    while batch := list(islice(unread, _BATCH)):
        text, _ = clean([example.article for example in batch])
        yield batch, text, segmenter.tokens(text)


def _sequences(examples: Sequence[Example], text: Text, tokens: Tokens, parts: U32) -> Sequences:
    page, _ = read_page(text, tokens, np.full(len(examples), NO_DAY, np.int32), load_lexicon(None))
    heads = find_heads(text, tokens, page, parts)
    spans = heads.bounds.reshape(-1, 2)
    allowed = _unnamed(page, heads)
    folded = to_string(text.chars)
    for number, (first, stop) in enumerate(spans.tolist()):
        example = examples[number // 2]
        if example.complete:
            allowed[first:stop] = 1
        if first < stop and example.names:
            _label(example.names, folded, page, first, stop, allowed)
    within = np.concatenate([np.arange(first, stop) for first, stop in spans])
    rows = np.empty((len(within), FEATURES), np.int32)
    describe_heads(page, tokens.exact, heads, rows)
    return Sequences(rows, allowed[within], spans[:, 1] - spans[:, 0])


def _unnamed(page: Page, heads: Heads) -> U8:
    """The labels that each token may have where nobody has said: plain words are no name."""
    plain = (page.marks & (CUES | PREDICATE | DATED | MARKET) != 0) & (page.end - page.start > 1) & (page.kind == HAN)
    plain |= (page.marks & FIGURE != 0) & (page.kind != HAN)
    plain |= (page.kind == PUNCTUATION) & np.isin(page.chars[page.start], [*map(ord, ",:;。、!?<>")])
    plain |= np.isin(heads.part, (VERB, PARTICLE)) & (page.end - page.start > 1) & (heads.case == 0)
    return np.where(plain, 1, _ANY).astype(np.uint8)


def _label(names: dict[str, int], folded: str, page: Page, first: int, stop: int, allowed: U8) -> None:
    """A token belongs to the name that holds its middle."""
    kinds = {name.lower().translate({0xFF08: "(", 0xFF09: ")"}): kind for name, kind in names.items()}
    middles = (page.start[first:stop] + page.end[first:stop] - 1) // 2
    opening, passage = int(page.start[first]), folded[page.start[first] : page.end[stop - 1]]
    for name in sorted(kinds, key=len):
        at = passage.find(name)
        while at >= 0:
            end = at + len(name)
            if not (name.isascii() and re.search("[a-z]", passage[max(at - 1, 0) : at] + passage[end : end + 1])):
                low, high = first + np.searchsorted(middles, (opening + at, opening + end))
                if kinds[name] == UNSURE:
                    allowed[low:high] = _ANY
                elif low < high:
                    allowed[low:high], allowed[low] = 1 << 2 * kinds[name], 1 << 2 * kinds[name] - 1
                    if high < stop:
                        allowed[high] &= ~np.uint8(1 << 2 * kinds[name])
                        allowed[high] = allowed[high] or 1
            at = passage.find(name, end)
