"""Judging triplets: is B or C closer to A? The answer is the one that `similar` would list first."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from samestory.detector import Detector
from samestory.evaluation.baselines import likeness
from samestory.evaluation.labelled import Labelled
from samestory.evaluation.metrics import tally_choices
from samestory.evaluation.results import Judged, Mistake, Sweep, headline
from samestory.settings import Settings
from samestory.tracing import Archive
from samestory.tracing.similar import closeness


def judge(data: Labelled, settings: Settings) -> Judged:
    with Detector(settings) as detector, Archive(detector=detector) as archive:
        archive.add(data.articles)
        scores = [closeness(archive.collection, detector, a, others) for (a, *others), _, _ in data.examples]
    right = _right(data, [b - c for b, c in scores])
    mistakes = [
        Mistake(
            kind="farther one chosen",
            place=place,
            article=headline(a),
            other=headline(b if label["closer"] == "B" else c),
        )
        for ((a, b, c), label, place), is_right in zip(data.examples, right, strict=True)
        if not is_right
    ]
    return Judged(tally_choices(right), [example.articles[0].text for example in data.examples], mistakes)


def sweep(data: Labelled, rows: Any, settings: Settings) -> Sweep:
    tally = tally_choices(_right(data, (likeness(rows[::3], rows[1::3]) - likeness(rows[::3], rows[2::3])).tolist()))
    return lambda threshold: tally


def _right(data: Labelled, leads_of_b: Sequence[float]) -> list[bool]:
    """A tie is wrong."""
    signs = [1 if label["closer"] == "B" else -1 for label in data.labels]
    return (np.multiply(signs, leads_of_b) > 0).tolist()  # type: ignore[no-any-return]
