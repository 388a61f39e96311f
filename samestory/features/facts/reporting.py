"""A table of facts in the words of its articles."""

from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np

from samestory.features.batch import (
    ACTION,
    CAUSE,
    NO_DAY,
    PLACE,
    QUANTITY,
    STAGES,
    TIME,
    FactTable,
    Figures,
    Text,
)
from samestory.features.characters import to_string
from samestory.features.facts.lexicon import UNIT_NAMES, place_names
from samestory.kernels import I32, I64, kernel

# A table or a list of prices may be one sentence.
_MOST_FIGURES = 8
_EPOCH = date(1970, 1, 1).toordinal()


def report(text: Text, table: FactTable) -> list[dict[str, Any]]:
    """Each article's `decision.Facts`, as a plain dict."""
    shown, mentions, claims = to_string(text.shown), table.mentions, table.claims
    phrases = [shown[start:end] for start, end in zip(mentions.start.tolist(), mentions.end.tolist(), strict=True)]
    roles, bounds = mentions.role.tolist(), mentions.first_mention.tolist()
    figures, first_figure = _leading_figures(shown, text, table.figures)
    keys, places, reports = mentions.key.tolist(), place_names(), []
    columns = zip(claims.stage.tolist(), claims.negated.tolist(), claims.day.tolist(), strict=True)
    for article, (stage, negated, day) in enumerate(columns):
        who: dict[int, str] = {}
        where: list[str] = []
        what = when = why = None
        for mention in range(bounds[article], bounds[article + 1]):
            role, phrase = roles[mention], phrases[mention]
            if role < PLACE:
                if who.get(keys[mention], "A").isupper():  # A headline's CAPITALS give way to prose.
                    who[keys[mention]] = phrase if role else places.get(phrase.lower(), phrase)
            elif role == PLACE:
                where.append(places.get(phrase.lower(), phrase))
            elif role == ACTION:
                what = phrase
            elif role == TIME:
                when = _iso_date(day) or phrase
            elif role == CAUSE:
                why = phrase
        reports.append(
            {
                "who": list(dict.fromkeys(who.values())),
                "what": what,
                "when": when,
                "where": where,
                "why": why,
                "figures": figures[first_figure[article] : first_figure[article + 1]],
                "stage": STAGES[stage],
                "negated": negated,
            }
        )
    return reports


@lru_cache(1024)
def _iso_date(day: int) -> str | None:
    known = day != NO_DAY and 1 <= day + _EPOCH <= date.max.toordinal()
    return date.fromordinal(day + _EPOCH).isoformat() if known else None


def _leading_figures(shown: str, text: Text, figures: Figures) -> tuple[list[dict[str, Any]], list[int]]:
    chosen, first = np.empty(len(figures.kind), np.int64), np.zeros(len(figures.first_figure), np.int64)
    _choose(text.first_char, text.first_sentence, figures, chosen, first)
    chosen = chosen[: first[-1]]
    columns = (column[chosen].tolist() for column in (figures.start, figures.end, figures.value, figures.unit))
    return [
        {"text": shown[start:end], "value": value, "unit": UNIT_NAMES[unit]}
        for start, end, value, unit in zip(*columns, strict=True)
    ], first.tolist()


@kernel
def _choose(first_char: I32, first_sentence: I32, figures: Figures, chosen: I64, first: I64) -> None:
    """The quantities of the title and the two sentences after it, each once."""
    count = 0
    for article in range(len(first) - 1):
        end = first_char[min(first_sentence[article] + 3, first_sentence[article + 1])]
        for figure in range(figures.first_figure[article], figures.first_figure[article + 1]):
            if figures.start[figure] >= end or count - first[article] == _MOST_FIGURES:
                break
            new = figures.kind[figure] == QUANTITY
            for earlier in range(first[article], count):
                other = chosen[earlier]
                new = new and (
                    figures.value[other] != figures.value[figure] or figures.unit[other] != figures.unit[figure]
                )
            if new:
                chosen[count] = figure
                count += 1
        first[article + 1] = count
