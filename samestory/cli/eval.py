"""`samestory eval`: score the engine on labelled files."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from samestory.cli.options import DESCRIBING, Flags, configured
from samestory.cli.progress import announce_compiling
from samestory.settings import Settings
from samestory.settings.inputs import InputSettings
from samestory.terminal import inert


@configured
def eval(
    *,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled streams or pairs.")],
    labelled_by: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Who labelled the files whose records do not say.")
    ] = None,
    baseline: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Run only these beside tfidf: simhash, datasketch, encoder. By default, all that are installed.",
        ),
    ] = None,
    errors: Annotated[int, typer.Option(metavar="N", min=0, help="The most errors listed for each file.")] = 10,
    form: Annotated[
        Literal["table", "json"] | None,
        typer.Option("--format", help="By default, a table on a terminal and one line of JSON elsewhere."),
    ] = None,
    settings: Annotated[Settings, Flags(*DESCRIBING.names, "window", "max_articles")],
    inputs: Annotated[InputSettings, Flags("field", "encoding", "date_order")],
) -> None:
    """Score a model on labelled news, beside baselines, and list its worst errors.

    A stream's line is an article with `"label": {"story": "s1", "verdict": "update"}`; the verdict may be left out.
    A pair's is `{"a": article, "b": article, "label": {"verdict": "new"}}`, or has `{"same_story": true}`.

    ```
    samestory eval labelled.jsonl --labelled-by "the night desk"
    samestory eval monday.jsonl tuesday.jsonl --model my-model > report.json
    ```
    """
    from rich.console import Console
    from rich.text import Text

    from samestory.evaluation.labelled import read_labelled

    labelled = [read_labelled(path, inputs) for path in files]
    if labelled_by:
        labelled = [data._replace(labelled_by=data.labelled_by or [labelled_by]) for data in labelled]
    announce_compiling()
    from samestory.evaluation.reporting import evaluate
    from samestory.evaluation.showing import show_report

    names = [name.strip() for given in baseline or [] for name in given.split(",")]
    with Console(stderr=True, quiet=not sys.stderr.isatty()).status("Loading") as status:
        report = evaluate(
            labelled, settings, baselines=names, errors=errors, report=lambda step: status.update(Text(inert(step)))
        )
    if form == "table" or (not form and sys.stdout.isatty()):
        show_report(report)
    else:
        sys.stdout.buffer.write(report.model_dump_json().encode() + b"\n")
