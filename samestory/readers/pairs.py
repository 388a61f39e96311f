"""Pairs of articles, for `compare --pairs`."""

import sys
from collections.abc import Iterator

from samestory.article import Article, Rejection
from samestory.readers.fields import Fields
from samestory.readers.formats import HEAD_BYTES, read_records
from samestory.readers.sources import STANDARD_INPUT, files_of, printable
from samestory.settings.inputs import InputSettings

Pair = tuple[Article | Rejection, Article | Rejection]


def read_pairs(source: str, settings: InputSettings) -> Iterator[Pair]:
    """Each record has `a` and `b`, which are articles or bare texts. A rejection's cause opens with its place."""
    return (pair for file in files_of(source) for pair in _of_file(file, settings))


def _of_file(file: str, settings: InputSettings) -> Iterator[Pair]:
    is_piped, fields = file == STANDARD_INPUT, Fields(settings)
    name = "standard input" if is_piped else printable(file)
    with open(sys.stdin.fileno() if is_piped else file, "rb", HEAD_BYTES, closefd=not is_piped) as stream:
        for record, place in read_records(stream, name, fields, settings.encoding):
            if isinstance(record, dict) and "a" in record and "b" in record:
                yield _side(record["a"], f"{place}, a", fields), _side(record["b"], f"{place}, b", fields)
            else:
                cause = record.cause if isinstance(record, Rejection) else 'expected {"a": article, "b": article}'
                yield (Rejection(f"{place}: {cause}"),) * 2


def _side(record: object, place: str, fields: Fields) -> Article | Rejection:
    article = fields.article({"text": record} if isinstance(record, str) else record, place)
    return article._replace(cause=f"{place}: {article.cause}") if isinstance(article, Rejection) else article
