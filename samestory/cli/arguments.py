"""Articles that are given on the command line."""

import os
from collections.abc import Iterator

from samestory.article import Arrival, Rejection, to_article
from samestory.errors import InputError
from samestory.readers import parse_message, read
from samestory.readers.fetching import is_url
from samestory.readers.formats import SUFFIXES, suffix
from samestory.settings.inputs import InputSettings


def articles_in(argument: str, name: str, settings: InputSettings) -> Iterator[Arrival]:
    """Those of a file or URL, a JSON object, or the text itself, which gets the id `name`."""
    is_one_word = argument.split() == [argument]
    # Path.exists raises for a text that is too long to be a name.
    exists = os.path.exists(argument)  # noqa: PTH110
    if exists or argument == "-" or (is_one_word and (is_url(argument) or suffix(argument) in SUFFIXES)):
        return read([argument], settings)
    is_json = argument.lstrip().startswith('{"')
    article = parse_message(os.fsencode(argument), settings) if is_json else to_article({"id": name, "text": argument})
    if isinstance(article, Rejection):
        raise InputError(f"{name.upper()}: {article.cause}")
    return iter([Arrival(article, name.upper())])
