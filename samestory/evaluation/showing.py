"""A report, for people."""

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from samestory.evaluation.results import Mistake, Report, Result, Score
from samestory.terminal import inert


def show_report(report: Report) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    for result in report.results:
        name = result.files[0] if len(result.files) == 1 else f"{len(result.files)} files together"
        labellers = "; ".join(result.labelled_by)
        console.print(inert(name), style="bold")
        console.print(inert(f"{result.kind}, {result.records:,} records. Labelled by: {labellers}"))
        console.print(_scores(result))
        for kind, count in result.error_counts.items():
            console.print(f"{count:6,}  {kind}")
        if result.worst_errors:
            console.print("\nWorst errors", style="bold")
        for mistake in result.worst_errors:
            console.print(_mistake(mistake), "")
        if not result.worst_errors:
            console.print()
    notes = Table.grid(padding=(0, 2))
    not_run = {name: f"not run: {cause}" for name, cause in report.baselines_not_run.items()}
    for name, text in ({"model": report.model} | report.definitions | report.baselines | not_run).items():
        notes.add_row(Text(name, "bold"), Text(inert(text)))
    console.print(notes, "", report.method, sep="\n")


def _scores(result: Result) -> Table:
    table = Table(box=None, padding=(0, 1), pad_edge=False)
    table.add_column("")
    for system in result.scores:
        table.add_column(system, justify="right", overflow="fold")
    for metric in result.scores["samestory"]:
        table.add_row(metric, *(_score(metric, scores.get(metric)) for scores in result.scores.values()))
    return table


def _score(metric: str, score: Score | None) -> Text:
    if score is None:
        return Text("")
    places = 1 if metric.endswith("_pct") or metric in ("alert_errors", "missed", "repeated") else 3
    # Without their leading zeros, five systems' intervals fit in 80 columns.
    interval = "-".join(f"{bound:.{places}f}".removeprefix("0" * (places == 3)) for bound in (score.low, score.high))
    return Text.assemble(f"{score.value:.{places}f}\n", (interval, "dim"))


def _mistake(mistake: Mistake) -> Table:
    lines = {
        "error": mistake.kind + " (the label is unsure)" * mistake.unsure,
        "at": mistake.place,
        "this": mistake.article,
        "other": mistake.other,
        "because": "; ".join(mistake.reasons),
    }
    table = Table.grid(Column(style="dim", width=7), Column(overflow="fold"), padding=(0, 2))
    for name, text in lines.items():
        if text:
            table.add_row(name, Text(inert(text), "red" if name == "error" else ""))
    return table
