"""Score the default configuration on data that it was not fitted on, and say what each kind of clue adds.

    python -m benchmarks.accuracy DATA [--ablation]

Files that the built-in ranker never saw are scored with it. For the others the ranker is fitted again, by the same
recipe, without the part that is scored. The exit status is 1 if a target is missed.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.corpora import Record
from benchmarks.curriculum import article_of, curriculum, fit_ranker, labelled, may_fit, parts_of
from samestory import Detector
from samestory.decide.clues.context import ContextClues
from samestory.decide.clues.facts import MentionClues, TimeClues
from samestory.decide.clues.figures import FigureClues, OccasionClues
from samestory.decide.clues.sheet import CLUES
from samestory.decide.ranker import FILE
from samestory.evaluation import metrics
from samestory.fitting.lessons import Lessons
from samestory.model import DEFAULT_FOLDER

FOLDS, ABLATION_FOLDS = 6, 2
# The files whose names start so, the metric, and the target, which is a ceiling if it is negative.
TARGETS = [
    ("zh-flashes", "alert_errors", -4.7),
    ("zh-flashes", "story_f1", 0.95),
    ("zh-flashes", "duplicate_f1", 0.95),
    ("zh-flashes", "buried_pct", -0.5),
    ("zh-flashes", "buried_updates_pct", -8),
    ("zh-events", "story_f1", 0.96),
    ("en-ecb-test", "story_f1", 0.95),
    ("en-politics", "story_f1", 0.92),
    ("zh-articles", "duplicate_f1", 0.90),
    ("en-wire", "duplicate_f1", 0.90),
    ("en-wire", "same_story_f1", 0.92),
    ("zh-sohu-valid", "same_story_f1", 0.65),
    ("hard-cases", "accuracy", 1),
]
_SCORED = tuple(dict.fromkeys(prefix for prefix, _, _ in TARGETS))
_OF_FACTS = ("subject", "names", "places", "identifiers", "named", "quotes", "roundup", "retracts", "moves")
ABLATIONS = {
    "SimHash": ["hamming"],
    "P-SIF": [clue for clue in CLUES if "vector" in clue],
    "word vectors": [clue for clue in CLUES if "synonym" in clue],
    "5W": [*MentionClues._fields, *(clue for clue in CLUES if set(_OF_FACTS) & set(clue.split("_")))],
    "figures": [*FigureClues._fields, *OccasionClues._fields, *(clue for clue in CLUES if "figure" in clue)],
    "time and outlet": [*TimeClues._fields, "event_day"],
    "the story": list(ContextClues._fields),
}


def held_out_tallies(
    files: dict[str, list[Record]], model_without: Callable[[str | None], Path | None]
) -> dict[str, tuple[metrics.Tally, list[object]]]:
    """For each group of files, the pooled tally, and each record's story. A stream is always decided whole."""
    groups = {}
    for group in _SCORED:
        tallies, stories = [], []
        for name, rows in files.items():
            parts = np.array(parts_of(name, rows))
            for part in dict.fromkeys(parts.tolist()) if name.startswith(group) else ():
                tally = _tally(model_without(part if may_fit(name) else None), rows)
                tallies.append({column: values[parts == part] for column, values in tally.items()})
                stories += [(name, rows[i]["label"].get("story", i)) for i in np.flatnonzero(parts == part)]
        groups[group] = metrics.pool(tallies), stories
    return groups


def _tally(model: Path | None, rows: list[Record]) -> metrics.Tally:
    labels, detector = [row["label"] for row in rows], Detector(model=model)
    if "a" in rows[0]:
        outcomes = detector.compare_many((row["a"], row["b"]) for row in rows)
        return metrics.tally_pairs(labels, [{"verdict": outcome.verdict} for outcome in outcomes])
    return metrics.tally_stream(labels, [dict(decision) for decision in detector.add_many(map(article_of, rows))])


def fold_models(
    taught: dict[str, Lessons], scratch: Path, count: int, blind: list[str], files: tuple[str, ...] = _SCORED
) -> Callable[[str | None], Path | None]:
    """Dealing the sorted parts round the folds puts those of one kind in different ones."""
    scored = sorted(part for part in taught if part.startswith(files))
    folds = {part: place % count for place, part in enumerate(scored)}

    def model_without(part: str | None) -> Path | None:
        if part is None and count == FOLDS:
            return None
        fold = folds[part] if part else 0
        if not (folder := scratch / str(fold)).exists():
            folder.mkdir(parents=True)
            for file in DEFAULT_FOLDER.iterdir():
                if file.name != FILE:
                    (folder / file.name).symlink_to(file)
            fit_ranker([lessons for name, lessons in taught.items() if folds.get(name) != fold], blind).save(folder)
        return folder

    return model_without


def main(data: Path, ablation: bool) -> int:
    files, taught, misses = labelled(data), curriculum(Detector().engine, data), 0
    with TemporaryDirectory() as scratch:
        groups = held_out_tallies(files, fold_models(taught, Path(scratch) / "all", FOLDS, []))
        print("| data | metric | samestory | 95% interval | target | |\n|---|---|---|---|---|---|")
        for group, metric, target in TARGETS:
            score, (low, high) = metrics.scores(groups[group][0])[metric], metrics.intervals(*groups[group])[metric]
            met = score >= target if target > 0 else score <= -target
            misses += not met
            cells = f"{_figure(score, target)} | {_figure(low, target)} to {_figure(high, target)} | {abs(target)}"
            print(f"| `{group}` | `{metric}` | {cells} | {'met' if met else 'missed'} |", flush=True)
        shown = [target for target in TARGETS if not target[1].startswith(("buried", "accuracy"))]
        if ablation:
            print(f"\n| without | {' | '.join(f'{group} {metric}' for group, metric, _ in shown)} |")
            print("|---" * (len(shown) + 1) + "|")
        for name, blind in ({"nothing": []} | ABLATIONS).items() if ablation else ():
            groups = held_out_tallies(files, fold_models(taught, Path(scratch) / name, ABLATION_FOLDS, blind))
            cells = (_figure(metrics.scores(groups[group][0])[metric], target) for group, metric, target in shown)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return int(misses > 0)


def _figure(value: float, target: float) -> str:
    return f"{value:.3f}" if target > 0 else f"{value:.2f}"


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--ablation"]):
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), bool(sys.argv[2:])))
