"""JSON Lines, JSON arrays, and the envelopes that APIs and JSON Feed put round them."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any, AnyStr

import orjson

from samestory.article import Rejection
from samestory.errors import InputError
from samestory.readers.records import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES, Record, undecodable

_ENVELOPES = frozenset({"articles", "items", "data", "results", "records", "entries", "news"})
_SPACE = re.compile(r"[\s\ufeff]*")
# Python's and JavaScript's writers leave NaN, raw tabs and halves of emoji, which orjson refuses.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def read_lines(stream: IO[AnyStr], name: str, encoding: str) -> Iterator[Record]:
    number, limit = 0, MAX_DOCUMENT_BYTES  # The first line may be a whole document.
    while line := stream.readline(limit):
        number += 1
        place = f"{name} line {number}"
        if len(line) == limit:
            while len(line) == limit and line[-1:] not in (b"\n", "\n"):
                line = stream.readline(limit)
            yield Rejection(f"the line is longer than {limit >> 20} MB"), place
        elif not line.isspace():
            value = decode(line, encoding)
            if isinstance(value, dict) and _ENVELOPES.isdisjoint(value):
                yield value, place
            else:
                yield from _unwrapped(value, place)
        limit = MAX_RECORD_BYTES


def read_document(text: str, name: str) -> Iterator[Record]:
    """One value or, as jq prints them, several in a row."""
    end, line, counted = 0, 1, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _LENIENT.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{name} line {error.lineno}: broken JSON at column {error.colno}: {error.msg}") from None
        except (ValueError, RecursionError):
            raise InputError(f"{name} line {line}: the JSON is nested too deeply, or has an endless number") from None
        for record, place in _unwrapped(value, name if line == 1 else f"{name} line {line}"):
            yield _strict(record), place


def decode(data: bytes | str, encoding: str = "utf-8") -> object:
    """One JSON value, or a Rejection."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as error:
        cause = f"broken JSON at column {error.colno}: {error.msg}"
    try:
        text = data.decode() if isinstance(data, bytes) else data.encode().decode()
        return _strict(_LENIENT.decode(text.removeprefix("\ufeff")))
    except UnicodeError:
        return Rejection(undecodable(encoding))
    except (ValueError, RecursionError):
        return Rejection(cause)


def _strict(value: object) -> object:
    try:
        return orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        return Rejection(f"unusable JSON: {error}")


def _unwrapped(value: Any, place: str) -> Iterator[Record]:
    source = None
    if isinstance(value, dict):
        if value.get("status") == "error" and "message" in value:
            value = Rejection(f"it is an API's error: {str(value['message'])[:300]}")
        elif "jsonfeed.org" in str(value.get("version")):
            source, value = value.get("title"), value.get("items", [])
        elif not value.keys() & {"title", "text"}:
            value = next((v for key, v in value.items() if key in _ENVELOPES and _holds_records(v)), value)
    if not _holds_records(value):
        yield value, place
        return
    for number, item in enumerate(value, 1):
        yield {"source": source} | item if source and isinstance(item, dict) else item, f"{place} item {number}"


def _holds_records(value: object) -> bool:
    return isinstance(value, list) and (not value or any(isinstance(item, dict) for item in value))
