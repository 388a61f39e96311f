"""Which format a stream of bytes is in. Content decides, since pipes and URLs have no useful name."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO, Any

import orjson

from samestory.errors import InputError
from samestory.readers import feeds, json_records, tables
from samestory.readers.fields import Fields
from samestory.readers.records import Record, read_whole, undecodable

STANDARD_INPUT = "-"
HEAD_BYTES = 2**18
LINE_SUFFIXES = frozenset({".jsonl", ".jl", ".ndjson"})
PROSE_SUFFIXES = frozenset({".txt", ".text", ".md", ".html", ".htm"})
SUFFIXES = LINE_SUFFIXES | PROSE_SUFFIXES | {".json", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".xml", ".rss", ".atom"}

# Those that Chinese and English are saved in. Among all of chardet's, a short file's is too often a look-alike.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FEED = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")
_ARRAY = re.compile(r"\[\s*(?:[{\]]|$)")
_OBJECT_LINE = re.compile(r'^\{[ \t]*".*\}[ \t\r]*$', re.MULTILINE)


def open_input(file: str) -> "io.BufferedReader[Any]":
    """Standard input is opened anew, since Python aborts on exit if a thread still waits on sys.stdin."""
    is_piped = file == STANDARD_INPUT
    return io.BufferedReader(io.FileIO(sys.stdin.fileno() if is_piped else file, closefd=not is_piped), HEAD_BYTES)


def suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def read_records(
    stream: "io.BufferedReader[Any]", name: str, fields: Fields, encoding: str | None, fetched: bool = False
) -> Iterator[Record]:
    """The records of `stream`, in the order to decide them. It raises InputError, perhaps after some records."""
    try:
        yield from _by_format(stream, name, fields, encoding, "" if fetched else suffix(name))
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"{name}: it is damaged or cut short: {error}") from None


def _by_format(stream: io.BufferedReader, name: str, fields: Fields, given: str | None, kind: str) -> Iterator[Record]:
    head = stream.peek()
    if head.startswith(b"\x1f\x8b"):
        stream = io.BufferedReader(_Unpacked(stream), HEAD_BYTES)
        head = stream.peek()
    if head.startswith(_WORKBOOKS):
        return tables.read_workbook(read_whole(stream, name), name, fields)
    if not head or (not given and _is_json_lines(head)):
        return json_records.read_lines(stream, name, "utf-8")

    encoding = given or _encoding(head, name)
    start = head.decode(encoding, errors="replace").lstrip("\ufeff \t\r\n")
    if "\0" in start[:16] or start.startswith("%PDF-"):
        raise InputError(f"{name}: it is not text, a workbook or gzip")
    if start.startswith("<") and (_FEED.search(start) or kind not in PROSE_SUFFIXES):
        return feeds.read_feed(_whole_text(stream, name, encoding, errors="replace"), name)
    mark, columns = tables.separator(start, fields)
    is_json = start.startswith("{") or bool(_ARRAY.match(start))
    if is_json and start.splitlines()[0].rstrip().endswith(("{", "[", ",")) and not _has_lines(start, kind):
        return json_records.read_document(_whole_text(stream, name, encoding), name)
    if is_json or not start or (kind in LINE_SUFFIXES and columns < 2) or (not columns and _OBJECT_LINE.search(start)):
        return json_records.read_lines(_text(stream, encoding), name, encoding)
    if kind == ".json" and columns < 2:
        return json_records.read_document(_whole_text(stream, name, encoding), name)
    if kind in PROSE_SUFFIXES and columns < 2:
        return iter([({"id": PurePath(name).name, "text": _whole_text(stream, name, encoding)}, name)])
    return tables.read_delimited(_text(stream, encoding), mark, name, encoding, fields)


def _is_json_lines(head: bytes) -> bool:
    """JSON is UTF-8 (RFC 8259), which orjson reads as it is. This is the hot path."""
    try:
        return isinstance(orjson.loads(head.partition(b"\n")[0]), dict)
    except orjson.JSONDecodeError:
        return False


def _has_lines(start: str, kind: str) -> bool:
    """JSON Lines whose first line is broken, rather than an indented document."""
    following = start.partition("\n")[2]
    return (
        start.startswith("{") and (kind in LINE_SUFFIXES or start[1:2] == '"') and bool(_OBJECT_LINE.match(following))
    )


def _encoding(head: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(head, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False)
    if not found["encoding"]:
        raise InputError(f"{name}: it is not text, a workbook or gzip")
    return found["encoding"].replace("ascii", "utf-8")  # The head says nothing of what follows it.


def _text(stream: IO[bytes], encoding: str) -> IO[str]:
    """Bytes that do not decode are kept as surrogates, so that only their own record is rejected."""
    unmarked = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    return io.TextIOWrapper(stream, unmarked, errors="surrogateescape", newline="")


def _whole_text(stream: IO[bytes], name: str, encoding: str, errors: str = "strict") -> str:
    try:
        return read_whole(stream, name).decode(encoding, errors).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} byte {error.start}: {undecodable(encoding)}") from None


class _Unpacked(io.RawIOBase):
    """Hands on what gzip has, so that a file that is cut short loses nothing before the cut."""

    def __init__(self, packed: io.BufferedReader) -> None:
        self._file = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)
