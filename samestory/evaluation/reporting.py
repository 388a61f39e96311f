"""From labelled files to a report.

Each kind of file has the module of its name here, with two functions: `judge(data, settings) -> Judged` runs the
engine, and `sweep(data, rows, settings) -> Sweep` judges by a baseline's rows, one for each of `data.articles`.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

from samestory.detector import Detector
from samestory.evaluation.baselines import LOOK_BACK, Baseline, choose_baselines
from samestory.evaluation.labelled import Labelled
from samestory.evaluation.metrics import DEFINITIONS
from samestory.evaluation.results import Judged, Report, Result
from samestory.evaluation.scoring import Best, at_their_best, in_hindsight, with_intervals
from samestory.settings import Settings

METHOD = (
    "Intervals are 95% percentile bootstraps, over whole stories in a stream. Each file starts from empty state. "
    f"In a stream, a baseline matches an article with the most alike of the {LOOK_BACK:,} before it that are "
    "within the window. "
    "A baseline's threshold is the best for each file and metric in hindsight, which flatters it; "
    "so does scoring a model on labels that it was fitted on."
)


class _File(NamedTuple):
    data: Labelled
    judged: Judged
    baselines: dict[str, dict[str, Best]]


def evaluate(
    files: Sequence[Labelled],
    settings: Settings,
    *,
    baselines: Sequence[str] = (),
    errors: int = 10,
    report: Callable[[str], object] = lambda step: None,
) -> Report:
    """A result for each file, then one for each set of files that have the same metrics. No state is touched."""
    settings = settings.model_copy(update={"state": None, "keep": None})
    with Detector(settings) as detector:
        model = detector.model.id
    chosen, absent = choose_baselines(baselines)
    alike: dict[tuple[str, ...], list[_File]] = {}
    results = []
    for data in files:
        file = _judge(data, settings, chosen, report)
        alike.setdefault((data.kind, *file.judged.tally), []).append(file)
        results.append(_result([file], errors))
    results += [_result(together, 0) for together in alike.values() if len(together) > 1]
    used = {metric for result in results for scores in result.scores.values() for metric in scores}
    return Report(
        model=model,
        results=results,
        definitions={metric: text for metric, text in DEFINITIONS.items() if metric in used},
        baselines={baseline.name: baseline.description for baseline in chosen},
        baselines_not_run=absent,
        method=METHOD,
    )


def _judge(data: Labelled, settings: Settings, baselines: list[Baseline], report: Callable[[str], object]) -> _File:
    kind = import_module(f"{__package__}.{data.kind}")
    report(f"{data.name}: samestory")
    file = _File(data, kind.judge(data, settings), {})
    for baseline in baselines:
        report(f"{data.name}: {baseline.name}")
        file.baselines[baseline.name] = in_hindsight(kind.sweep(data, baseline.of(data.articles), settings))
    return file


def _result(files: list[_File], errors: int) -> Result:
    groups = [(number, group) for number, file in enumerate(files) for group in file.judged.groups]
    mistakes = [mistake for file in files for mistake in file.judged.mistakes]
    ours = with_intervals([file.judged.tally for file in files], groups)
    theirs = {name: at_their_best([file.baselines[name] for file in files], groups) for name in files[0].baselines}
    return Result(
        files=[file.data.name for file in files],
        kind=files[0].data.kind,
        records=sum(len(file.data.examples) for file in files),
        labelled_by=list(dict.fromkeys(name for file in files for name in file.data.labelled_by or ["not stated"])),
        scores={"samestory": ours} | theirs,
        error_counts=Counter(mistake.kind for mistake in mistakes),
        worst_errors=mistakes[:errors],
    )
