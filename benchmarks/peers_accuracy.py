"""The baselines of `samestory eval` on every data set that accuracy is reported on, as a Markdown table.

    python -m benchmarks.peers_accuracy DATA [BASELINE...]

Each figure is at the threshold that is best for its metric and file in hindsight.
"""

import sys
from pathlib import Path

from samestory.evaluation import pairs, stream
from samestory.evaluation.baselines import Baseline, choose_baselines
from samestory.evaluation.labelled import Labelled, read_labelled
from samestory.evaluation.results import Score
from samestory.evaluation.scoring import at_their_best, in_hindsight
from samestory.settings import Settings

DATA_SETS = {
    "streams/zh-flashes-*": ("alert_errors", "story_f1", "duplicate_f1", "buried_pct", "buried_updates_pct"),
    "streams/zh-events.*": ("story_f1",),
    "streams/en-ecb-test.*": ("story_f1",),
    "streams/en-politics.*": ("story_f1",),
    "pairs/zh-articles.*": ("duplicate_f1", "same_story_f1"),
    "pairs/en-wire.*": ("duplicate_f1", "same_story_f1"),
    "pairs/zh-sohu-valid.*": ("same_story_f1",),
    "pairs/hard-cases.*": ("duplicate_f1", "same_story_f1"),
}


def score(files: list[Labelled], baseline: Baseline) -> dict[str, Score]:
    kind = stream if files[0].kind == "stream" else pairs
    sweeps = [kind.sweep(data, baseline.of(data.articles), Settings.of()) for data in files]
    return at_their_best([in_hindsight(sweep) for sweep in sweeps], range(sum(len(data.examples) for data in files)))


def main(data: Path, names: list[str]) -> None:
    baselines, absent = choose_baselines(names)
    print("| data | metric |", *(f"{baseline.name} |" for baseline in baselines))
    print("|---" * (2 + len(baselines)) + "|")
    for pattern, metrics in DATA_SETS.items():
        files = [read_labelled(path) for path in sorted(data.glob(pattern))] or sys.exit(f"{data} has no {pattern}")
        found = [score(files, baseline) for baseline in baselines]
        for metric in metrics:
            places = 3 if metric.endswith("f1") else 1
            cells = (f"{scores[metric].value:.{places}f} |" for scores in found)
            print(f"| `{pattern.removesuffix('.*')}` | `{metric}` |", *cells, flush=True)
    print("", *(f"- {baseline.name}: {baseline.description}" for baseline in baselines), sep="\n")
    print(*(f"- {name} was not run: {cause}" for name, cause in absent.items()), sep="\n")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
