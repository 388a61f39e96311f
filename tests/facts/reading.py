"""Articles to their facts, for the tests of this folder."""

from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np

from samestory.article import Article
from samestory.features.batch import NO_DAY, SUBJECT, Claims
from samestory.features.characters import to_string
from samestory.features.cleaning import clean
from samestory.features.facts import FactFinder, report
from samestory.features.facts.lexicon import UNIT_NAMES
from samestory.features.segmenting import Segmenter
from samestory.model import DEFAULT_FOLDER

MONDAY = date(2026, 3, 9)


class Figure(NamedTuple):
    kind: int
    value: float
    unit: str
    slack: float
    text: str


class Read(NamedTuple):
    facts: dict
    mentions: list  # Of role, text and key.
    figures: list
    claims: Claims

    def texts(self, role):
        return [text for own, text, _ in self.mentions if own == role]

    def keys(self, *roles):
        return {key for role, _, key in self.mentions if role in roles}

    @property
    def subject(self):
        return "".join(self.texts(SUBJECT))


@cache
def default_finder():
    return FactFinder(DEFAULT_FOLDER)


def read_many(articles, finder=None, today=MONDAY):
    text, _ = clean(articles)
    days = np.full(len(articles), (today - date(1970, 1, 1)).days if today else NO_DAY, np.int32)
    table = (finder or default_finder()).find(text, Segmenter().tokens(text), days)
    shown, m, f = to_string(text.shown), table.mentions, table.figures
    return [
        Read(
            facts,
            [(m.role[i], shown[m.start[i] : m.end[i]], m.key[i]) for i in range(*m.first_mention[n : n + 2])],
            [
                Figure(f.kind[i], f.value[i], UNIT_NAMES[f.unit[i]], f.slack[i], shown[f.start[i] : f.end[i]])
                for i in range(*f.first_figure[n : n + 2])
            ],
            Claims(*(column[n].item() for column in table.claims)),
        )
        for n, facts in enumerate(report(text, table))
    ]


def read(title, text="", finder=None, today=MONDAY):
    return read_many([Article(title=title, text=text)], finder, today)[0]
