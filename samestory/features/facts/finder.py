"""Run the kernels of this package over a batch."""

from pathlib import Path

import numpy as np

from samestory.features.batch import Claims, FactTable, Figures, Mentions, Text, Tokens
from samestory.features.facts.cues import mark_words
from samestory.features.facts.figures import find_figures
from samestory.features.facts.heads import LONGEST, find_heads
from samestory.features.facts.lexicon import Lexicon, load_lexicon
from samestory.features.facts.mentions import MOST_MENTIONS, find_mentions
from samestory.features.facts.names import COLUMNS
from samestory.features.facts.page import CUES, Page
from samestory.features.facts.tagger import NameFinder, Tagger
from samestory.kernels import I32


class FactFinder:
    def __init__(self, model_folder: Path, aliases: Path | None = None, entities: str | None = None) -> None:
        """`entities` names a HanLP model to find names with, in place of the tagger in `model_folder`."""
        self._lexicon = load_lexicon(aliases)
        tagger = Tagger.load(model_folder)
        self._parts = tagger.parts
        self._names: NameFinder = tagger
        if entities:
            from samestory.features.facts.hanlp_names import HanlpNames

            self._names = HanlpNames.load(entities)

    def find(self, text: Text, tokens: Tokens, published_days: I32) -> FactTable:
        """`published_days` holds each article's local day since 1970, or NO_DAY."""
        whole, figures = read_page(text, tokens, published_days, self._lexicon)
        page, heads = find_heads(text, tokens, whole, self._parts)
        labels = self._names.label(page, heads)
        size = len(published_days)
        room = MOST_MENTIONS * size
        role, key, first = np.empty(room, np.uint8), np.empty(room, np.int64), np.zeros(size + 1, np.int32)
        start, end = np.empty((2, room), np.int32)
        negated, retracts, roundup, named = np.empty((4, size), np.bool_)
        stage, direction, day = np.empty(size, np.uint8), np.empty(size, np.int8), np.empty(size, np.int32)
        claims = Claims(stage, negated, direction, retracts, roundup, day, named)
        names, initials = np.empty((4 * LONGEST, COLUMNS), np.int64), np.empty(LONGEST, np.uint32)
        mentions, cue = Mentions(role, start, end, key, first), whole.marks.astype(np.int32) & CUES
        ends = tokens.first_token[text.first_sentence[1:]]
        find_mentions(
            page,
            heads,
            labels,
            whole,
            ends,
            tokens.stem,
            figures,
            published_days,
            names,
            initials,
            mentions,
            claims,
            cue,
        )
        count = first[-1]
        mentions = Mentions(role[:count], start[:count], end[:count], key[:count], first)
        return FactTable(mentions, figures, claims, cue, whole.alias)


def read_page(text: Text, tokens: Tokens, published_days: I32, lexicon: Lexicon) -> tuple[Page, Figures]:
    """What the word lists alone find: every token's marks, and the figures."""
    marks, alias = np.zeros((2, len(tokens.start)), np.int64)
    starts, ends = tokens.start.astype(np.int64), tokens.end.astype(np.int64)
    page = Page(text.chars, text.shown, starts, ends, tokens.kind, marks, alias, *lexicon)
    mark_words(page, tokens.first_token)
    room = len(text.chars)
    kind, first = np.empty(room, np.uint8), np.zeros(len(published_days) + 1, np.int32)
    value, slack = np.empty((2, room))
    unit, start, end = np.empty((3, room), np.int32)
    figures = Figures(kind, value, slack, unit, start, end, first)
    find_figures(page, tokens.first_token, text.first_sentence, published_days, figures)
    count = first[-1]
    return page, Figures(kind[:count], value[:count], slack[:count], unit[:count], start[:count], end[:count], first)
