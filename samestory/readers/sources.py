"""What the names on a command line stand for."""

import logging
import os
import stat
import sys
from pathlib import Path

from samestory.errors import InputError
from samestory.readers.feeds import listed_urls
from samestory.readers.fetching import is_url
from samestory.readers.formats import STANDARD_INPUT, SUFFIXES, suffix

log = logging.getLogger(__name__)


def expanded(source: str) -> list[str]:
    """An OPML file stands for its feeds, of which only those on the web are taken."""
    if is_url(source) or not Path(source).is_file():
        return [source]
    with Path(source).open("rb") as file:
        head = file.read(2048)
        if suffix(source) != ".opml" and not (head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") and b"<opml" in head):
            return [source]
        urls = list(dict.fromkeys(listed_urls(head + file.read(), source)))
    for url in urls:
        if not is_url(url):
            log.warning("%s: %r is left out, since it is not an http or https URL", source, url)
    return list(filter(is_url, urls))


def files_of(source: str) -> list[str]:
    path = Path(source)
    if source != STANDARD_INPUT and not path.exists():
        raise InputError(f"{source}: no such file or folder")
    if not path.is_dir():
        return [source]
    files: list[str] = []
    others: list[str] = []
    for file in sorted(path.rglob("*")):
        # Hidden files, and the locks that Excel keeps beside an open workbook.
        if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts):
            (files if suffix(file.name) in SUFFIXES else others).append(str(file))
    if not files:
        raise InputError(f"{source}: no file in it ends in {', '.join(sorted(SUFFIXES))}")
    if others:
        log.warning("%s: files of other kinds are left out: %d, such as %s", source, len(others), others[0])
    return files


def size_of(file: str) -> int | None:
    """None for a pipe or a terminal."""
    status = os.fstat(sys.stdin.fileno()) if file == STANDARD_INPUT else Path(file).stat()
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def name_of(file: str) -> str:
    return "standard input" if file == STANDARD_INPUT else printable(file)


def printable(path: str) -> str:
    """A file's name need not be valid UTF-8, but JSON must."""
    return path.encode(errors="backslashreplace").decode()
