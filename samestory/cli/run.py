"""`samestory run`: decide a stream of articles."""

import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from samestory.alerts import after_each_batch
from samestory.cli.options import configured
from samestory.cli.output import OutputPath, open_output
from samestory.cli.progress import Progress, announce_compiling
from samestory.cli.stopping import Stopping
from samestory.errors import InputError
from samestory.readers import Reading
from samestory.settings import AlertSettings, Settings
from samestory.settings.inputs import FeedSettings, InputSettings, OutputSettings
from samestory.sidecars import sidecar

Sources = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="FILE|FOLDER|URL|-",
        help="JSON Lines, JSON, CSV, TSV, xlsx, RSS, Atom, JSON Feed or OPML; gzip too. By default, standard input.",
    ),
]


@configured
def run(
    *,
    sources: Sources = None,
    output: OutputPath = None,
    settings: Settings,
    inputs: InputSettings,
    feeds: FeedSettings,
    writing: OutputSettings,
    alerting: AlertSettings,
) -> None:
    """Say of each article whether it is new, an update or a duplicate.

    ```
    samestory run news.jsonl
    samestory run monday.csv --state news.db --only new
    samestory run crawl/ --drop-duplicates -o distinct.csv
    samestory run feeds.opml --follow --state news.db --alert feishu://TOKEN
    ```
    """
    if not sources and sys.stdin.isatty():
        raise InputError("name a file, a folder or a URL, or pipe articles in; see samestory run --help")
    bookmarks = sidecar(settings.state, settings.namespace, "feeds") if settings.state else None
    reading = Reading(sources or [], inputs, feeds, bookmarks, settings.window)
    stopping = Stopping()
    announce_compiling()
    from samestory.detector import Detector

    with (
        Detector(settings) as detector,
        after_each_batch(detector, alerting, hold=not reading.endless) as alert,
        open_output(output, writing, sources or [], appends=feeds.follow) as out,
        Progress(reading.total_bytes, reading.read_bytes) as progress,
    ):

        def deliver(count: int) -> None:
            for feed, end in reading.delivered(count).items():
                detector.deliver(feed, end)

        if settings.state and not feeds.bookmarks and not detector.store.head().version:
            reading.start_afresh()  # The state was deleted, and its bookmarks were not.
        reading.records = out.records
        for outcomes in detector.stream(reading.batches(settings.batch_size)):
            alert(outcomes)
            with stopping.held() if reading.endless else nullcontext(), progress.showing(outcomes, out.is_terminal):
                out.write(outcomes)
                if reading.endless:
                    deliver(len(outcomes))
        # Not sooner: a file's run that is killed must give the same decisions when it is run again.
        if not reading.endless:
            deliver(progress.count)
    reading.check()
