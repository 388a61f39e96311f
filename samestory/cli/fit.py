"""`samestory fit`: fit a model to one's own news."""

import logging
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from samestory.article import Arrival, Article
from samestory.cli.options import DESCRIBING, Flags, configured
from samestory.cli.progress import announce_compiling
from samestory.errors import SettingsError
from samestory.readers import read
from samestory.settings import Settings
from samestory.settings.inputs import InputSettings
from samestory.terminal import inert

log = logging.getLogger(__name__)


@configured
def fit(
    *,
    corpus: Annotated[
        list[str] | None, typer.Argument(metavar="CORPUS...", help="Files or folders of articles, as for `run`.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="The new model.")] = Path("model"),
    labels: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A labelled stream or pairs, as for `eval`. Repeatable.")
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Learn words from the corpus alone, not on top of --model's.")
    ] = False,
    encoder: Annotated[Literal["psif", "doc2vec", "transformer"], typer.Option(help="Of article vectors.")] = "psif",
    distil: Annotated[bool, typer.Option("--distil", help="Take word vectors from the transformer.")] = False,
    cross_encoder: Annotated[
        bool, typer.Option("--cross-encoder", help="Also train a transformer on the labelled pairs that are in doubt.")
    ] = False,
    transformer: Annotated[
        str | None, typer.Option(metavar="NAME", help="A sentence-transformer's name or folder.")
    ] = None,
    settings: Annotated[Settings, Flags(*DESCRIBING.names, "window")],
    inputs: Annotated[InputSettings, Flags("field", "encoding", "date_order")],
) -> None:
    """Make a model folder for --model: words and vectors from a corpus, the ranker from labels, or both.

    The rest is taken from the built-in model, or from --model. A transformer needs the `neural` extra.

    ```
    samestory fit archive.jsonl -o my-model
    samestory fit --labels corrections.jsonl -o my-model
    ```
    """
    if not corpus and not labels:
        raise SettingsError("give a corpus, --labels, or both; see samestory fit --help")
    if not corpus and (from_scratch or distil or encoder != "psif"):
        raise SettingsError("--from-scratch, --encoder and --distil need a corpus")
    if cross_encoder and not labels:
        raise SettingsError("--cross-encoder needs --labels")
    from rich.console import Console

    from samestory.evaluation.labelled import read_labelled

    labelled = [read_labelled(path, inputs) for path in labels or []]
    announce_compiling()
    from samestory.fitting.models import Choices, fit_model

    choices = Choices(encoder, distil, from_scratch, cross_encoder, transformer or Choices().transformer)
    articles = _usable(read(corpus, inputs)) if corpus else None
    with Console(stderr=True, quiet=not sys.stderr.isatty()).status("Loading") as status:
        fit_model(articles, labelled, output.expanduser(), settings, choices, status.update)
    print(inert(f"The model is in {output}. Use it with --model {output}"), file=sys.stderr)


def _usable(arrivals: Iterable[Arrival]) -> Iterator[Article]:
    skipped, first = 0, ""
    for article, place, _ in arrivals:
        if isinstance(article, Article):
            yield article
        else:
            skipped, first = skipped + 1, first or f"{place}: {article.cause}"
    if skipped:
        log.warning("%d unusable records were left out, the first being %s", skipped, first)
