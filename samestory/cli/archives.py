"""What `trace`, `similar` and `index` share: their flags, and the way from those to an archive."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from samestory.article import Arrival, Article
from samestory.cli.options import DESCRIBING, LOCATING, Flags
from samestory.cli.progress import announce_compiling
from samestory.errors import InputError
from samestory.readers import Reading
from samestory.settings import InputSettings, Settings

if TYPE_CHECKING:
    from samestory.tracing import Archive

log = logging.getLogger(__name__)

Against = Annotated[
    list[str] | None,
    typer.Option(metavar="ARCHIVE", help="A folder made by `samestory index`, or files, folders and URLs of articles."),
]
Format = Annotated[
    Literal["table", "jsonl"] | None,
    typer.Option("--format", help="By default, a table on a terminal and JSON Lines elsewhere."),
]
Engine = Annotated[Settings, Flags(*DESCRIBING.names, *LOCATING.names)]
_MOST_WARNINGS = 20


def is_for_people(chosen: str | None) -> bool:
    return chosen == "table" if chosen else sys.stdout.isatty()


@contextmanager
def opened(path: Path | None, settings: Settings, rebuild: bool = False) -> Iterator["Archive"]:
    announce_compiling()
    from samestory.detector import Detector
    from samestory.tracing import Archive

    stateless = settings.model_copy(update={"state": None})
    with Detector(stateless) as detector, Archive(path, detector, rebuild=rebuild) as archive:
        yield archive


@contextmanager
def searched(against: Sequence[str] | None, settings: Settings, inputs: InputSettings) -> Iterator["Archive"]:
    """The archive that --against names, or else the stored articles of --state."""
    if not against and not settings.state:
        raise typer.BadParameter("say where to look, with --against ARCHIVE or --state STATE")
    from samestory.tracing.catalogue import is_kept

    kept = next(filter(is_kept, against or ()), None)
    if kept and len(against or ()) > 1:
        raise typer.BadParameter(f"{kept} is searched alone; add the others to it with `samestory index`")
    reading = Reading(against, inputs) if against and not kept else None
    with opened(Path(kept) if kept else None, settings) as archive:
        if not kept:
            fill(archive, reading, settings)
        if not len(archive):
            raise InputError(f"{', '.join(against or ['the state'])} has no articles")
        yield archive


def fill(archive: "Archive", reading: Reading | None, settings: Settings) -> int:
    """Add the articles that are read, or else those of the state. Returns how many were new to the archive."""
    if reading:
        with _counter() as count:
            added = archive.add(usable(arrival for batch in reading.batches() for arrival in count(batch)))
        reading.check()
        return added
    from samestory.store.opening import open_store

    if settings.state and "://" not in settings.state and not Path(settings.state).expanduser().is_file():
        raise InputError(f"there is no state file {settings.state}")
    with closing(open_store(settings, None)) as store:
        return archive.follow(store)


def usable(arrivals: Iterable[Arrival]) -> Iterator[Article]:
    rejected = 0
    for article, place, _ in arrivals:
        if isinstance(article, Article):
            yield article
        elif (rejected := rejected + 1) <= _MOST_WARNINGS:
            log.warning("rejected %s: %s", place, article.cause)
    if rejected > _MOST_WARNINGS:
        log.warning("rejected %d more records", rejected - _MOST_WARNINGS)


@contextmanager
def _counter() -> Iterator[Callable[[list[Arrival]], list[Arrival]]]:
    """Shows on a terminal how many records have been read."""
    from rich.console import Console

    total = 0
    with Console(stderr=True, quiet=not sys.stderr.isatty()).status("Indexing") as status:

        def count(batch: list[Arrival]) -> list[Arrival]:
            nonlocal total
            total += len(batch)
            status.update(f"Indexing: {total:,} read")
            return batch

        yield count
