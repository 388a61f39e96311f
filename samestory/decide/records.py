"""An earlier article as the store has it: the stored part of its profile, then its names as JSON."""

import struct
from typing import NamedTuple

import orjson

from samestory.features.profiles import layout

_STORY = struct.Struct("<q")
_WORD = struct.Struct("<i")


class Names(NamedTuple):
    id: str
    source: str | None
    subject: str
    opening: str = ""  # Kept only for a model that asks a cross-encoder.


def make_record(profile: memoryview, story: int, names: Names) -> bytes:
    """`profile` is a view of words that starts with the profile."""
    tail = orjson.dumps(tuple(names))
    return b"".join([_STORY.pack(story), profile[2 : profile[layout.BODY]], tail, b" " * (-len(tail) % 4)])


def story_of(record: bytes) -> int:
    return _STORY.unpack_from(record)[0]  # type: ignore[no-any-return]


def with_story(record: bytes, story: int) -> bytes:
    return _STORY.pack(story) + record[_STORY.size :]


def word_of(record: bytes, place: int) -> int:
    return _WORD.unpack_from(record, 4 * place)[0]  # type: ignore[no-any-return]


def names_of(record: bytes) -> Names:
    return Names(*orjson.loads(record[4 * word_of(record, layout.BODY) :]))
