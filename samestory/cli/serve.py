"""`samestory serve`: the analyst's page and the HTTP API."""

import signal
import sys
from typing import Annotated

import typer

from samestory.alerts import beside
from samestory.cli.options import Flags, configured
from samestory.cli.progress import announce_compiling
from samestory.readers import Reading
from samestory.settings import AlertSettings, FeedSettings, InputSettings, ServeSettings, Settings
from samestory.sidecars import sidecar

Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE|FOLDER|URL|-", help="Articles to read, as for `run`. Feeds are followed."),
]
_ENGINE = Flags(*(name for name in Settings.model_fields if name != "workers"))


@configured
def serve(
    *,
    sources: Sources = None,
    serving: ServeSettings,
    settings: Annotated[Settings, _ENGINE],
    inputs: InputSettings,
    feeds: FeedSettings,
    alerting: AlertSettings,
) -> None:
    """Serve a live page of stories, an Atom feed and the HTTP API.

    ```
    samestory serve news.csv
    samestory serve feeds.opml --state news.db
    samestory serve --state redis://localhost:6379
    ```
    """
    from samestory.readers.fetching import is_url
    from samestory.readers.sources import expanded
    from samestory.web.server import address, create_server, listen

    # A page that calls itself live follows its feeds, asked or not.
    has_feeds = any(is_url(url) for source in sources or () for url in expanded(source))
    feeds = feeds.model_copy(update={"follow": has_feeds})
    bookmarks = sidecar(settings.state, settings.namespace, "feeds") if settings.state else None
    reading = Reading(sources, inputs, feeds, bookmarks, settings.window) if sources else None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with listen(serving) as listener:
        announce_compiling()
        from samestory.detector import Detector
        from samestory.web.app import create_app
        from samestory.web.newsroom import Newsroom

        # State in memory keeps a journal only if it is told for how long.
        with Detector(settings.model_copy(update={"keep": settings.kept, "workers": 1})) as detector:
            if reading and settings.state and not feeds.bookmarks and not detector.store.head().version:
                reading.start_afresh()
            with Newsroom(detector) as room, beside(detector, alerting, room.lock):
                server = create_server(create_app(room, inputs, serving.token))
                if reading:
                    room.take_in(reading)
                where = "" if settings.state else " Nothing is saved; --state FILE would keep it."
                print(f"Serving on {address(listener)} until Ctrl-C.{where}", file=sys.stderr, flush=True)
                server.run([listener])
