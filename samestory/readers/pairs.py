"""Pairs of articles, for `compare --pairs`."""

from collections.abc import Iterator

from samestory.article import Article, Rejection
from samestory.readers.fields import Fields
from samestory.readers.formats import open_input, read_records
from samestory.readers.sources import files_of, name_of
from samestory.settings.inputs import InputSettings

Pair = tuple[Article | Rejection, Article | Rejection]


def read_pairs(source: str, settings: InputSettings) -> Iterator[Pair]:
    """Each record has `a` and `b`, which are articles or bare texts. A rejection's cause opens with its place."""
    return (pair for file in files_of(source) for pair in _of_file(file, settings))


def _of_file(file: str, settings: InputSettings) -> Iterator[Pair]:
    fields = Fields(settings)
    with open_input(file) as stream:
        for record, place in read_records(stream, name_of(file), fields, settings.encoding):
            if isinstance(record, dict) and "a" in record and "b" in record:
                yield _side(record["a"], f"{place}, a", fields), _side(record["b"], f"{place}, b", fields)
            else:
                cause = record.cause if isinstance(record, Rejection) else 'expected {"a": article, "b": article}'
                yield (Rejection(f"{place}: {cause}"),) * 2


def _side(record: object, place: str, fields: Fields) -> Article | Rejection:
    article = fields.article({"text": record} if isinstance(record, str) else record, place)
    return article._replace(cause=f"{place}: {article.cause}") if isinstance(article, Rejection) else article
