"""Judging labelled pairs."""

from typing import Any

from samestory.detector import Detector
from samestory.evaluation.baselines import likeness
from samestory.evaluation.labelled import Labelled
from samestory.evaluation.metrics import Tally, same_story, tally_pairs
from samestory.evaluation.mistakes import kind_of_mistake, mistake, worst_first
from samestory.evaluation.results import Judged, Sweep
from samestory.settings import Settings


def judge(data: Labelled, settings: Settings) -> Judged:
    with Detector(settings) as detector:
        pairs = ((example.articles[0], example.articles[1]) for example in data.examples)
        decisions = [outcome.decision() for outcome in detector.compare_many(pairs)]
    mistakes = [
        mistake(kind, example, example.articles[0], decision)
        for example, decision in zip(data.examples, decisions, strict=True)
        if (kind := kind_of_mistake(not same_story(example.label), example.label.get("verdict"), decision.verdict))
    ]
    tally = tally_pairs(data.labels, [{"verdict": decision.verdict} for decision in decisions])
    return Judged(tally, range(len(decisions)), worst_first(mistakes))


def sweep(data: Labelled, rows: Any, settings: Settings) -> Sweep:
    alike, labels = likeness(rows[::2], rows[1::2]), data.labels

    def at(threshold: float) -> Tally:
        tally = tally_pairs(labels, [{"verdict": "duplicate" if is_so else "new"} for is_so in alike >= threshold])
        tally.pop("right", None)  # One threshold cannot give three verdicts.
        return tally

    return at
