"""`samestory similar`: rank the articles that are most like a query."""

import sys
from typing import Annotated

import orjson
import typer

from samestory.cli.archives import Against, Engine, Format, is_for_people, searched, usable
from samestory.cli.arguments import articles_in
from samestory.cli.options import configured
from samestory.settings import InputSettings


@configured
def similar(
    *,
    query: Annotated[str, typer.Argument(help="Some words, an article's text, or a file or URL of articles.")],
    against: Against = None,
    top: Annotated[int, typer.Option("--top", "-k", min=1, max=1_000, help="How many to list for each query.")] = 10,
    shown_as: Format = None,
    settings: Engine,
    inputs: InputSettings,
) -> None:
    """List similar articles, best first, with the reasons. Nothing is changed.

    ```
    samestory similar --against archive/ "ferry sinks off the coast"
    samestory similar --state news.db --top 5 article.json
    ```
    """
    queries = articles_in(query, "query", inputs)
    with searched(against, settings, inputs) as archive:
        from samestory.tracing.collection import name_of, title_of
        from samestory.writers.similar import show_similar

        for article in usable(queries):
            found = archive.similar(article, top)
            if is_for_people(shown_as):
                show_similar(title_of(article), found)
                continue
            for rank, hit in enumerate(found, 1):
                line = {"query": name_of(article), "rank": rank, **hit.model_dump(mode="json")}
                sys.stdout.buffer.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
            sys.stdout.buffer.flush()
