"""From labels and decisions to scores.

Every metric is a ratio of sums over the records, so each record is tallied once, and a resample or a pool of files is
just another sum.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from samestory.kernels import F64

Record = Mapping[str, Any]
Tally = dict[str, F64]  # Each column has an entry for each record.

DEFINITIONS = {
    "alert_errors": "missed plus repeated",
    "missed": "per 100 articles: first of its story, not called new",
    "repeated": "per 100 articles: not first of its story, called new",
    "story_f1": "B-cubed F1 of the story ids",
    "same_story_f1": 'F1 of "update or duplicate"',
    "duplicate_f1": "F1 of the verdict duplicate",
    "buried_pct": "of the articles labelled new, the percentage called duplicate",
    "buried_updates_pct": "of the articles labelled update, the percentage called duplicate",
    "accuracy": "the share of answers that equal the label",
    "recall_ceiling": "of the articles not first of their story, the share with a candidate from that story",
    "sentence_f1": "F1 of the (sentence, source) links",
}
_RESAMPLES = 1_000


def score_stream(labels: Sequence[Record], decisions: Sequence[Record]) -> dict[str, float]:
    """A label has `story`, and may have `verdict`. A decision has `verdict` and `story`."""
    return scores(tally_stream(labels, decisions))


def score_pairs(labels: Sequence[Record], decisions: Sequence[Record]) -> dict[str, float]:
    """A label has `verdict` or `same_story`. A decision has `verdict`."""
    return scores(tally_pairs(labels, decisions))


def tally_stream(labels: Sequence[Record], decisions: Sequence[Record]) -> Tally:
    gold = [label["story"] for label in labels]
    said = [decision.get("story") or (place,) for place, decision in enumerate(decisions)]  # Rejected: on its own.
    first = np.array(firsts(gold))
    alerted = np.array([decision["verdict"] == "new" for decision in decisions])
    both = _group_sizes(list(zip(gold, said, strict=True)))
    return _floats(
        records=np.ones(len(gold)),
        missed=first & ~alerted,
        repeated=~first & alerted,
        precision=both / _group_sizes(said),
        recall=both / _group_sizes(gold),
    ) | _tally_duplicates(labels, decisions)


def tally_pairs(labels: Sequence[Record], decisions: Sequence[Record]) -> Tally:
    gold = np.array([same_story(label) for label in labels])
    said = np.array([decision["verdict"] in ("update", "duplicate") for decision in decisions])
    tally = _floats(records=np.ones(len(gold)), same_hits=gold & said, same_claims=1.0 * gold + said)
    if duplicates := _tally_duplicates(labels, decisions):
        right = [label["verdict"] == decision["verdict"] for label, decision in zip(labels, decisions, strict=True)]
        return tally | duplicates | _floats(right=right)
    return tally


def tally_choices(right: Sequence[bool]) -> Tally:
    return _floats(records=np.ones(len(right)), right=right)


def pool(tallies: Sequence[Tally]) -> Tally:
    """Several files' records together, in the columns that all of them have."""
    shared = [name for name in tallies[0] if all(name in tally for tally in tallies)]
    return {name: np.concatenate([tally[name] for tally in tallies]) for name in shared}


def scores(tally: Tally) -> dict[str, float]:
    return _ratios({name: float(column.sum()) for name, column in tally.items()})


def intervals(tally: Tally, groups: Sequence[Hashable]) -> dict[str, tuple[float, float]]:
    """95% percentile bootstrap intervals. Whole groups are drawn, because one story's errors are not independent."""
    numbers: dict[Hashable, int] = {}
    group = np.array([numbers.setdefault(name, len(numbers)) for name in groups])
    sums = np.array([np.bincount(group, column) for column in tally.values()])
    chance = np.random.default_rng(0)
    draws = (
        np.bincount(chance.integers(len(numbers), size=len(numbers)), None, len(numbers)) for _ in range(_RESAMPLES)
    )
    resampled = [_ratios(dict(zip(tally, sums @ times, strict=True))) for times in draws]
    bounds = {name: np.percentile([sample[name] for sample in resampled], [2.5, 97.5]) for name in resampled[0]}
    return {name: (float(low), float(high)) for name, (low, high) in bounds.items()}


def same_story(label: Record) -> bool:
    return bool(label["same_story"] if "same_story" in label else label["verdict"] != "new")


def firsts(stories: Sequence[Hashable]) -> list[bool]:
    opened: dict[Hashable, int] = {}
    return [opened.setdefault(story, place) == place for place, story in enumerate(stories)]


def _ratios(sums: Mapping[str, float]) -> dict[str, float]:
    def share(part: str, whole: str = "records") -> float:
        return sums[part] / max(1, sums[whole])

    found = {}
    if "missed" in sums:
        precision, recall = share("precision"), share("recall")
        found["story_f1"] = 2 * precision * recall / (precision + recall)
        found["alert_errors"] = 100 * (share("missed") + share("repeated"))
        found["missed"], found["repeated"] = 100 * share("missed"), 100 * share("repeated")
    if "same_hits" in sums:
        found["same_story_f1"] = 2 * share("same_hits", "same_claims")
    if "duplicate_hits" in sums:
        found["duplicate_f1"] = 2 * share("duplicate_hits", "duplicate_claims")
        found["buried_pct"] = 100 * share("buried", "new")
        found["buried_updates_pct"] = 100 * share("buried_updates", "updates")
    if "recalled" in sums:
        found["recall_ceiling"] = share("recalled", "followers") if sums["followers"] else 1.0
    if "link_hits" in sums:
        found["sentence_f1"] = 2 * share("link_hits", "link_claims")
    if "right" in sums:
        found["accuracy"] = share("right")
    return found


def _tally_duplicates(labels: Sequence[Record], decisions: Sequence[Record]) -> Tally:
    if not all("verdict" in label for label in labels):
        return {}
    gold = np.array([label["verdict"] for label in labels])
    dropped = np.array([decision["verdict"] == "duplicate" for decision in decisions])
    return _floats(
        duplicate_hits=(gold == "duplicate") & dropped,
        duplicate_claims=1.0 * (gold == "duplicate") + dropped,
        new=gold == "new",
        buried=(gold == "new") & dropped,
        updates=gold == "update",
        buried_updates=(gold == "update") & dropped,
    )


def _group_sizes(names: Sequence[Hashable]) -> F64:
    sizes = Counter(names)
    return np.array([sizes[name] for name in names], np.float64)


def _floats(**columns: Any) -> Tally:
    return {name: np.asarray(column, np.float64) for name, column in columns.items()}
