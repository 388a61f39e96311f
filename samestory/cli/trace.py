"""`samestory trace`: find each sentence's source."""

import sys
from typing import Annotated

import typer

from samestory.cli.archives import Against, Engine, Format, is_for_people, searched
from samestory.cli.options import configured
from samestory.cli.run import Sources
from samestory.errors import InputError
from samestory.readers import Reading
from samestory.settings import InputSettings


@configured
def trace(
    *,
    sources: Sources = None,
    against: Against = None,
    any_date: Annotated[bool, typer.Option("--any-date", help="Let an article with a later date be a source.")] = False,
    shown_as: Format = None,
    settings: Engine,
    inputs: InputSettings,
) -> None:
    """Say where each sentence of each article came from, and how much of the article is original.

    ```
    samestory trace --against archive.jsonl suspect.txt
    samestory trace --against archive/ today.jsonl > traces.jsonl
    samestory trace --state news.db suspect.txt
    ```
    """
    if not sources and (sys.stdin.isatty() or "-" in (against or ())):
        raise InputError("name a file, a folder or a URL to trace, or pipe articles in; see samestory trace --help")
    reading = Reading(sources or [], inputs)
    with searched(against, settings, inputs) as archive:
        from samestory.writers.alignment import show_trace

        for batch in reading.batches():
            for traced in archive.trace_many(batch, any_date=any_date):
                if is_for_people(shown_as):
                    show_trace(traced)
                else:
                    sys.stdout.buffer.write(traced.model_dump_json().encode() + b"\n")
            sys.stdout.buffer.flush()
    reading.check()
