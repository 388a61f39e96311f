"""The research data, which is kept outside the project, and the project's own labels on it."""

import gzip
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from samestory.article import Article, to_article

Record = dict[str, Any]
LABELS = Path(__file__).parents[1] / "labels"
_OPENING = 200  # Characters. Texts that share so many are one text.


def records(path: Path) -> list[Record]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [orjson.loads(line) for line in lines]


def with_texts(data: Path, labels: Path) -> list[Record]:
    """A file of `LABELS`, with the article in place of each id. Its folder is named for the corpus."""
    corpus = _by_id(data / "corpus" / f"{labels.parent.name}.jsonl.gz")
    return [
        row | ({"a": corpus[row["a"]], "b": corpus[row["b"]]} if "a" in row else corpus[row["id"]])
        for row in records(labels)
    ]


def unlabelled_articles(data: Path) -> Iterator[Article]:
    """The corpora without any labelled article, nor its reprints under other ids."""
    rows = [row for folder in ("streams", "pairs") for path in (data / folder).iterdir() for row in records(path)]
    rows += [row for path in LABELS.glob("*/*.jsonl") for row in with_texts(data, path)]
    labelled = {mark for row in rows for side in (row, row.get("a", {}), row.get("b", {})) for mark in _marks(side)}
    for path in sorted((data / "corpus").iterdir()):
        for record in records(path):
            if labelled.isdisjoint(_marks(record)) and isinstance(article := to_article(record), Article):
                yield article


def _marks(record: Record) -> list[tuple[str, str]]:
    return [(field, record[field][:_OPENING]) for field in ("id", "title", "text") if record.get(field)]


@cache
def _by_id(corpus: Path) -> dict[str, Record]:
    return {record["id"]: record for record in records(corpus)}
