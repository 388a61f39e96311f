"""What every format is read into, and the limits that they share."""

import io
from typing import IO

from samestory.errors import InputError

# A decoded value (or a Rejection, if it could not be decoded) and its place, as in "news.jsonl line 3".
Record = tuple[object, str]

# Room for the longest article with every character written as a six-byte JSON escape, and as much again.
MAX_RECORD_BYTES = 16 * 2**20
# Formats that are parsed whole take several times their size in memory.
MAX_DOCUMENT_BYTES = 256 * 2**20


def read_whole(stream: IO[bytes] | io.BufferedIOBase, name: str) -> bytes:
    data = stream.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{name}: only JSON Lines and CSV may be larger than {MAX_DOCUMENT_BYTES >> 20} MB")
    return data


def undecodable(encoding: str) -> str:
    return f"it is not valid {encoding} text; if the rest is garbled too, give --encoding"
