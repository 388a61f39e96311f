"""`samestory index`: keep an archive for `trace` and `similar`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from samestory.cli.archives import Engine, fill, opened
from samestory.cli.options import configured
from samestory.cli.run import Sources
from samestory.errors import InputError
from samestory.readers import Reading
from samestory.settings import InputSettings


@configured
def index(
    *,
    archive: Annotated[Path, typer.Argument(help="The archive's folder. It is made if need be.")],
    sources: Sources = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Index its articles again, as after a change of model.")
    ] = False,
    settings: Engine,
    inputs: InputSettings,
) -> None:
    """Add articles to an archive, which `trace` and `similar` then open at once. Those it has are passed over.

    ```
    samestory index archive/ 2025.jsonl.gz crawl/
    samestory index archive/ --state news.db
    ```
    """
    from samestory.tracing.catalogue import is_kept

    if rebuild and not is_kept(archive):
        raise InputError(f"{archive} is not an archive")
    reads = bool(sources) or not (settings.state or rebuild)
    if reads and not sources and sys.stdin.isatty():
        raise InputError("name the archive and then a file, a folder or a URL; see samestory index --help")
    reading = Reading(sources or [], inputs) if reads else None
    with opened(archive, settings, rebuild) as kept:
        added = fill(kept, reading, settings) if reads or not rebuild else 0
        print(f"added {added:,}; {archive} has {len(kept):,} articles", file=sys.stderr)
