"""Articles from files, feeds and messages, as their producers write them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from samestory.article import Arrival, Article, Rejection
from samestory.readers.fields import Fields
from samestory.readers.json_records import decode
from samestory.readers.reading import Reading
from samestory.readers.records import MAX_RECORD_BYTES
from samestory.settings.inputs import InputSettings

__all__ = ["Fields", "Reading", "parse_message", "read"]

# The settings of the latest message, and the field names worked out under them.
_latest: tuple[InputSettings, Fields] | None = None


def read(sources: Sequence[str | Path], settings: InputSettings | None = None) -> Iterator[Arrival]:
    """Every record of `sources`, in order. One that cannot be read raises InputError, after the others."""
    reading = Reading(sources, settings or InputSettings.of())
    for batch in reading.batches():
        yield from batch
    reading.check()


def parse_message(data: bytes | None, settings: InputSettings) -> Article | Rejection:
    """One JSON object, with the field names that files may have."""
    global _latest
    if not data:
        return Rejection("the message is empty")
    if len(data) > MAX_RECORD_BYTES:
        return Rejection(f"the message is longer than {MAX_RECORD_BYTES >> 20} MB")
    if (latest := _latest) is None or latest[0] is not settings:
        latest = _latest = settings, Fields(settings)
    if settings.encoding:
        return latest[1].article(decode(data.decode(settings.encoding, "surrogateescape"), settings.encoding))
    return latest[1].article(decode(data))
