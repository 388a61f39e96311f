"""`samestory compare`: judge one article against another."""

import os
from itertools import islice
from typing import Annotated

import typer

from samestory.article import Article, Rejection
from samestory.cli.arguments import articles_in
from samestory.cli.options import DESCRIBING, Flags, configured
from samestory.cli.output import OutputPath, open_output
from samestory.cli.progress import Progress, announce_compiling
from samestory.errors import InputError
from samestory.readers.pairs import read_pairs
from samestory.settings import Settings
from samestory.settings.inputs import InputSettings, OutputSettings


@configured
def compare(
    *,
    a: Annotated[str | None, typer.Argument(metavar="[A]", help="The earlier article: a file, or its text.")] = None,
    b: Annotated[str | None, typer.Argument(metavar="[B]", help="The later article.")] = None,
    pairs: Annotated[
        str | None, typer.Option(metavar="FILE", help='Lines of {"a": article, "b": article}; - is standard input.')
    ] = None,
    output: OutputPath = None,
    settings: Annotated[Settings, DESCRIBING],
    inputs: Annotated[InputSettings, Flags("field", "encoding", "date_order")],
    writing: Annotated[OutputSettings, Flags("format")],
) -> None:
    """Judge article B against article A, as if A were all that had been seen.

    ```
    samestory compare first.txt second.txt
    samestory compare "Ferry sinks, 3 dead" "Ferry sinks, 7 dead"
    samestory compare --pairs pairs.jsonl
    ```
    """
    if (a, b).count(None) != (2 if pairs else 0):
        raise typer.BadParameter("give either two articles, A and B, or --pairs FILE")
    writing = OutputSettings.of(format=writing.format)  # A file of settings may hold filters meant for `run`.
    two = [] if pairs else [_article(a or "", "a", inputs), _article(b or "", "b", inputs)]
    given = read_pairs(pairs, inputs) if pairs else iter([(two[0], two[1])])
    announce_compiling()
    from samestory.detector import Detector

    named = [name for name in (pairs, a, b) if name and os.path.isfile(name)]  # noqa: PTH113
    with Detector(settings.model_copy(update={"state": None})) as detector, open_output(output, writing, named) as out:
        if pairs:
            outcomes = detector.compare_many(given)
            with Progress() as progress:
                while batch := list(islice(outcomes, settings.batch_size)):
                    with progress.showing(batch, out.is_terminal):
                        out.write(batch)
            return
        (outcome,) = detector.compare_many(given)
        if outcome.verdict == "rejected":
            raise InputError(outcome.decision().error)
        if (writing.format or ("table" if out.is_terminal else None)) == "table" and not output:
            from samestory.tracing import align
            from samestory.writers.comparison import show_comparison

            (first,) = detector.compare_many([(two[1], two[0])])  # For A's facts.
            show_comparison(outcome.decision(), first.decision().facts, align(two[0], two[1], detector))
        else:
            out.write([outcome])


def _article(argument: str, name: str, settings: InputSettings) -> Article:
    found = list(islice(articles_in(argument, name, settings), 2))
    if len(found) != 1:
        raise InputError(f"{argument} must hold one article; for many, see `samestory run` and --pairs")
    if isinstance(article := found[0].article, Rejection):
        raise InputError(f"{argument}: {article.cause}")
    return article
