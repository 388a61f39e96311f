"""Judging a labelled stream."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from samestory.decision import Decision
from samestory.detector import Detector
from samestory.evaluation.baselines import nearest_earlier
from samestory.evaluation.labelled import Labelled
from samestory.evaluation.metrics import Tally, firsts, tally_stream
from samestory.evaluation.mistakes import MISFILED, REPEATED, kind_of_mistake, mistake, worst_first
from samestory.evaluation.results import Judged, Mistake, Sweep
from samestory.settings import Settings


def judge(data: Labelled, settings: Settings) -> Judged:
    stories = [label["story"] for label in data.labels]
    decisions: list[Decision] = []
    story_of: dict[int | None, str] = {}  # The labelled story, by sequence.
    recalled = []
    with Detector(settings) as detector:
        for article, story in zip(data.articles, stories, strict=True):
            (candidates,) = detector.candidates([article])
            decisions.append(decision := detector.add(article))
            # A replay needs no recall: its earlier self is found by identity.
            seen = [decision.sequence, *(candidate.sequence for candidate in candidates)]
            recalled.append(any(story_of.get(sequence) == story for sequence in seen))
            story_of.setdefault(decision.sequence, story)
    tally = tally_stream(data.labels, [{"verdict": d.verdict, "story": d.story} for d in decisions])
    tally["followers"] = 1.0 - np.array(firsts(stories))
    tally["recalled"] = tally["followers"] * recalled
    return Judged(tally, stories, worst_first(list(_mistakes(data, decisions))))


def sweep(data: Labelled, rows: Any, settings: Settings) -> Sweep:
    """An article joins the story of its most alike earlier one, if that is alike enough."""
    dates = (article.published for article in data.articles)
    times = [date.replace(tzinfo=date.tzinfo or settings.timezone).timestamp() if date else np.nan for date in dates]
    nearest, best = nearest_earlier(rows, np.array(times), settings.window.total_seconds())
    labels, neighbours = data.labels, nearest.tolist()

    def at(threshold: float) -> Tally:
        decisions: list[dict[str, str]] = []
        for place, joins in enumerate((best >= threshold).tolist()):
            story = decisions[neighbours[place]]["story"] if joins else str(place)
            decisions.append({"verdict": "duplicate" if joins else "new", "story": story})
        return tally_stream(labels, decisions)

    return at


def _mistakes(data: Labelled, decisions: list[Decision]) -> Iterator[Mistake]:
    articles, labels = data.articles, data.labels
    places: dict[tuple[str | None, str | None], int] = {}  # By source and id.
    latest: dict[str, int] = {}  # By labelled story.
    for place, (example, decision) in enumerate(zip(data.examples, decisions, strict=True)):
        story = example.label["story"]
        other = places.get((decision.match.source, decision.match.id)) if decision.match else None
        kind = kind_of_mistake(story not in latest, example.label.get("verdict"), decision.verdict)
        if kind == REPEATED:
            other = latest[story]
        elif not kind and decision.verdict != "new" and other is not None and labels[other]["story"] != story:
            kind = MISFILED
        if kind:
            yield mistake(kind, example, None if other is None else articles[other], decision)
        places[decision.source, decision.id] = latest[story] = place
