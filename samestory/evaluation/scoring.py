"""Scores with their intervals, for the engine and for a baseline at its best thresholds."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from samestory.evaluation.metrics import Tally, intervals, pool, scores
from samestory.evaluation.results import Score, Sweep

# Steps of 0.01, and finer ones near 0, where the MinHashes of independent reports lie.
_THRESHOLDS = sorted({step / 100 for step in range(102)} | {step / 400 for step in range(40)})
# These are parts or costs of another metric, and are given at its threshold. At their own they would be 0.
_FOLLOWS = {
    "missed": "alert_errors",
    "repeated": "alert_errors",
    "buried_pct": "duplicate_f1",
    "buried_updates_pct": "duplicate_f1",
}


class Best(NamedTuple):
    threshold: float
    tally: Tally


def with_intervals(tallies: Sequence[Tally], groups: Sequence[Hashable]) -> dict[str, Score]:
    tally = pool(tallies)
    bounds = intervals(tally, groups)
    return {
        name: Score(value=value, low=bounds[name][0], high=bounds[name][1]) for name, value in scores(tally).items()
    }


def in_hindsight(sweep: Sweep) -> dict[str, Best]:
    """For each metric, the threshold that is best on this very file."""
    swept = {threshold: scores(sweep(threshold)) for threshold in _THRESHOLDS}

    def best(metric: str) -> Best:
        threshold = (min if metric == "alert_errors" else max)(swept, key=lambda threshold: swept[threshold][metric])
        return Best(threshold, sweep(threshold))

    return {metric: best(_FOLLOWS.get(metric, metric)) for metric in swept[0]}


def at_their_best(files: Sequence[dict[str, Best]], groups: Sequence[Hashable]) -> dict[str, Score]:
    """A baseline's scores over the files together, each file at its own threshold."""
    found = {}
    for metric in files[0]:
        found[metric] = with_intervals([file[metric].tally for file in files], groups)[metric]
        found[metric].thresholds = [file[metric].threshold for file in files]
    return found
